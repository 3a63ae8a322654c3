// A syntax error in one body does not hide the mistakes in another.
void first() {
    int n = ; // error: expected
}

void main() {
    int n = "text"; // error: cannot convert `string` to `int`
}
