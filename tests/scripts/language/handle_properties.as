// With `@` a property's handle is set; without, its object is assigned.
class Item { int id = 0; }
class Hand {
    private Item@ held;
    Item@ item { get { return held; } set { @held = value; } }
}

void main() {
    Hand hand;
    Item first, second;
    second.id = 2;
    @hand.item = first;
    hand.item = second;
    println(first.id + " " + (hand.item is first)); // expect: 2 true
}
