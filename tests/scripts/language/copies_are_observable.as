// A script's copy constructor runs for each copy that the language makes, on return too.
class Loud {
    Loud() { print("new "); }
    Loud(const Loud &in) { print("copy "); }
    Loud &opAssign(const Loud &in) { print("assign "); return this; }
}
Loud named() { Loud result; return result; }
Loud unnamed() { return Loud(); }

void main() {
    named();
    println("."); // expect: new copy .
    unnamed();
    println("."); // expect: new .
    Loud first = Loud();
    println("."); // expect: new new assign .
    array<Loud> list = {Loud(), first};
    println("."); // expect: new copy .
}
