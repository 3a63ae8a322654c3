class Base { int size; Base(int n) {} }
class A : Base { A() {} } // error: has no default constructor
class B : Base { B() { super(1); super(2); } } // error: already been called
class C : Base { C() { while (true) super(1); } } // error: in a loop
class D : Base { D(bool yes) { if (yes) super(1); } } // error: both must
class E : Base { E() { super(size); } } // error: before `super(…)`
