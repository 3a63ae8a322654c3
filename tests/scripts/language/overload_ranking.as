// The cheapest conversions win: widening, then narrowing, then a change of sign, then to a real number.
enum Colour { Red }
string a(int64) { return "wider"; }
string a(int8) { return "narrower"; }
string b(int8) { return "narrower"; }
string b(uint) { return "unsigned"; }
string c(uint) { return "unsigned"; }
string c(float) { return "real"; }
string d(int) { return "same size"; }
string d(int64) { return "other size"; }

void main() {
    int n = 1;
    println(a(n) + ", " + b(n) + ", " + c(n) + ", " + d(Red)); // expect: wider, narrower, unsigned, same size
}
