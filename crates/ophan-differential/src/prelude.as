// What every generated program starts with: things whose life and death can be seen.
int born = 0;

interface Shape { int area(int scale); }

class Node : Shape {
    int id = ++born;
    int n;
    uint8 small;
    double real;
    string text;
    Vector3 at;
    Node@ next;
    array<int> numbers = {1, 2, 3};

    Node() {}
    Node(int start) { n = start; }
    ~Node() { print("~" + id + " "); if (id % 7 == 0) @shared = null; if (id % 11 == 0) ints.resize(id % 5); }

    int area(int scale) { return n * scale; }
    int &counter() { return n; }
    int &opIndex(uint index) { return numbers[index]; }
    Node@ follow() { return next; }
    int size { get const { return text.length(); } set { text.resize(uint(value) % 9); } }
}

class Leaf : Node {
    Leaf(int start) { super(100 / (start % 9)); }
    ~Leaf() { print("leaf "); }
    int area(int scale) override { @next = null; return Node::area(scale) + 1; }
}

funcdef int Rule(int);

int gi = 3;
int64 gl = 5;
string gs = "global";
Vector3 gv(1, 2, 3);
Node@ shared = Node(4);
array<int> ints = {5, 6, 7, 8};
array<string> words = {"a", "a longer word than that"};
array<Node@> nodes = {Node(1), null, Leaf(2)};
Rule@ rule = twice;

int twice(int x) { return 2 * x; }
int deep(int n) { return n <= 0 ? gi : deep(n - 1) + 1; }
Node@ pick(Node@ a, Node@ b) { if (a is null) @a = b; return a; }
int forget() { @shared = null; words.resize(1); gs = "reset"; return gi++; }
bool divide(int x, int &out half, string &out name, Node@ &out made) {
    name = "n" + x;
    @made = Node(x);
    half = 100 / (x % 5);
    return x > 0;
}
int &choose(bool first) { return first ? gi : ints[1]; }
void show(double x) { print(x != x ? "nan " : fpToIEEE(x) + " "); }
