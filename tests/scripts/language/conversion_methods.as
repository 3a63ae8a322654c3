// Constructors and `opImplConv` convert implicitly; `opConv` only when asked.
class Metres {
    double value;
    Metres(double value) { this.value = value; }
    double opImplConv() const { return value; }
    string opConv() const { return value + " m"; }
}
string show(const Metres &in length) { return string(length); }

void main() {
    Metres length(1.5);
    println("" + length * 2); // expect: 3
    println(show(4)); // expect: 4 m
}
