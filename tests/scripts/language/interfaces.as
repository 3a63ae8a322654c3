// An interface may extend others, and an inherited method may implement it.
interface Sized { int size { get const; } }
interface Shelf : Sized { void add(); }
abstract class Counter { int n = 0; void add() { n++; } }
final class Crate : Counter, Shelf { int size { get const { return n; } } }

void main() {
    Shelf@ shelf = Crate();
    shelf.add();
    Sized@ sized = shelf;
    println("" + sized.size); // expect: 1
}
