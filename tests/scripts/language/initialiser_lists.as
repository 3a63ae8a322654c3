// A list takes its type from where it is used, and a gap is a default value.
int sum(const array<int> &in values) {
    int total = 0;
    foreach (int value : values) total += value;
    return total;
}

void main() {
    array<array<int>> rows = {{1, 2}, {}, {3, , 4,}};
    println(rows[2].length() + " " + sum(rows[2]) + " " + sum({5, 6}) + " " + sum(array<int> = {7})); // expect: 4 7 11 7
    grid<int> board = {{1, 2, 3}, {4, 5, 6}};
    dictionary ages = {{"ann", 30}, {"bob", 4.5}};
    println(board[2, 0] + " " + int(ages["ann"]) + " " + double(ages["bob"])); // expect: 3 30 4.5
}
