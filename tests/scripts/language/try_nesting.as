// The innermost `catch` takes an exception, and one raised there goes outwards.
int attempt(int divisor) {
    try { return 10 / divisor; } catch { return -1; }
}

void main() {
    println(attempt(2) + " " + attempt(0)); // expect: 5 -1
    try {
        try { throw("first"); } catch { throw(getExceptionInfo() + " again"); }
    } catch {
        println(getExceptionInfo()); // expect: first again
    }
    for (int i = 0; i < 3; i++) {
        try { if (i == 1) continue; throw("x"); } catch { if (i == 2) break; print("caught "); }
    }
    println("end"); // expect: caught end
}
