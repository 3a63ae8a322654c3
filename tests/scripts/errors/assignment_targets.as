class Door {}
funcdef void Action();
int five() { return 5; }

void main() {
    five() = 1; // error: not a variable
    five()++; // error: not a variable
    Door door;
    @door = Door(); // error: only a handle variable
    Door@ handle;
    handle = null; // error: cannot be `null`
    Action@ a, b;
    a = b; // error: a function cannot be copied
}
