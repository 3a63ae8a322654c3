// args: --option legacy_member_initialization=true
// Assignments build no fields, and initialisers run after `super`.
class Base { int size; Base(int size) { this.size = size; } }
class Derived : Base {
    int twice = size * 2;
    int extra = 1;
    Derived(bool more) {
        super(4);
        if (more) extra = extra + 1;
    }
}

void main() {
    Derived object(true);
    println(object.twice + " " + object.extra); // expect: 8 2
}
