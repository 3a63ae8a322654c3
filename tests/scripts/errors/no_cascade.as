// One mistake gives one error, however the result is used.
void take(int n) {}

void main() {
    auto value = missing(); // error: named `missing`
    take(value + 1);
    value.field[0] = value ? 1 : 2;
    if (value) return;
}
