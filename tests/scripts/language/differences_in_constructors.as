// An assignment that builds a field has that field's value, and a compound one needs the declared value.
class Pair {
    int a, b;
    int c = 3;
    Pair() { a = b = 5; c += 1; }
}

void main() {
    Pair pair;
    println("" + pair.a + pair.b + pair.c); // expect: 554
}
