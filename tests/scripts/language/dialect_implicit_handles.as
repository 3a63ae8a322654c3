// args: --option implicit_handles=true
// A class declared with `@` is always a handle.
class@ Node { int value = 0; Node next; }

void main() {
    Node first;
    println("" + (first is null)); // expect: true
    first = Node();
    array<Node> all = {first, null};
    first.next = all[0];
    first.next.value = 4;
    println(first.value + " " + (all[1] is null)); // expect: 4 true
}
