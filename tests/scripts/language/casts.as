// A cast gives null unless the object is of that type.
interface Named { string name(); }
class Base {}
class Door : Base, Named { string name() { return "door"; } }

void main() {
    Base@ door = Door(), plain = Base();
    println(cast<Named>(door).name()); // expect: door
    println("" + (cast<Door>(plain) is null)); // expect: true
}
