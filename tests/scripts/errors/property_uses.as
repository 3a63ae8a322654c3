class Gauge {
    int level { get { return 0; } set {} }
    int peak { get { return 0; } }
    int goal { set {} }
    int get_mark(int at) property { return 0; }
    void set_mark(int at, int value) property {}
    int get_plain() { return 0; }
}

void main() {
    Gauge gauge;
    gauge.peak = 1; // error: no `set` accessor
    int n = gauge.goal; // error: no `get` accessor
    gauge.level++; // error: cannot be used on a property
    gauge.mark[0] += 1; // error: an indexed property
    n = gauge.plain; // error: no member named `plain`
    const Gauge@ view = gauge;
    n = view.level; // error: not a `const` method
}
