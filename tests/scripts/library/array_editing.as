// Elements are inserted and removed anywhere, and an index past the end raises an exception.
#include "_show.as"

void main() {
    array<int> a = {1, 2, 3};
    a.insertAt(0, 9);
    a.insertLast(a[0]);
    a.insertAt(2, a);
    println(show(a)); // expect: [9 1 9 1 2 3 9 2 3 9]
    a.removeAt(0);
    a.removeLast();
    a.removeRange(6, 99);
    a.reverse();
    a.resize(7);
    println(show(a) + show(array<int>(2)) + show(array<int>(2, 5))); // expect: [9 3 2 1 9 1 0][0 0][5 5]
    println(a.find(2) + " " + a.find(3, 1) + " " + a.find(77) + " " + (a == a) + " " + (a == array<int>(7))); // expect: 2 3 -1 true false
    try { a.insertAt(8, 0); } catch { println(getExceptionInfo()); } // expect: Index out of bounds
    try { a.removeRange(8, 1); } catch { println(getExceptionInfo()); } // expect: Index out of bounds
    try { array<int>().removeLast(); } catch { println(getExceptionInfo()); } // expect: Index out of bounds
    try { a.resize(0xFFFFFFF0); } catch { println(getExceptionInfo()); } // expect: Too large array size
}
