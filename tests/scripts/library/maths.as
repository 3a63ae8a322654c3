// The maths functions are single precision, with double twins in f64.
void main() {
    println(sin(1) + " " + cos(1) + " " + atan2(1, -1) + " " + pow(2, 0.5f) + " " + log10(1000) + " " + tanh(1)); // expect: 0.841471 0.540302 2.35619 1.41421 3 0.761594
    println(floor(-1.5f) + " " + ceil(-1.5f) + " " + fraction(-1.25f) + " " + abs(-2) + " " + sqrt(2)); // expect: -2 -1 -0.25 2 1.41421
    println(formatFloat(f64::sqrt(2), "", 0, 15) + " " + formatFloat(sqrt(2), "", 0, 15) + " " + f64::exp(1)); // expect: 1.414213562373095 1.414213538169861 2.71828
    println(closeTo(1.0f, 1.000001f) + " " + closeTo(1.0, 1.000001) + " " + closeTo(0.0f, 0.5f, 1.0f)); // expect: true false true
    println(fpToIEEE(1.0f) + " " + fpToIEEE(-2.0) + " " + fpFromIEEE(uint(0x40490FDB))); // expect: 1065353216 13835058055282163712 3.14159
}
