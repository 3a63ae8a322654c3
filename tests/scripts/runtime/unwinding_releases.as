// An exception releases temporaries and locals on its way, the latest first, and variables keep what they were given.
class Guard {
    string name;
    Guard(string name) { this.name = name; }
    ~Guard() { println(name); }
}

int fail(Guard@ argument, int by) {
    Guard inner("inner");
    return 1 / by;
}

void main() {
    int progress = 0;
    try {
        Guard outer("outer");
        progress = 1;
        progress = fail(Guard("argument"), 0);
    } catch {
        // expect: inner
        // expect: argument
        // expect: outer
        println("" + progress); // expect: 1
    }
}
