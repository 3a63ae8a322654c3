// An any gives its value back to a variable of that type, and converts only between integers and reals.
class Door { int id = 1; }

void main() {
    any box(2.5);
    int64 whole; string text; bool flag;
    println(box.retrieve(whole) + " " + box.retrieve(text) + " " + box.retrieve(flag)); // expect: true false false
    println("" + whole); // expect: 2
    Door door;
    box.store(door);
    any other = box;
    door.id = 2;
    Door@ found;
    println("" + other.retrieve(@found)); // expect: true
    println(found.id + " " + (found is door)); // expect: 1 false
    box.store(@door);
    box.retrieve(@found);
    dictionary@ wrong;
    println((found is door) + " " + box.retrieve(@wrong)); // expect: true false
}
