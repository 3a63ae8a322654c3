// Assigning through a base copies the whole object, and needs a source of that class.
class Base { int a = 0; }
class Derived : Base { int b = 0; }

void main() {
    Derived source, target;
    source.b = 2;
    Base@ from = source, to = target;
    to = from;
    println("" + target.b); // expect: 2
    try { to = Base(); } catch { println(getExceptionInfo()); } // expect: Mismatching types in value assignment
}
