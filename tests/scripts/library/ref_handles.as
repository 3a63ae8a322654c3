// A ref points to any object, and a cast finds out to which.
class Door {}
class Gate { Door door; Door@ opCast() { return door; } }

void main() {
    Door door;
    Gate gate;
    ref a, b;
    println((a is null) + " " + (a is b)); // expect: true true
    @a = door;
    @b = a;
    println((a is door) + " " + (a is b) + " " + (cast<Door>(b) is door) + " " + (cast<Gate>(b) is null)); // expect: true true true true
    @b = gate;
    array<ref> all;
    all.insertLast(a);
    all.insertLast(b);
    println((cast<Door>(all[1]) is gate.door) + " " + (all[0] is a)); // expect: true true
}
