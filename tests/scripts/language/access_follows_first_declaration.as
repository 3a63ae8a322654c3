// The base's declaration of a method decides who may call its overrides.
class Base { void speak() {} }
class Shy : Base { private void speak() { println("hello"); } }

void main() {
    Shy().speak(); // expect: hello
}
