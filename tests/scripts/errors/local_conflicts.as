void twice(int n, int n) {} // error: already declared

void main() {
    int a = 0;
    int a = 1; // error: already declared
}
