// A variable that is a left operand, or a `const &in` argument, shows what the other operands did to it.
string both(const string &in first, const string &in second) { return first + second; }

void main() {
    string s = "a";
    println(s + (s = "b")); // expect: bb
    println(both(s = "c", s)); // expect: cc
    Vector3 v(1, 0, 0);
    println("" + (v + (v = Vector3(5, 0, 0))).x); // expect: 10
    bool b = true;
    println("" + (b ^^ (b = false))); // expect: true
}
