// Each operator is a method of the left operand, or else a reversed one of the right.
class Money {
    int cents;
    Money(int cents) explicit { this.cents = cents; }
    Money@ opAdd(const Money &in other) const { return Money(cents + other.cents); }
    Money@ opMul_r(int times) const { return Money(cents * times); }
    Money@ opNeg() const { return Money(-cents); }
    Money &opSubAssign(int less) { cents -= less; return this; }
    int opPostInc() { return cents++; }
    int opCall(int a, int b) const { return cents + a * b; }
}

void main() {
    Money a(5), b(7);
    println("" + (-(2 * (a + b))).cents); // expect: -24
    (a -= 1) -= 1;
    println(a++ + " " + a(2, 3)); // expect: 3 10
}
