// `ref` holds a handle of any type.
class Door {}
class Wall {}

void main() {
    Door door;
    ref@ anything = door;
    println((anything is door) + " " + (cast<Door>(anything) is door) + " " + (cast<Wall>(anything) is null)); // expect: true true true
    @anything = null;
    println("" + (anything is null)); // expect: true
}
