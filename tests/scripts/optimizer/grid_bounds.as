// Each index of a grid is checked on its own, against the size that the grid has now.
grid<int> cells(3, 2, 7);

string at(uint x, uint y) {
    try { return "" + cells[x, y]; } catch { return "-"; }
}

int shrink() {
    cells.resize(1, 1);
    return 1;
}

void main() {
    cells[2, 1] = 9;
    println(at(2, 1) + at(3, 0) + at(0, 2) + at(uint(-1), 1) + at(1, 1431655765) + at(0, 1)); // expect: 9----7
    int sum = 0;
    for (uint x = 0; x < cells.width(); x++) sum += cells[x, 0] + (x == 1 ? shrink() : 0);
    println(sum + " " + cells.height()); // expect: 15 1

    grid<string> names(2, 2);
    names[1, 0] += "Ada";
    grid<array<int>> buckets(2, 2);
    buckets[0, 1].insertLast(4);
    println(names[1, 0] + names[0, 1] + buckets[0, 1][0]); // expect: Ada4

    grid<int>@ none;
    println("" + none[0, 0]); // exception: Null pointer access
}
