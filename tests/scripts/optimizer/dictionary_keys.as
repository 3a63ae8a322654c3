// A key remembers where it was last found, which must not matter in another dictionary or after a removal.
void main() {
    dictionary first = {{"a", 1}, {"b", 2}, {"c", 3}}, second = {{"c", 30}, {"a", 10}};
    println(int(first["c"]) + " " + int(second["c"]) + " " + int(first["c"]) + " " + second.exists("b")); // expect: 3 30 3 false
    first.delete("c");
    println(first.exists("c") + " " + first.exists("")); // expect: false false

    dictionary many;
    array<string> keys;
    for (int i = 0; i < 40; i++) {
        keys.insertLast("a key of some length " + i);
        many[keys[i]] = i;
    }
    for (int i = 0; i < 30; i++) many.delete(keys[i]);
    int sum = 0, value;
    for (int i = 0; i < 40; i++) {
        if (many.get(keys[i], value)) sum += value;
    }
    println("" + sum); // expect: 345
}
