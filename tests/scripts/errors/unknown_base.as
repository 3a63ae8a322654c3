// What a class seems to lack may belong to a base that was not found.
class Base {}
class Door : Fixtrue { // error: no type named `Fixtrue`
    Door() { super(1); }
    void use() override { label = name(); }
}

void main() {
    Door door;
    door.position = door[0];
    Base@ base = door;
}
