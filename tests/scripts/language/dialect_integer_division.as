// args: --option disable_integer_division=true
// Dividing two integers gives a real number.
void main() {
    int seven = 7;
    println(1 / 2 + " " + seven / 2 + " " + seven % 2); // expect: 0.5 3.5 1
}
