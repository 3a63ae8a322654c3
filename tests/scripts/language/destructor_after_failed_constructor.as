// A destructor runs even if the constructor raised, and an exception inside it is dropped.
class Fragile {
    Fragile() { throw("in constructor"); }
    ~Fragile() { println("destructor"); throw("in destructor"); }
}

void main() {
    try { Fragile object; } catch { println("caught"); }
    // expect: destructor
    // expect: caught
}
