// `&&`, `||` and `?:` skip what they do not need; `^^` does not.
string trace;
bool note(const string &in name, bool value) { trace += name; return value; }

void main() {
    note("a", false) && note("b", true);
    note("c", true) or note("d", true);
    note("e", true) ^^ note("f", true);
    note("g", false) ? note("h", true) : note("i", true);
    println(trace); // expect: acefgi
}
