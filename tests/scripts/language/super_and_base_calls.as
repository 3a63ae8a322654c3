// `super` picks the base's constructor, and `Base::name` its method.
class Shape {
    string label;
    Shape(const string &in label) { this.label = label; }
    string describe() { return label; }
}
class Square : Shape {
    Square() { super("square"); }
    string describe() override { return "a " + Shape::describe(); }
}

void main() {
    Shape@ shape = Square();
    println(shape.describe()); // expect: a square
}
