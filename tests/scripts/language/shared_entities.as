// Shared code can use other shared code, and constants.
shared enum Mode { Fast = 2 }
shared interface Runner { int run(); }
const int Scale = 10;
shared int scaled(int n) { return n * Scale; }
shared class Sprinter : Runner { int run() { return scaled(Fast); } }

void main() {
    println("" + Sprinter().run()); // expect: 20
}
