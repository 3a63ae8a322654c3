// args: --option unsafe_references=true
// A reference to an element still leads to it after others are removed.
array<int> cells = {1, 2, 3};

void change(int &first) {
    cells.removeLast();
    first = 9;
}

void main() {
    change(cells[0]);
    println(cells[0] + " " + cells.length()); // expect: 9 2
}
