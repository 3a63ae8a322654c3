// The branch that is cheaper to convert takes the type of the other.
class Animal { string name() const { return "animal"; } }
class Cat : Animal { string name() const { return "cat"; } }

void main() {
    bool yes = true;
    println("" + (yes ? 1 : 2.5) / 2); // expect: 0.5
    Animal@ animal = Animal();
    Cat@ cat = Cat();
    println((yes ? cat : animal).name()); // expect: cat
    println("" + ((yes ? null : cat) is null)); // expect: true
    array<int> some = {1};
    println("" + (yes ? {1, 2, 3} : some).length()); // expect: 3
}
