// A large overload set is narrowed by the types of the arguments, which must not hide any conversion.
enum E0 { V0 } string pick(E0) { return "E0"; }
enum E1 { V1 } string pick(E1) { return "E1"; }
enum E2 { V2 } string pick(E2) { return "E2"; }
enum E3 { V3 } string pick(E3) { return "E3"; }
enum E4 { V4 } string pick(E4) { return "E4"; }
enum E5 { V5 } string pick(E5) { return "E5"; }
enum E6 { V6 } string pick(E6) { return "E6"; }
enum E7 { V7 } string pick(E7) { return "E7"; }
enum E8 { V8 } string pick(E8) { return "E8"; }
enum E9 { V9 } string pick(E9) { return "E9"; }
enum E10 { V10 } string pick(E10) { return "E10"; }
enum E11 { V11 } string pick(E11) { return "E11"; }
enum E12 { V12 } string pick(E12) { return "E12"; }
enum E13 { V13 } string pick(E13) { return "E13"; }
enum E14 { V14 } string pick(E14) { return "E14"; }
enum E15 { V15 } string pick(E15) { return "E15"; }
enum E16 { V16 } string pick(E16) { return "E16"; }
enum E17 { V17 } string pick(E17) { return "E17"; }
enum E18 { V18 } string pick(E18) { return "E18"; }
enum E19 { V19 } string pick(E19) { return "E19"; }
enum E20 { V20 } string pick(E20) { return "E20"; }
enum E21 { V21 } string pick(E21) { return "E21"; }
enum E22 { V22 } string pick(E22) { return "E22"; }
enum E23 { V23 } string pick(E23) { return "E23"; }
enum E24 { V24 } string pick(E24) { return "E24"; }
enum E25 { V25 } string pick(E25) { return "E25"; }
enum E26 { V26 } string pick(E26) { return "E26"; }
enum E27 { V27 } string pick(E27) { return "E27"; }
enum E28 { V28 } string pick(E28) { return "E28"; }
enum E29 { V29 } string pick(E29) { return "E29"; }
enum E30 { V30 } string pick(E30) { return "E30"; }
enum E31 { V31 } string pick(E31) { return "E31"; }

interface Named {}
class Base {}
class Derived : Base {}
class Badge : Named {}
class Label { Label() {} Label(const string &in) {} }
class Proxy { E7 opImplConv() const { return V7; } }

string pick(Base@) { return "Base"; }
string pick(Named@) { return "Named"; }
string pick(const Label &in) { return "Label"; }
string pick(Base@, E3 second, int third = 0) { return "Base, E3"; }

void main() {
    println(pick(V31)); // expect: E31
    println(pick(Derived())); // expect: Base
    println(pick(Badge())); // expect: Named
    println(pick("text")); // expect: Label
    println(pick(Proxy())); // expect: E7
    println(pick(null, V3)); // expect: Base, E3
    println(pick(Derived(), second: V3)); // expect: Base, E3
}
