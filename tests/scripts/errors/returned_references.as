class Box { int n; }
int total;
const int limit = total;
int &at(int &out extra) { return total; }

int &local() { int n = 0; return n; } // error: a local variable
int &computed() { return total + 1; } // error: a temporary value
int &through_local() { Box box; return box.n; } // error: a local or temporary object
int &deferred() { int n; return at(n); } // error: cannot return a reference
int &unlocked() { return limit; } // error: cannot return `const int`
