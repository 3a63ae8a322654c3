// The generated copy constructor and assignment copy objects and share handles.
class Inner { int n = 1; }
class Outer { Inner own; Inner@ link; string name; }

void main() {
    Outer a;
    @a.link = Inner();
    a.name = "a";
    Outer b = a, c;
    c = a;
    a.own.n = a.link.n = 5;
    println(b.name + b.own.n + b.link.n + " " + c.name + c.own.n + c.link.n); // expect: a15 a15
}
