// An object that is passed by value is a copy, even if it comes from a returned handle.
class Tally { int n = 0; }
Tally total;
Tally@ find() { return total; }
void change(Tally tally) { tally.n = 1; }

void main() {
    change(find());
    println("" + total.n); // expect: 0
}
