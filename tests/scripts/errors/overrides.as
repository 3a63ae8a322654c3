interface Named { string name(); }
class Base {
    void fixed() final {}
    int size() { return 0; }
}
class A : Base { void fixed() {} } // error: which is `final`
class B : Base { float size() { return 0; } } // error: returns another type
class C : Base { void other() override {} } // error: overrides nothing
class D : Named {} // error: does not implement `string Named::name()`
