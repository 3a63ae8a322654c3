// `do` runs once before testing, and `for` may declare and step several variables.
void main() {
    int n = 0;
    do { n++; continue; } while (false);
    for (int a = 0, b = 6; a < b; a++, b--) n += 10;
    while (n < 100) n *= 2;
    println("" + n); // expect: 124
}
