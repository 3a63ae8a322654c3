// args: --option disallow_globals=true
int count; // error: does not allow global variables
enum Side { Left }

void main() {}
