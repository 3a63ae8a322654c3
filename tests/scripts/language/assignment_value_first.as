// The right side of an assignment is evaluated before the left, with or without an operator.
string trace;
int note(int n) { trace += n; return n; }

void main() {
    array<int> cells(3);
    cells[note(0)] = note(1);
    cells[note(2)] += note(3);
    println(trace); // expect: 1032
}
