// An exception ends the variables of every frame up to the `catch`.
class Tag { int id; Tag(int id) { this.id = id; } ~Tag() { print(id + " "); } }
void dive(int depth) {
    Tag tag(depth);
    if (depth == 2) throw("deep");
    dive(depth + 1);
}

void main() {
    try { dive(0); } catch { println(getExceptionInfo()); } // expect: 2 1 0 deep
}
