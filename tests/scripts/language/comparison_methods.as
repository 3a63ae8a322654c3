// `opCmp` serves every comparison, from either side.
class Level {
    int n = 5;
    int opCmp(int other) const { return n - other; }
}

void main() {
    Level level;
    println((level < 6) + " " + (6 < level) + " " + (5 == level) + " " + (level != 5)); // expect: true false true false
}
