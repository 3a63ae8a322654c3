// Appending in place never shows through a copy, or through the argument.
string shared_text = "ab";

void grow(const string &in seen) {
    shared_text += seen;
    shared_text += seen;
}

void main() {
    string text = "a";
    text += "b";
    string copy = text;
    text += text;
    println(text + " " + copy); // expect: abab ab
    shared_text += "c";
    grow(shared_text);
    println(shared_text); // expect: abcabcabc
}
