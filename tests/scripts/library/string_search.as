// Each search gives a position or -1, from any starting point.
void main() {
    string text = "abcabc";
    println(text.findFirst("bc") + " " + text.findFirst("bc", 2) + " " + text.findFirst("x")); // expect: 1 4 -1
    println(text.findFirst("", 6) + " " + text.findFirst("", 7) + " " + text.findLast("")); // expect: 6 -1 6
    println(text.findLast("bc") + " " + text.findLast("bc", 3) + " " + text.findLast("bc", 0)); // expect: 4 1 -1
    println(text.findFirstOf("cb") + " " + text.findFirstOf("a", 4) + " " + text.findFirstNotOf("ab", 3)); // expect: 1 -1 5
    println(text.findLastOf("ab") + " " + text.findLastOf("c", 4) + " " + text.findLastNotOf("bc", 99)); // expect: 4 2 3
    println(("a" < "b") + " " + ("ab" < "a") + " " + ("\xFF" > "a") + " " + ("" == "")); // expect: true false true true
}
