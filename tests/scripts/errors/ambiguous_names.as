enum Side { None }
enum Mode { None }
namespace A { class Door {} }
namespace B { class Door {} }
using namespace A;
using namespace B;

void main() {
    int n = None; // error: a value of several enums
    Door door; // error: ambiguous
}
