// A base's constructor and destructor reach the derived override.
class Base {
    Base() { speak(); }
    ~Base() { speak(); }
    void speak() { println("base"); }
}
class Derived : Base { void speak() { println("derived"); } }

void main() {
    Derived object;
    // expect: derived
    // expect: derived
}
