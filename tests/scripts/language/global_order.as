// Numbers get their values before objects, and a global after those that its initialiser mentions.
int note(const string &in name) { print(name + " "); return 1; }
class Thing { Thing() { note("thing"); } }
Thing thing;
int a = b + note("a");
int b = note("b");
auto c = note("c");

void main() {
    println("main"); // expect: b c a thing main
}
