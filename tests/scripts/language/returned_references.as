// A returned reference can be assigned and changed.
int level;
int &current() { return level; }
class Row {
    array<int> cells(2);
    int &opIndex(uint at) { return cells[at]; }
}

void main() {
    current() = 4;
    current()++;
    Row row;
    row[1] += level;
    println(level + " " + row[1]); // expect: 5 5
}
