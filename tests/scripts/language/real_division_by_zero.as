// Real numbers raise too.
void main() {
    double zero = 0;
    println("" + 1 / zero); // exception: Divide by zero
}
