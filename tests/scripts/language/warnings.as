// The standard warnings do not stop a script.
class Door {
    void open() {}
    void open(int speed = 1) {} // warning: differ only in parameters with default values
}

int first(float real, uint count, Door@ door) {
    int unset;
    int whole = real; // warning: truncated
    int exact = 1.5; // warning: not exact
    uint8 byte = 300; // warning: too large
    uint positive = -1; // warning: changes sign
    bool less = whole < count; // warning: signed number with an unsigned one
    bool none = door == null; // warning: compares handles
    { int whole = 0; } // warning: hides a variable
    return unset; // warning: before it is given a value
    return 0; // warning: never reached
}

void main() {
    println("runs"); // expect: runs
}
