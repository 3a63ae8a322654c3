abstract class Shape {}
interface Named {}
funcdef void Action();
class Sized { Sized(int size) {} }

void main() {
    Shape shape; // error: an abstract class
    Named named; // error: an interface
    Action action; // error: a funcdef
    void nothing; // error: type `void`
    Sized sized; // error: no default constructor
    int number(1); // error: has no constructors
    auto unknown; // error: needs an initial value
    auto none = null; // error: cannot take its type
    array<int, int> pairs; // error: takes 1 type
}
