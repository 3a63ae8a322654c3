// format fills each {} in turn, and scan reads words until one does not fit.
enum Side { Left = -3 }
class Door {}

void main() {
    println(format("{} {} {} {} {}", 1, 2.5f, "three", true, Left)); // expect: 1 2.500000 three true -3
    println(format("{{{}}} {x} a}b", uint8(200), int8(-2))); // expect: {200} -2x ab
    try { format("{} {}", 1); } catch { println(getExceptionInfo()); } // expect: Index out of range
    try { format("{", 1); } catch { println(getExceptionInfo()); } // expect: Invalid format string
    try { format("{}", Door()); } catch { println(getExceptionInfo()); } // expect: Unformattable

    int whole; float real; string word; uint8 letter; bool flag; int16 small;
    uint count = scan(" -12 3.5e1kg\tAB 1", whole, real, word, letter);
    println(count + " " + whole + " " + real + " " + word + " " + letter); // expect: 4 -12 35 kg 65
    println(scan("1 40000", flag, small) + " " + flag); // expect: 1 true
    println(scan("x", whole) + " " + scan("", word) + " " + scan("2", flag) + " " + scan("3e", real)); // expect: 0 0 0 0
}
