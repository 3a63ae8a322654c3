void main() {
    int number = {1}; // error: cannot convert a list
    array<int> numbers = {"one"}; // error: cannot convert `string` to `int`
    grid<int> board = {{1, 2}, {3}}; // error: this row has 1 value
    dictionary flat = {1}; // error: expected a list
    dictionary lonely = {{"key"}}; // error: needs 2 values
    foreach (int n : number) {} // error: cannot go through `int`
}
