funcdef int Step(int);
class Adder { int add(int n) { return n; } }
void wrong() {}

void main() {
    int outer = 1;
    Adder adder;
    Step@ a = wrong; // error: cannot convert the function
    Step@ b = adder.add; // error: cannot convert the method
    Step@ c = function(x, y) { return 0; }; // error: cannot convert this anonymous function
    Step@ d = function(x) { return outer; }; // error: named `outer`
    function() {}; // error: gives this anonymous function a type
}
