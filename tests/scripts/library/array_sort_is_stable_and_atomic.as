// Equal elements keep their order, and a comparison that raises leaves the array as it was.
#include "_show.as"

void main() {
    array<int> a = {31, 12, 33, 14, 25, 36, 17, 28, 39, 10, 21};
    a.sort(function(x, y) { return x / 10 < y / 10; });
    println(show(a)); // expect: [12 14 17 10 25 28 21 31 33 36 39]
    try {
        a.sort(function(x, y) { if (x == 39) throw("no order"); return x > y; });
    } catch {
        println(getExceptionInfo() + show(a)); // expect: no order[12 14 17 10 25 28 21 31 33 36 39]
    }
}
