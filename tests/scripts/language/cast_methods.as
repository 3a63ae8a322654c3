// `opCast` and `opImplCast` give a handle of another type, and a null handle stays null.
class Engine { int power = 90; }
class Wheel { int size = 17; }
class Car {
    Engine engine;
    Wheel wheel;
    Engine@ opImplCast() { return engine; }
    Wheel@ opCast() { return wheel; }
}

void main() {
    Car@ car = Car();
    Engine@ engine = car;
    println(engine.power + " " + cast<Wheel>(car).size); // expect: 90 17
    @car = null;
    println("" + (cast<Wheel>(car) is null)); // expect: true
}
