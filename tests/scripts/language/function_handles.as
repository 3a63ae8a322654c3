// A funcdef's handle holds a function, a lambda or a delegate.
funcdef int Step(int);
int twice(int n) { return n * 2; }
float twice(float n) { return n * 2; }
class Adder {
    int amount = 10;
    int add(int n) { return n + amount; }
}

void main() {
    array<Step@> steps = {twice, function(n) { return n + 1; }, Step(Adder().add)};
    int n = 3;
    foreach (auto step : steps) n = step(n);
    println(n + " " + (steps[0] is Step(twice))); // expect: 17 true
}
