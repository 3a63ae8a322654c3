// An array builds its own objects, and assigns to them.
class Part {
    int id = 0;
    Part() { print("new "); }
    Part(const Part &in other) { print("copy "); id = other.id; }
    Part &opAssign(const Part &in other) { print("assign "); id = other.id; return this; }
    bool opEquals(const Part &in other) const { return id == other.id; }
}

void main() {
    array<Part> parts(2);
    parts[1].id = 7;
    println("|"); // expect: new new |
    array<Part> others;
    others = parts;
    parts[1].id = 8;
    println("" + others[1].id); // expect: new new assign assign 7
    array<Part@> handles = {parts[0], null, parts[1]};
    println(handles.findByRef(parts[1]) + " " + handles.findByRef(others[0]) + " " + handles.findByRef(null)); // expect: 2 -1 1
}
