// A call that returns nothing can stand for no arguments.
void first() { print("first "); }
void second() { println("second"); }

void main() {
    second(first()); // expect: first second
}
