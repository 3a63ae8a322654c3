// args: --option unsafe_references=true
// A reference to a byte follows its string, and never changes a copy that is made while it lasts.
string text = "abc";
void swap(uint8 &a, uint8 &b) { uint8 old = a; a = b; b = old; }
string copyAndSet(uint8 &byte) { string copy = text; byte = 65; return copy + " " + text; }
void emptyAndSet(uint8 &byte) {
    text = "";
    byte = 66; // exception: Out of range
}

void main() {
    string local = "xy";
    swap(local[0], local[1]);
    println(local); // expect: yx
    println(copyAndSet(text[2])); // expect: abc abA
    array<uint8> bytes(200);
    for (uint i = 1; i < 200; i++) { bytes[i] = i; swap(bytes[i - 1], bytes[i]); }
    println(bytes[0] + " " + bytes[199]); // expect: 1 0
    emptyAndSet(text[0]);
}
