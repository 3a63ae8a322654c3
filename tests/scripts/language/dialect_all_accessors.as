// args: --option property_accessors=all
// Accessors need no `property`.
class Gauge {
    int get_level() { return 3; }
    void set_level(int level) { println("set " + level); }
}

void main() {
    Gauge().level += 1; // expect: set 4
}
