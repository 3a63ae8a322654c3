// A cycle through any container is collected.
int alive = 0;
class Node {
    dictionary table;
    any box;
    ref link;
    grid<Node@> cells(1, 1);
    Node() { alive++; }
    ~Node() { alive--; }
}

void main() {
    for (int i = 0; i < 20000; i++) {
        Node node;
        if (i % 5 == 0) node.table.set("self", @node);
        if (i % 5 == 1) @node.table["self"] = node;
        if (i % 5 == 2) node.box.store(@node);
        if (i % 5 == 3) @node.link = node;
        if (i % 5 == 4) @node.cells[0, 0] = node;
    }
    println("" + (alive < 4000)); // expect: true
}
