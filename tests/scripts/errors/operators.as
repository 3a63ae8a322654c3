class Door {}

void main() {
    Door a, b;
    a + b; // error: `+` cannot be used on `Door` and `Door`
    a == b; // error: `==` cannot be used
    -a; // error: needs `opNeg()`
    a[0]; // error: cannot be indexed
    1.5 & 1; // error: `&` cannot be used
    true < false; // error: `<` cannot be used
    1 is 1; // error: compares handles
    1 / 0; // error: divides by zero
    2 ** 40; // error: overflows
}
