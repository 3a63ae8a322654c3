// Locals die in reverse order when their block ends, a derived class before its base, and fields after both.
class Tag { string name; Tag(const string &in name) { this.name = name; } ~Tag() { print(name + " "); } }
class Base { ~Base() { print("base "); } }
class Derived : Base { Tag tag("field"); ~Derived() { print("derived "); } }

void main() {
    {
        Tag first("first"), second("second");
        Derived last;
    }
    println("end"); // expect: derived base field second first end
}
