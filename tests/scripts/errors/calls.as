void move(int x, int y = 0) {}
void pick(int8 n) {}
void pick(int16 n) {}
void give(int &out n) { n = 1; }

void main() {
    move(); // error: the argument for `x` is missing
    move(1, 2, 3); // error: it takes 2 arguments
    move("far"); // error: argument 1 must be `int`
    move(1, z: 2); // error: no parameter named `z`
    move(1, x: 2); // error: given twice
    move(y: 1, 2); // error: positional argument
    pick(1); // error: ambiguous
    pick("one"); // error: no overload
    give(1 + 2); // error: output argument
    move; // error: without calling it
    int n = 0;
    n(); // error: cannot be called
}
