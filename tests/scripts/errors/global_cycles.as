int source() { return 1; }
enum Level { Low = source() } // error: must be a constant
int a = b;
int b = a; // error: depends on itself
