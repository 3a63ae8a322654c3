// A nested `break` can get past the check that every path returns. That raises.
int pick(int n) { // exception: ended without returning a value
    switch (n) {
    case 0:
        if (n == 0) break;
        return 1;
    default:
        return 2;
    }
}

void main() {
    pick(0);
}
