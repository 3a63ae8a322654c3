// Taking the first key again and again keeps the order, and does not slow down.
void main() {
    dictionary queue;
    for (int i = 0; i < 40000; i++) queue.set("" + i, i);
    int taken = 0;
    while (!queue.isEmpty()) {
        foreach (auto value, auto key : queue) {
            assert(int(value) == taken++);
            queue.delete(key);
            break;
        }
    }
    println("" + taken); // expect: 40000
}
