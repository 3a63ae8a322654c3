// A name is looked for outwards, and `using namespace` adds to what a block or namespace sees.
int depth = 0;
namespace Outer {
    int depth = 1;
    namespace Inner {
        int depth = 2;
        string all() { return "" + depth + Outer::depth + ::depth; }
    }
    string beside() { return Inner::all(); }
}
namespace Tools { class Saw { string cut() { return "cut"; } } }

void main() {
    println(Outer::beside()); // expect: 210
    using namespace Tools;
    Saw saw;
    println(saw.cut()); // expect: cut
}
