// Operands are evaluated from left to right, but a local variable on the left is read last.
int shared_count = 1;
int bump() { return ++shared_count; }

void main() {
    println("" + (shared_count + bump())); // expect: 3
    int j = 1;
    println("" + (j + (j = 5))); // expect: 10
}
