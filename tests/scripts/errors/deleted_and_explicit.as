class Unique {
    Unique() {}
    Unique(const Unique &inout) delete;
    Unique &opAssign(const Unique &inout) delete;
}
class Size { Size(int n) explicit {} }
void take(Unique unique) {}
void resize(const Size &in size) {}

void main() {
    Unique a, b;
    a = b; // error: has no `opAssign`
    take(a); // error: cannot be copied
    resize(1); // error: argument 1 must be
}
