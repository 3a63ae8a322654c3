// A chain of `+` appends to its first result in place, which nothing else may notice.
string kept = "k";

string change(const string &in text) {
    kept += text;
    return kept;
}

string fail() {
    throw("stop");
    return "";
}

class Noisy {
    string name;
    Noisy(const string &in name) { this.name = name; }
    ~Noisy() { print("~" + name + " "); }
}

void main() {
    string a = "a", none;
    string first = a + none + "b" + 1 + true + 2.5 + uint64(3);
    println(first + " " + a); // expect: ab1true2.53 a
    println(none + none + none + "|" + (none + none + a) + a); // expect: |aa
    println(7 + a + 8 + (9 + (a + a)) + (a + "b" + "c").length()); // expect: 7a89aa3
    println(kept + "-" + change("1") + "-" + change("2") + "-" + kept); // expect: k-k1-k12-k12
    a = a + a + a + a;
    println(a); // expect: aaaa
    for (int i = 0; i < 2; i++) a = "<" + i + (i == 0 ? a + "?" + i : "no") + ">";
    println(a); // expect: <1no>

    try {
        a = a + "b" + "c" + fail() + "d";
    } catch {
        println(a + " " + getExceptionInfo()); // expect: <1no> stop
    }
    println("(" + Noisy("x").name + Noisy("y").name + ")"); // expect: ~x ~y (xy)

    // Each length of a piece is copied whole.
    const string letters = "abcdefghijklmnopqrstuvwxyz";
    int wrong = 0;
    for (int length = 0; length <= 26; length++) {
        string joined = "[" + 0 + letters.substr(0, length) + "]";
        for (int i = 0; i < length; i++) if (joined[i + 2] != letters[i]) wrong++;
        if (int(joined.length()) != length + 3 || joined[length + 2] != 93) wrong++;
    }
    println("wrong: " + wrong); // expect: wrong: 0
}
