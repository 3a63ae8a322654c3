// `insertLast`, `removeLast` and `foreach` are instructions, with the results of the library's own code.
class Noisy {
    string name;
    Noisy(const string &in name) { this.name = name; }
    ~Noisy() { println(name + " leaves " + held.length()); }
}

array<Noisy@> held;

int fill(array<int>@ numbers) {
    for (int i = 0; i < 100; i++) numbers.insertLast(i);
    return 5;
}

void main() {
    held.insertLast(Noisy("first"));
    held.insertLast(null);
    held.insertLast(Noisy("last"));
    held.removeLast(); // expect: last leaves 2
    held.removeLast();
    held.removeLast(); // expect: first leaves 0
    try { held.removeLast(); } catch { println(getExceptionInfo()); } // expect: Index out of bounds

    array<Vector3> points = {Vector3(1, 2, 3)};
    for (int i = 0; i < 20; i++) points.insertLast(points[i] + points[0]);
    println("" + points[20].z); // expect: 63
    points.removeLast();
    points.resize(21);
    println("" + points[20].z); // expect: 0

    array<string> words = {"a" + 1};
    for (int i = 0; i < 20; i++) words.insertLast(words[i]);
    words[20] += "!";
    println(words[19] + words[20]); // expect: a1a1!

    array<int8> bytes;
    bytes.insertLast(-3);
    bytes.insertLast(4);
    println(bytes[0] + " " + bytes.find(-3) + " " + bytes.find(1, -3) + " " + bytes.isEmpty()); // expect: -3 0 -1 false

    array<int> numbers = {1};
    numbers.insertLast(fill(numbers));
    println(numbers.length() + " " + numbers[101]); // expect: 102 5
    int sum = 0;
    foreach (int number, uint index : numbers) {
        numbers.removeLast();
        sum += index;
    }
    println(sum + " " + numbers.length()); // expect: 1275 51

    array<int>@ none;
    try { none.insertLast(1); } catch { println(getExceptionInfo()); } // expect: Null pointer access
    foreach (int number : none) println("never"); // exception: Null pointer access
}
