// Assigning a handle or a plain value does not build the field, so one branch may do it.
class Node {
    Node@ next;
    Vector3 at;
    Node(int more) {
        if (more > 0) {
            @next = Node(more - 1);
            at = Vector3(more, 0, 0);
        }
    }
}

void main() {
    println(Node(2).next.at.x + " " + (Node(0).next is null)); // expect: 1 true
}
