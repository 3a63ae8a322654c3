class A { int n; A(bool yes) { if (yes) n = 1; } } // error: only one branch
class B { int n; B() { for (;;) n = 1; } } // error: in a loop
class C { int n; C() { int old = n; n = 1; } } // error: used before this assignment
class D { int n; D(bool yes) { if (yes) return; n = 1; } } // error: can return before
