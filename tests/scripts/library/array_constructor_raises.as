// If building an element fails, the array keeps only those that were built.
int built = 0;
class Brittle { Brittle() { if (++built == 3) throw("cracked"); } }

void main() {
    array<Brittle> shelf;
    try { shelf.resize(5); } catch { println(getExceptionInfo() + " " + shelf.length()); } // expect: cracked 2
}
