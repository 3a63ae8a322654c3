// However far down a list a destructor runs, its own locals die on time.
int alive = 0, late = 0;

class Spark {
    Spark() { alive++; }
    ~Spark() { alive--; }
}

final class Link {
    Link@ next;
    ~Link() {
        { Spark spark; }
        late += alive;
    }
}

void main() {
    Link@ head;
    for (int i = 0; i < 100; i++) {
        Link link;
        @link.next = head;
        @head = link;
    }
    @head = null;
    println("" + late); // expect: 0
}
