class Flag { bool opImplConv() const { return true; } }

void main() {
    Flag@ flag;
    if (1) {} // error: expected `bool`, found `int`
    while (flag) {} // error: expected `bool`, found `Flag@`
    if (true); // error: empty statement
}
