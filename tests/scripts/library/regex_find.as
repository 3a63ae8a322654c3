// regexFind takes ECMAScript patterns, and counts its result from `start`.
void find(const string &in text, const string &in pattern, uint start = 0) {
    uint length;
    int at = text.regexFind(pattern, start, length);
    print(at + "/" + length + ";");
}

void main() {
    find("take 42 gold", "\\d+"); find("a1b22", "[0-9]+", 2); find("abc", "x"); find("abc", "", 3); println(""); // expect: 5/2;1/2;-1/0;-1/0;
    find("x<y", "\\<"); find("a&b", "[&&[]"); find("a b#", " b#"); find("ab", "^b", 1); println(""); // expect: 1/1;1/1;1/3;0/1;
    find("one two", "\\btw?o$"); find("aaa", "a{2}?"); find("k_9", "[[:alpha:]_]+"); find("\n\rx", "."); println(""); // expect: 4/3;0/2;0/2;2/1;
    println("" + "caf\xE9".regexFind("\xE9")); // expect: 3
}
