// Accessors with an index make a property that takes brackets, or index the object itself.
array<string> storage(2);
string get_slot(int at) property { return storage[at]; }
void set_slot(int at, const string &in text) property { storage[at] = "<" + text + ">"; }
class Squares {
    int get_opIndex(int n) const property { return n * n; }
}

void main() {
    slot[1] = "x";
    println(slot[1] + Squares()[7]); // expect: <x>49
}
