// `?:` between two variables of one type can be assigned.
void main() {
    int a = 0, b = 0;
    (a < b ? a : b) = 3;
    (a < b ? a : b) += 1;
    println(a + " " + b); // expect: 1 3
}
