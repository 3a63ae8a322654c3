// Each coroutine remembers its own last exception.
void other(dictionary@) {
    println("[" + getExceptionInfo() + "]"); // expect: []
    try { throw("theirs"); } catch {}
}

void main() {
    createCoRoutine(other, null);
    try { throw("ours"); } catch {
        yield();
        println(getExceptionInfo()); // expect: ours
    }
}
