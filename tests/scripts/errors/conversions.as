enum Side { Left }
class Base {}
class Derived : Base {}

void main() {
    bool flag = 1; // error: cannot convert `int` to `bool`
    int number = true; // error: cannot convert `bool` to `int`
    Side side = 0; // error: cannot convert `int` to `Side`
    Derived@ derived = Base(); // error: cannot convert `Base` to `Derived@`
    int@ handle; // error: no handles to `int`
    cast<int>(derived); // error: `cast` gives a handle
    int(1, 2); // error: takes one value
    auto mixed = flag ? 1 : "one"; // error: neither is the better type
}
