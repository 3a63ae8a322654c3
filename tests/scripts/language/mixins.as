// A mixin's members are copied into the class, unless it has its own, and override inherited methods.
interface Greeter { string greet(); }
mixin class Polite : Greeter {
    string greet() { return "hello " + name() + visits++; }
    string name() { return "stranger"; }
    int visits = 1;
}
class Base { string greet() { return "hm"; } }
class Host : Base, Polite { string name() { return "friend"; } }

void main() {
    Greeter@ greeter = Host();
    println(greeter.greet()); // expect: hello friend1
}
