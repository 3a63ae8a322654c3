// Each mistake is reported once, and parsing goes on.
void main() {
    int a = (1 + ; // error: expected an expression
    if (a == ) a++; else a--; // error: expected an expression
    float b = 1f; // error: expected `;`
}

class Door {
    public bool open; // error: found `public`
}
