// args: --option unsafe_references=true
// A handle that has to be converted for `&inout` is passed as a copy, so no variable gets an object of the wrong class.
class Animal {}
class Cat : Animal { int lives = 9; }
Cat@ pet = Cat();
Cat stray;
void replace(Animal@ &animal) { @animal = Animal(); }
void clear(Cat@ &cat) { @cat = null; }

void main() {
    replace(pet);
    clear(@stray);
    println(pet.lives + " " + stray.lives); // expect: 9 9
}
