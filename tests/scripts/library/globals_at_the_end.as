// When a program ends, global objects die in the order of their declarations, and can still read the other globals.
// One that is part of a cycle waits for the rest.
string farewell = "bye";
int count = 0;

class Guest {
    string name;
    Guest@ friend;
    Guest(const string &in name) { this.name = name; }
    ~Guest() { println(farewell + " " + name + " " + ++count); }
}

Guest ring("Cy");
Guest first("Ann");
Guest@ second = Guest("Bo");

void main() { count = 10; @ring.friend = ring; }
// expect: bye Ann 11
// expect: bye Bo 12
// expect: bye Cy 13
