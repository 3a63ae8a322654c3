class Gauge {
    int get_level() property { return 0; }
    void set_level(float value) property {} // error: disagree on its type
    void get_nothing() property {} // error: form of an accessor
    int empty {} // error: needs `get`, `set` or both
    int open { get; } // error: without a definition
}
