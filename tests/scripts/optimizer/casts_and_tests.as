// Casts to a class that has no subclasses, and conditions that come out of inlined functions.
class Shape {}
class Circle : Shape {}
class Ring : Circle {}
class Square : Shape {}

int calls = 0;

bool isEven(int n) { calls++; return n % 2 == 0; }
bool isWanted(int n) { return n < 0 || (isEven(n) && n != 4) || n == 7; }

void main() {
    array<Shape@> shapes = {Shape(), Circle(), Ring(), Square(), null};
    string found;
    foreach (Shape@ shape : shapes) {
        found += (cast<Circle>(shape) is null ? "-" : "c") + (cast<Ring>(shape) is null ? "-" : "r");
    }
    println(found); // expect: --c-cr----

    found = "";
    for (int n = -1; n < 9; n++) {
        bool isKept = isWanted(n);
        if (!isKept) continue;
        found += isWanted(n + 1) ? n + "+" : n + " ";
    }
    println(found + calls); // expect: -1+0 2 6+7+8 15
}
