// The parse functions read as much as makes a number, and say how far that was.
void integer(const string &in text, uint base = 10) {
    uint count;
    int64 value = parseInt(text, base, count);
    print(value + "/" + count + ";");
}

void real(const string &in text) {
    uint count;
    double value = parseFloat(text, count);
    print(value + "/" + count + ";");
}

void main() {
    integer("-12x"); integer("+7"); integer(" 7"); integer("-"); integer("fFg", 16); integer("11", 2); println(""); // expect: -12/3;7/2;0/0;0/1;255/2;0/0;
    println(parseUInt("18446744073709551617") + " " + parseUInt("-1") + " " + parseInt("9223372036854775808")); // expect: 1 0 -9223372036854775808
    real(" -1.5e2x"); real(".5"); real("5."); real("1e"); real("1e+"); real("."); real("--1"); println(""); // expect: -150/7;0.5/2;5/2;1/1;1/1;0/0;0/0;
    real("0x1.8p1"); real("0x"); real("-Infinity"); real("infin"); real("1e999"); real(""); println(""); // expect: 3/7;0/1;-inf/9;inf/3;inf/5;0/0;
}
