// Fields without an initialiser come first, then the base class, then the fields with one.
class Part { Part() { print("plain "); } Part(const string &in name) { print(name + " "); } }
class Base { Part part("base"); }
class Whole : Base {
    Part late("late");
    Part early;
    Whole() { println("body"); }
}

void main() {
    Whole whole; // expect: plain base late body
}
