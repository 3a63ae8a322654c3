// Keys keep the order in which they were added, even while a loop removes and adds them.
void main() {
    dictionary d = {{"e", 1}, {"d", 2}, {"c", 3}, {"b", 4}, {"a", 5}};
    d["d"] = 20;
    d.delete("e");
    d["e"] = 6;
    println(join(d.getKeys(), "")); // expect: dcbae
    foreach (auto value, auto key : d) {
        print(key + int(value));
        d.delete(key);
        if (key == "c") { d.delete("b"); d["z"] = 0; }
    }
    println(" " + d.isEmpty()); // expect: d20c3a5e6z0 true
}
