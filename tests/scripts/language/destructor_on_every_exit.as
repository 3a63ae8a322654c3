// `break`, `continue` and `return` end the variables of the blocks that they leave.
class Tag { int id; Tag(int id) { this.id = id; } ~Tag() { print(id + " "); } }
void run() {
    Tag outer(9);
    for (int i = 0; ; i++) {
        Tag inner(i);
        if (i == 0) continue;
        if (i == 1) break;
    }
    { Tag last(5); return; }
}

void main() {
    run();
    println("end"); // expect: 0 1 5 9 end
}
