// Using `d[key]` at once is one call, which evaluates, adds and raises as the two would.
dictionary@ shelf;

class Item {
    int number;
    Item() {}
    Item(int number) { this.number = number; }
}

class Thief {
    ~Thief() {
        int found = int(shelf["a"]);
        @shelf = null;
        println("finds " + found);
    }
}

class Bystander {
    ~Bystander() { println("ends last"); }
}

string key(const string &in name) {
    print("key ");
    return name;
}

int number(int value) {
    print("number ");
    return value;
}

dictionary@ same(dictionary@ d) {
    print("dictionary ");
    return d;
}

string read(const dictionary &in d, const string &in name) {
    try {
        return int(d[name]) + " " + double(d[name]) + " " + string(d[name]) + (cast<Item>(d[name]) is null);
    } catch {
        return getExceptionInfo();
    }
}

void main() {
    dictionary d;
    same(d)[key("a")] = number(3);
    println("" + int(same(d)[key("a")])); // expect: number key dictionary key dictionary 3
    d["size"] = d.getSize();
    d["real"] = 2.5;
    d["text"] = "t";
    d["yes"] = true;
    println(int(d["size"]) + " " + int(d["real"]) + " " + float(d["real"]) + " " + bool(d["yes"])); // expect: 1 2 2.5 true
    println(read(d, "real") + ", " + read(d, "text")); // expect: 2 2.5 true, 0 0 ttrue
    println(read(d, "missing") + " " + d.getSize()); // expect: Invalid access to non-existing value 5

    // Reading adds a key unless the dictionary is const.
    println(int(d["x"]) + string(d["y"]) + (cast<Item>(d["z"]) is null) + " " + d.getSize()); // expect: 0true 8

    Item item(4);
    @d["handle"] = @item;
    d["copy"] = item;
    item.number++;
    println(cast<Item>(d["handle"]).number + " " + cast<Item>(d["copy"]).number); // expect: 5 4

    // An entry that has been used as a value is the same entry.
    d["b"] = d["a"] = 6;
    d["a"] = 7;
    println(int(d["a"]) + " " + int(d["b"])); // expect: 7 6

    // The old value's destructor sees the new one, and may end the dictionary.
    @shelf = dictionary();
    Thief@ thief = Thief();
    @shelf["a"] = @thief;
    @shelf["b"] = @Bystander();
    @thief = null;
    shelf["a"] = 8; // expect: finds 8
    // expect: ends last
    shelf["a"] = 9; // exception: Null pointer access
}
