// args: --option bound_method_delegates=true
// A method with its object converts to a funcdef.
funcdef void Action();
void run(Action@ action) { action(); }
class Bell {
    void ring() { println("ring"); }
    void start() { run(this.ring); run(ring); }
}

void main() {
    Bell bell;
    bell.start();
    // expect: ring
    // expect: ring
    Action@ later = bell.ring;
    later(); // expect: ring
}
