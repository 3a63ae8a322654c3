// Dividing and multiplying by a constant give what they give with a variable.
int wrong = 0;

// These hide a value from the compiler.
int same(int x) { return parseInt("" + x); }
uint same(uint x) { return parseUInt("" + x); }
int64 same(int64 x) { return parseInt("" + x); }
uint64 same(uint64 x) { return parseUInt("" + x); }

void check(int x) {
    if (x / 1 != x / same(1) || x % 1 != x % same(1) || x * 1 != x * same(1)) wrong++;
    if (x / 2 != x / same(2) || x % 2 != x % same(2) || x * 2 != x * same(2)) wrong++;
    if (x / 7 != x / same(7) || x % 7 != x % same(7) || x * 7 != x * same(7)) wrong++;
    if (x / 64 != x / same(64) || x % 64 != x % same(64) || x * 64 != x * same(64)) wrong++;
    if (x / -3 != x / same(-3) || x % -3 != x % same(-3) || x * -3 != x * same(-3)) wrong++;
    if (x / -8 != x / same(-8) || x % -8 != x % same(-8) || x * -8 != x * same(-8)) wrong++;
    if (x / 2147483647 != x / same(2147483647) || x % 2147483647 != x % same(2147483647) || x * 2147483647 != x * same(2147483647)) wrong++;
    if (x / int(0x80000000) != x / same(int(0x80000000)) || x % int(0x80000000) != x % same(int(0x80000000)) || x * int(0x80000000) != x * same(int(0x80000000))) wrong++;
}

void check(uint x) {
    if (x / uint(1) != x / same(uint(1)) || x % uint(1) != x % same(uint(1)) || x * uint(1) != x * same(uint(1))) wrong++;
    if (x / uint(7) != x / same(uint(7)) || x % uint(7) != x % same(uint(7)) || x * uint(7) != x * same(uint(7))) wrong++;
    if (x / uint(16) != x / same(uint(16)) || x % uint(16) != x % same(uint(16)) || x * uint(16) != x * same(uint(16))) wrong++;
    if (x / uint(0x80000000) != x / same(uint(0x80000000)) || x % uint(0x80000000) != x % same(uint(0x80000000)) || x * uint(0x80000000) != x * same(uint(0x80000000))) wrong++;
    if (x / uint(0xffffffff) != x / same(uint(0xffffffff)) || x % uint(0xffffffff) != x % same(uint(0xffffffff)) || x * uint(0xffffffff) != x * same(uint(0xffffffff))) wrong++;
}

void check(int64 x) {
    if (x / int64(2) != x / same(int64(2)) || x % int64(2) != x % same(int64(2)) || x * int64(2) != x * same(int64(2))) wrong++;
    if (x / int64(7) != x / same(int64(7)) || x % int64(7) != x % same(int64(7)) || x * int64(7) != x * same(int64(7))) wrong++;
    if (x / int64(-10) != x / same(int64(-10)) || x % int64(-10) != x % same(int64(-10)) || x * int64(-10) != x * same(int64(-10))) wrong++;
    if (x / int64(2147483647) != x / same(int64(2147483647)) || x % int64(2147483647) != x % same(int64(2147483647)) || x * int64(2147483647) != x * same(int64(2147483647))) wrong++;
    if (x / int64(0x7fffffffffffffff) != x / same(int64(0x7fffffffffffffff)) || x % int64(0x7fffffffffffffff) != x % same(int64(0x7fffffffffffffff)) || x * int64(0x7fffffffffffffff) != x * same(int64(0x7fffffffffffffff))) wrong++;
    if (x / int64(0x8000000000000000) != x / same(int64(0x8000000000000000)) || x % int64(0x8000000000000000) != x % same(int64(0x8000000000000000)) || x * int64(0x8000000000000000) != x * same(int64(0x8000000000000000))) wrong++;
}

void check(uint64 x) {
    if (x / uint64(7) != x / same(uint64(7)) || x % uint64(7) != x % same(uint64(7)) || x * uint64(7) != x * same(uint64(7))) wrong++;
    if (x / uint64(10) != x / same(uint64(10)) || x % uint64(10) != x % same(uint64(10)) || x * uint64(10) != x * same(uint64(10))) wrong++;
    if (x / uint64(4096) != x / same(uint64(4096)) || x % uint64(4096) != x % same(uint64(4096)) || x * uint64(4096) != x * same(uint64(4096))) wrong++;
    if (x / uint64(0x8000000000000001) != x / same(uint64(0x8000000000000001)) || x % uint64(0x8000000000000001) != x % same(uint64(0x8000000000000001)) || x * uint64(0x8000000000000001) != x * same(uint64(0x8000000000000001))) wrong++;
    if (x / uint64(0xffffffffffffffff) != x / same(uint64(0xffffffffffffffff)) || x % uint64(0xffffffffffffffff) != x % same(uint64(0xffffffffffffffff)) || x * uint64(0xffffffffffffffff) != x * same(uint64(0xffffffffffffffff))) wrong++;
}

void main() {
    uint64 noise = 1;
    for (int bit = 0; bit < 64; bit++) {
        noise = noise * 6364136223846793005 + 1;
        uint64 power = uint64(1) << bit;
        array<uint64> samples = {power, power - 1, 0 - power, noise, noise >> bit};
        foreach (uint64 x : samples) {
            check(int(x));
            check(uint(x));
            check(int64(x));
            check(x);
            if (float(x) / 8 != float(x) / same(8) || double(x) / -2 != double(x) / same(-2)) wrong++;
        }
    }
    println("" + wrong); // expect: 0
}
