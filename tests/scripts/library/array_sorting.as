// Arrays sort by value, by opCmp or by a function.
#include "_show.as"

class Card {
    int rank;
    Card(int rank) { this.rank = rank; }
    int opCmp(const Card &in other) const { return rank - other.rank; }
}
class Rock {}

void main() {
    array<int> a = {5, -1, 9, 3, 3, 12, 0, -7, 8, 2, 6};
    a.sortAsc(1, 4);
    println(show(a)); // expect: [5 -1 3 3 9 12 0 -7 8 2 6]
    a.sortDesc();
    println(show(a)); // expect: [12 9 8 6 5 3 3 2 0 -1 -7]
    a.sort(function(x, y) { return x * x < y * y; });
    println(show(a)); // expect: [0 -1 2 3 3 5 6 -7 8 9 12]
    array<string> names = {"pear", "Apple", "fig"};
    names.sortAsc();
    array<float> reals = {0.5f, -2, 1e9f};
    reals.sortDesc();
    println(join(names, " ") + " " + reals[0] + " " + reals[2]); // expect: Apple fig pear 1e+09 -2
    array<Card@> cards = {Card(3), null, Card(1)};
    cards.sortAsc();
    println((cards[0] is null) + " " + cards[1].rank + " " + cards[2].rank); // expect: true 1 3
    try { a.sortAsc(10, 2); } catch { println(getExceptionInfo()); } // expect: Index out of bounds
    try { array<Rock>(2).sortAsc(); } catch { println(getExceptionInfo()); } // expect: Type 'Rock' does not have a matching opCmp method
    try { array<Rock>(2).find(Rock()); } catch { println(getExceptionInfo()); } // expect: Type 'Rock' does not have a matching opEquals or opCmp method
}
