// Numbers convert on the way out, and other values only come out as what they are.
enum Side { Left = 2 }

void main() {
    dictionary d = {{"int", 7}, {"real", 2.75f}, {"flag", true}, {"side", Left}, {"text", "hi"}};
    int whole; double real; bool flag; string text; Side side;
    println(d.get("real", whole) + " " + d.get("int", real) + " " + d.get("text", text) + " " + d.get("int", side)); // expect: true true true true
    println(whole + " " + real + " " + text + " " + side); // expect: 2 7 hi 7
    println(d.get("text", real) + " " + d.get("int", text) + " " + d.get("none", whole) + " " + d.get("int", flag)); // expect: false false false true
    println(int(d["flag"]) + " " + float(d["real"]) + " " + string(d["text"]) + " " + bool(d["side"])); // expect: 1 2.75 hi true
    println(d.getSize() + " " + int(d["new"]) + " " + d.getSize() + " " + d.delete("new") + " " + d.exists("new")); // expect: 5 0 6 true false
    const dictionary@ fixed = d;
    try { int(fixed["none"]); } catch { println(getExceptionInfo()); } // expect: Invalid access to non-existing value
}
