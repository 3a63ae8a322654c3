// `foreach` goes through anything with the `opFor` methods.
class Countdown {
    int opForBegin() const { return 3; }
    bool opForEnd(int at) const { return at == 0; }
    int opForNext(int at) const { return at - 1; }
    string opForValue(int at) const { return at + "!"; }
}

void main() {
    foreach (auto word : Countdown()) print(word);
    array<string> names = {"a", "b", "c"};
    foreach (string name, uint index : names) {
        if (index == 1) continue;
        print(name + index);
    }
    println(""); // expect: 3!2!1!a0c2
}
