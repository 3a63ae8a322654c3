// Complex numbers multiply and divide as in mathematics, but for zero. (In 2.39, `-` adds the imaginary parts.)
string show(const complex &in c) { return c.r + "," + c.i; }

void main() {
    complex a = {1, 2}, b(3, -1), zero;
    println(show(a + b) + " " + show(a - b) + " " + show(a * b) + " " + show(a / b) + " " + show(a / zero)); // expect: 4,1 -2,3 5,5 0.1,0.7 0,0
    a *= a;
    b.ir = a;
    println(show(a) + " " + show(b) + " " + show(b.ir) + " " + a.abs() + " " + (complex(2) == complex(2, 0))); // expect: -3,4 4,-3 -3,4 5 true
}
