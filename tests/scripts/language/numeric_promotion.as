// Small integers widen to 32 bits, a signed variable wins over an unsigned one, and constants give way.
string kind(int) { return "int"; }
string kind(uint) { return "uint"; }
string kind(int64) { return "int64"; }
string kind(uint64) { return "uint64"; }
string kind(float) { return "float"; }
string kind(double) { return "double"; }

void main() {
    int8 tiny = 100;
    uint count = 1;
    int index = 1;
    float real = 1;
    println(kind(tiny + tiny) + " " + (tiny + tiny)); // expect: int 200
    println(kind(count + index) + " " + kind(count - 2)); // expect: int uint
    println(kind(real * 0.5) + " " + kind(index * 0.5)); // expect: float double
    println(kind(count & index) + " " + kind(index | count) + " " + kind(~index) + " " + kind(-count)); // expect: uint int uint int
    println(kind(2147483648) + " " + kind(0xFFFFFFFF) + " " + kind(0x100000000) + " " + kind(0x1 - 0x2)); // expect: int64 uint uint64 int
}
