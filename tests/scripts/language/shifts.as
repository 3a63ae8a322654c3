// `>>` shifts in zeros, `>>>` copies the sign, and the count is masked.
void main() {
    int minus = -16, far = 33;
    println("" + (minus >> 28)); // expect: 15
    println("" + (minus >>> 2)); // expect: -4
    println("" + (1 << far)); // expect: 2
}
