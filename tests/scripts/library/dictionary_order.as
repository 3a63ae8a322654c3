// Keys keep the order in which they were added. A loop may change values, but ends when the keys change.
void main() {
    dictionary d = {{"e", 1}, {"d", 2}, {"c", 3}, {"b", 4}, {"a", 5}};
    d["d"] = 20;
    d.delete("e");
    d["e"] = 6;
    println(join(d.getKeys(), "")); // expect: dcbae
    foreach (auto value, auto key : d) {
        print(key + int(value));
        d["b"] = 7;
        if (key == "b") d.delete("d");
    }
    println(" " + d.getSize()); // expect: d20c3b7 4
}
