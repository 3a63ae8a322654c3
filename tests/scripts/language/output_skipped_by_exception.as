// An output is not written back if the call raises.
void fail(int &out result) { result = 2; throw("no"); }

void main() {
    int result = 1;
    try { fail(result); } catch {}
    println("" + result); // expect: 1
}
