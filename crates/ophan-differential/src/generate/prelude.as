// What every generated program starts with: things whose life and death can be seen.
int born = 0;

enum Mood { Calm, Wary = 2, Angry }
funcdef int Rule(int);
interface Shape { int area(int scale); }

class Pair {
    int first = 1;
    string second;

    Pair() {}
    Pair(int a, const string &in b) { first = a; second = b; }
    Pair opAdd(const Pair &in other) const { return Pair(first + other.first, other.second); }
    bool opEquals(const Pair &in other) const { return first == other.first; }
}

class Node : Shape {
    int id = ++born;
    int n = 0;
    uint8 small = 250;
    double real = 0.25;
    string text = "node";
    Vector3 at;
    Mood mood = Wary;
    Pair pair;
    Node@ next;
    Rule@ habit = twice;
    int[] numbers = {1, 2, 3};

    Node() {}
    Node(int start) { n = start; }
    ~Node() {
        if (PORTABLE) return;
        print("~" + id + " ");
        if (id % 7 == 0) @shared = null;
        if (id % 11 == 0) ints.resize(id % 5);
    }

    int area(int scale) { return n * scale; }
    int &counter() { return n; }
    int &opIndex(uint index) { return numbers[index]; }
    Node@ follow() { return next is null ? this : next; }
    int size { get const { return text.length(); } set { text.resize(uint(value) % 9); } }
}

class Leaf : Node {
    Leaf(int start) { super(100 / (start % 29 + 1)); }
    ~Leaf() { if (!PORTABLE) print("leaf "); }
    int area(int scale) override { @next = null; return Node::area(scale) + 1; }
}

final class Square : Shape {
    int side = 3;

    ~Square() { if (!PORTABLE) print("square "); }
    int area(int scale) { return side++ * scale; }
}

int gi = 3;
int gj = -8;
int64 gl = 5;
double gd = 1.5;
string gs = "global";
Vector3 gv(1, 2, 3);
Mood gm = Angry;
Pair gp(2, "two");
Node@ shared = Node(4);
Shape@ shape = Square();
Rule@ rule = twice;
int[] ints = {5, 6, 7, 8};
int[]@ alias = ints;
uint8[] bytes = {0, 128, 255, 9, 1};
double[] reals = {0.5, -2, 1e9};
string[] words = {"a", "a longer word than that", ""};
Vector3[] points = {Vector3(0, 1, 0), Vector3(2, 2, -1), Vector3(0, 0, 0)};
Node@[] nodes = {Node(1), Node(3), Leaf(2)};
dictionary table = {{"a", 1}, {"b", "text"}, {"c", @shared}};
grid<int> cells = {{1, 2, 3}, {4, 5, 6}};
any box;
ref anything;
weakref<Node> weak(shared);

int twice(int x) { return 2 * x; }
int deep(int n) { return n <= 0 ? gi : deep(n - 1) + 1; }
Node@ pick(Node@ a, Node@ b) { if (a is null) @a = b; return a; }
Shape@ widen(Shape@ s) { return s; }
Rule@ handle(Rule@ it) { return it; }
dictionary@ handle(dictionary@ it) { return it; }
int[]@ handle(int[]@ it) { return it; }
uint8[]@ handle(uint8[]@ it) { return it; }
double[]@ handle(double[]@ it) { return it; }
string[]@ handle(string[]@ it) { return it; }
Vector3[]@ handle(Vector3[]@ it) { return it; }
Node@[]@ handle(Node@[]@ it) { return it; }
int forget() { @shared = null; words.resize(1); gs = "reset"; return gi++; }
int shrink(int[]@ list) { if (list.length() > 1) list.removeLast(); return list.length(); }
int grow(int[]@ list) { if (list.length() < 40) list.insertAt(0, gi); return 1; }
int sum(const int[] &in list) { int all = 0; for (uint i = 0; i < list.length(); i++) all += list[i]; return all; }
bool divide(int x, int &out half, string &out name, Node@ &out made) {
    name = "n" + x;
    @made = Node(x);
    half = 100 / (x % 5);
    return x > 0;
}
int &choose(bool first) { if (first) return gi; return gj; }
string key(int n) { return string("abcde").substr(uint(n) % 5, 1); }
// A number that compares and converts alike everywhere.
double tame(double x) { return x == x && x > -1e9 && x < 1e9 ? x : 7.5; }
void show(double x) { print(x != x ? "nan " : fpToIEEE(x) + " "); }
void caught() { print(PORTABLE ? "caught " : getExceptionInfo() + " "); }

// Shows the state, and mends what would make most statements raise.
void settle() {
    print("[" + gi + " " + gj + " " + gl + " " + gs.length() + " " + int(gm) + " " + gp.first + " " + sum(ints) + " " + table.getSize());
    foreach (uint8 b : bytes) print(" " + b);
    foreach (string word : words) print(" " + word.substr(0, 9));
    foreach (Node@ node : nodes) print(node is null ? " -" : " " + node.n + node.text.substr(0, 9));
    foreach (double real : reals) show(real);
    foreach (Vector3 point : points) show(point.y);
    show(gd + gv.x);
    println("]");
    if (shared is null) @shared = Node();
    if (ints.length() < 4) ints.resize(4);
    if (words.length() < 3) words.resize(3);
}
