// args: --option warnings=deny
void main() {
    int whole = 1.5; // error: not exact
}
