// Villagers share one behaviour tree; each has a blackboard holding numbers and handles.
int size = 9000;
int population = 120;
int64 seed = 48271;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

enum Status { Success, Failure, Running }

class Place {
    int x, y, visits = 0;
    Place(int x, int y) { this.x = x; this.y = y; }
}

class Villager {
    int x, y;
    dictionary board;

    int getNumber(const string &in key) const {
        int value = 0;
        return board.get(key, value) ? value : 0;
    }

    void addNumber(const string &in key, int amount) {
        int value = getNumber(key) + amount;
        board[key] = value < 0 ? 0 : value;
    }
}

abstract class Node {
    Status tick(Villager@ who) { return Failure; }
}

abstract class Composite : Node {
    protected array<Node@> children;

    Composite@ add(Node@ child) {
        children.insertLast(child);
        return this;
    }
}

class Sequence : Composite {
    Status tick(Villager@ who) override {
        for (uint i = 0; i < children.length(); i++) {
            Status status = children[i].tick(who);
            if (status != Success) return status;
        }
        return Success;
    }
}

class Selector : Composite {
    Status tick(Villager@ who) override {
        for (uint i = 0; i < children.length(); i++) {
            Status status = children[i].tick(who);
            if (status != Failure) return status;
        }
        return Failure;
    }
}

class Inverter : Node {
    private Node@ child;
    Inverter(Node@ node) { @child = node; }

    Status tick(Villager@ who) override {
        Status status = child.tick(who);
        if (status == Running) return Running;
        return status == Success ? Failure : Success;
    }
}

class AtLeast : Node {
    private string key;
    private int limit;
    AtLeast(const string &in key, int limit) { this.key = key; this.limit = limit; }

    Status tick(Villager@ who) override {
        return who.getNumber(key) >= limit ? Success : Failure;
    }
}

class MoveTo : Node {
    private string key;
    MoveTo(const string &in key) { this.key = key; }

    Status tick(Villager@ who) override {
        Place@ place = cast<Place>(who.board[key]);
        if (place is null) return Failure;
        if (who.x != place.x) who.x += who.x < place.x ? 1 : -1;
        else if (who.y != place.y) who.y += who.y < place.y ? 1 : -1;
        else {
            place.visits++;
            return Success;
        }
        return Running;
    }
}

funcdef bool Task(Villager@ who);

class Action : Node {
    private Task@ task;
    Action(Task@ task) { @this.task = task; }
    Status tick(Villager@ who) override { return task(who) ? Success : Failure; }
}

array<Place@> places;

Place@ anyPlace() { return places[random(places.length())]; }

bool hide(Villager@ who) {
    who.addNumber("fear", -40);
    return true;
}

bool eat(Villager@ who) {
    if (who.getNumber("gold") < 3) return false;
    who.addNumber("gold", -3);
    who.board["hunger"] = 0;
    return true;
}

bool sleep(Villager@ who) {
    who.addNumber("energy", 150);
    return true;
}

bool sell(Villager@ who) {
    who.addNumber("gold", who.getNumber("wood"));
    who.board["wood"] = 0;
    @who.board["forest"] = anyPlace();
    return true;
}

bool chop(Villager@ who) {
    if (random(3) == 0) who.addNumber("wood", 1);
    who.addNumber("energy", -2);
    return true;
}

Node@ buildTree() {
    Selector root;
    root.add(Sequence().add(AtLeast("fear", 50)).add(MoveTo("home")).add(Action(hide)));
    root.add(Sequence().add(AtLeast("hunger", 160)).add(AtLeast("gold", 3)).add(MoveTo("tavern")).add(Action(eat)));
    root.add(Sequence().add(Inverter(AtLeast("energy", 10))).add(MoveTo("home")).add(Action(sleep)));
    root.add(Sequence().add(AtLeast("wood", 8)).add(MoveTo("market")).add(Action(sell)));
    root.add(Sequence().add(MoveTo("forest")).add(Action(chop)));
    return root;
}

void main() {
    for (int i = 0; i < 24; i++) {
        int x = random(20);
        int y = random(20);
        places.insertLast(Place(x, y));
    }
    array<string> haunts = {"home", "tavern", "market", "forest"};
    array<Villager@> villagers;
    for (int i = 0; i < population; i++) {
        Villager who;
        who.x = random(20);
        who.y = random(20);
        who.board["energy"] = 100;
        foreach (string haunt : haunts) @who.board[haunt] = anyPlace();
        villagers.insertLast(who);
    }
    Node@ tree = buildTree();
    int running = 0;
    for (int frame = 0; frame < size; frame++) {
        foreach (Villager@ who : villagers) {
            who.addNumber("hunger", 1);
            if (random(200) == 0) who.addNumber("fear", 30);
            if (tree.tick(who) == Running) running++;
        }
    }
    int gold = 0, visits = 0;
    foreach (Villager@ who : villagers) gold += who.getNumber("gold");
    foreach (Place@ place : places) visits += place.visits;
    println(running + " " + gold + " " + visits + " " + seed);
}
