// By value and `&in` give the callee a copy; `const &in` and `&inout` give it the object.
class Tally { int n = 0; }
Tally total;
void by_value(Tally t) { t.n = 1; }
void by_input(Tally &in t) { t.n = 2; }
void by_reference(Tally &t) { t.n += 10; }
int watch(const Tally &in t) { total.n++; return t.n; }

void main() {
    by_value(total);
    by_input(total);
    by_reference(total);
    println("" + watch(total)); // expect: 11
}
