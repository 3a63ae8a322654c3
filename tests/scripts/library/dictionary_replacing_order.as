// The old value is released before an object is copied in its place.
class Noisy {
    int id;
    Noisy(int id) { this.id = id; }
    Noisy(const Noisy &in other) { id = other.id + 1; println("copy " + id); }
    ~Noisy() { if (id % 10 != 0) println("end " + id); }
}

void main() {
    dictionary d;
    d.set("a", Noisy(10)); // expect: copy 11
    d.set("a", Noisy(20)); // expect: end 11
    // expect: copy 21
    d["a"] = Noisy(30); // expect: end 21
    // expect: copy 31
} // expect: end 31
