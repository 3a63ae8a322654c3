void main() {
    int n = 0;
    break; // error: `break` is only for
}

void others(int n) {
    switch (n) { case 0: continue; } // error: `continue` is only for
    switch (1.5) { case 0: } // error: works on integers
    switch (n) { case n: } // error: must be a constant
    switch (n) { case 1: case 1: } // error: two cases
    switch (n) { case 0: default: case 1: } // error: must be the last
    switch (n) {} // error: at least one `case`
}
