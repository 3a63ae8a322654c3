// A string changes in place, and its copies do not.
void main() {
    string text = "hello";
    string copy = text;
    text[0] = 74;
    text.insert(5, " world");
    text.insert(0, copy);
    println(text + " " + copy); // expect: helloJello world hello
    text.erase(1, 4);
    text.erase(8);
    text += text;
    println(text); // expect: hJello whJello w
    println(text.substr(14) + "|" + text.substr(99) + "|" + text.substr(2, 0) + "|" + text.substr(1, 2)); // expect:  w|||Je
    copy.resize(7);
    println(copy.length() + " " + copy[6] + " " + copy.isEmpty()); // expect: 7 0 false
    try { copy[7] = 1; } catch { println(getExceptionInfo()); } // expect: Out of range
}
