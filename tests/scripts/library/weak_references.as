// A weak reference finds its object only while something else holds it.
class Door { int id = 5; }

void main() {
    Door@ door = Door();
    weakref<Door> weak(door);
    const_weakref<Door> fixed;
    @fixed = weak;
    println(weak.get().id + " " + fixed.get().id + " " + (weak is door)); // expect: 5 5 true
    @door = null;
    Door@ found = weak;
    println((found is null) + " " + (fixed.get() is null)); // expect: true true
}
