// A real number joins a string with six significant digits, and with an exponent where that is shorter.
void main() {
    println(0.0 + " " + 1.0 + " " + -2.5 + " " + 0.1f + " " + 1.0 / 3 + " " + 100000.0 + " " + 123456.7); // expect: 0 1 -2.5 0.1 0.333333 100000 123457
    println(999999.4 + " " + 999999.5 + " " + 1e6 + " " + 1234567.0 + " " + 1e100 + " " + 9.999995); // expect: 999999 1e+06 1e+06 1.23457e+06 1e+100 10
    println(0.0001 + " " + 0.00009999996 + " " + 0.0000999999 + " " + 0.00001234); // expect: 0.0001 0.0001 9.99999e-05 1.234e-05
    println(0.5 + " " + 0.09999996 + " " + 100000.5 + " " + 100001.5 + " " + 16777216.0f); // expect: 0.5 0.1 100000 100002 1.67772e+07
    println(fpFromIEEE(uint(0x7F800000)) + " " + fpFromIEEE(uint(0xFF800000)) + " " + fpFromIEEE(uint(0x7FC00000))); // expect: inf -inf nan
    println(fpFromIEEE(uint(0x80000000)) + " " + int8(-5) + " " + uint(-1) + " " + uint64(-1) + " " + true); // expect: -0 -5 4294967295 18446744073709551615 true
    string text;
    text = 12;
    text += 1.5f;
    text += false;
    println(text); // expect: 121.5false
}
