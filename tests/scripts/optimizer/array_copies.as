// A new array takes strings and handles all at once, and is as independent of the old one as ever.
class Item {
    string name;
    Item(const string &in name) { this.name = name; }
    ~Item() { print("~" + name + " "); }
}

array<Item@> make() {
    array<Item@> items = {Item("a"), null, Item("b")};
    return items;
}

void main() {
    array<Item@> items = make(), copy = items;
    println(copy.length() + " " + (copy[0] is items[0]) + " " + (copy[1] is null)); // expect: 3 true true
    items.resize(0);
    copy.removeAt(0);
    println(copy[1].name); // expect: ~a b
    copy = items;
    println("" + copy.length()); // expect: ~b 0

    array<string> words = {"x", "", "y"}, others = words, empty, stillEmpty = empty;
    others[0] += "!";
    others.insertAt(1, "z");
    println(join(words, ",") + " " + join(others, ",") + " " + stillEmpty.length()); // expect: x,,y x!,z,,y 0
}
