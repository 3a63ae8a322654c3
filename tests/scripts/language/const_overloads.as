// A const object gets the const method, and any other prefers the one that is not.
class Probe {
    string which() { return "mutable"; }
    string which() const { return "const"; }
}

void main() {
    Probe probe;
    const Probe@ view = probe;
    println(probe.which() + " " + view.which()); // expect: mutable const
}
