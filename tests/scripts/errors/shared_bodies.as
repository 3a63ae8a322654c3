class Local {}
int count;
void helper() {}

shared void work() {
    Local@ local; // error: not shared
    count++; // error: cannot use the global variable
    helper(); // error: not shared
}
