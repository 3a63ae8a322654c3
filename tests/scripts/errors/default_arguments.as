void needs_local(int n = local) {}
void wrong_type(int n = "one") {}

void main() {
    int local = 1;
    needs_local(); // error: named `local`
    wrong_type(); // error: cannot convert
}
