// Arguments are evaluated from last to first, and the object of a method after them.
string trace;
int note(int n) { trace += n; return n; }
class Box { void put(int a, int b) {} }
Box@ box() { trace += "box"; return Box(); }

void main() {
    box().put(note(1), note(2));
    println(trace); // expect: 21box
}
