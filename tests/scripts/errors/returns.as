int nothing() { return; } // error: must return a value
void something() { return 1; } // error: cannot return a value
int sometimes(bool yes) { if (yes) return 1; } // error: not all paths
int looping() { while (true) { return 1; } } // error: not all paths
