// An object dies when the last handle lets go.
class Tag { ~Tag() { println("gone"); } }

void main() {
    Tag@ a = Tag(), b = a;
    @a = null;
    println("one left"); // expect: one left
    @b = null; // expect: gone
    println("end"); // expect: end
}
