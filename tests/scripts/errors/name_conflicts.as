class Door {}
enum Door { Open } // error: already the name of a type
int count;
float count; // error: already the name of a global variable
void count() {} // error: already the name of a global variable
void run(int n) {}
int run(int other) { return 0; } // error: already declared with these parameters
enum Side { Left, Left } // error: already the name of a value
class string {} // error: already the name of a type
