// formatInt, formatUInt and formatFloat pad, sign and round as printf does.
void show(const string &in text) { print("[" + text + "]"); }

void main() {
    show(formatInt(42, "", 6)); show(formatInt(-42, "0", 6)); show(formatInt(42, "l0+", 6)); println(""); // expect: [    42][-00042][+42   ]
    show(formatInt(42, " ")); show(formatInt(255, "h+", 4)); show(formatInt(-1, "H")); println(""); // expect: [ 42][  ff][FFFFFFFFFFFFFFFF]
    show(formatUInt(42, "+0", 4)); show(formatUInt(uint64(-1))); show(formatInt(123456, "", 2)); println(""); // expect: [0042][18446744073709551615][123456]
    show(formatFloat(2.5)); show(formatFloat(3.5)); show(formatFloat(0.125, "", 0, 2)); println(""); // expect: [2][4][0.12]
    show(formatFloat(-0.001, "", 0, 2)); show(formatFloat(1.005, "0+", 8, 2)); show(formatFloat(1e22)); println(""); // expect: [-0.00][+0001.00][10000000000000000000000]
    show(formatFloat(12345.678, "e", 0, 2)); show(formatFloat(0.00012, "El", 10, 1)); println(""); // expect: [1.23e+04][1.2E-04   ]
    show(formatFloat(0.1, "", 0, 25)); show(formatFloat(0, "e")); show(formatFloat(1e-30, "", 0, 3)); println(""); // expect: [0.1000000000000000055511151][0e+00][0.000]
    show(formatFloat(fpFromIEEE(uint(0x7F800000)), "0E", 6)); println(""); // expect: [   INF]
}
