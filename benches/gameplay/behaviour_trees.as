// Guards that share one behaviour tree: composites, decorators, conditions as funcdefs, and a blackboard.
int size = 3000;
int population = 300;
int64 seed = 20011;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

enum Status { Success, Failure, Running }

class Guard {
    int x, y, health = 100, ammo = 6, score;
    Guard@ target;
    array<int> readyAt(2);
    dictionary memory;

    int distanceTo(const Guard@ other) const { return int(abs(x - other.x) + abs(y - other.y)); }

    bool stepTo(int goalX, int goalY) {
        if (x != goalX) x += x < goalX ? 1 : -1;
        else if (y != goalY) y += y < goalY ? 1 : -1;
        return x == goalX && y == goalY;
    }
}

array<Guard@> guards;
int now = 0;

interface Node {
    Status tick(Guard@ guard);
}

abstract class Composite : Node {
    protected array<Node@> children;

    Composite@ add(Node@ child) {
        children.insertLast(child);
        return this;
    }

    Status tick(Guard@ guard) { return Failure; }
}

class Sequence : Composite {
    Status tick(Guard@ guard) override {
        for (uint i = 0; i < children.length(); i++) {
            Status status = children[i].tick(guard);
            if (status != Success) return status;
        }
        return Success;
    }
}

class Selector : Composite {
    Status tick(Guard@ guard) override {
        foreach (Node@ child : children) {
            Status status = child.tick(guard);
            if (status != Failure) return status;
        }
        return Failure;
    }
}

class Cooldown : Node {
    private Node@ child;
    private int timer, ticks;

    Cooldown(int timer, int ticks, Node@ child) {
        this.timer = timer;
        this.ticks = ticks;
        @this.child = child;
    }

    Status tick(Guard@ guard) {
        if (now < guard.readyAt[timer]) return Failure;
        guard.readyAt[timer] = now + ticks;
        return child.tick(guard);
    }
}

funcdef bool Test(Guard@ guard);
funcdef Status Task(Guard@ guard);

class Condition : Node {
    private Test@ test;
    Condition(Test@ test) { @this.test = test; }
    Status tick(Guard@ guard) { return test(guard) ? Success : Failure; }
}

class Action : Node {
    private Task@ task;
    Action(Task@ task) { @this.task = task; }
    Status tick(Guard@ guard) { return task(guard); }
}

Status rest(Guard@ guard) {
    @guard.target = null;
    guard.health += 9;
    return Success;
}

Status shoot(Guard@ guard) {
    if (guard.ammo == 0) {
        guard.ammo = 6;
        return Running;
    }
    guard.ammo--;
    guard.target.health -= 5 + random(20);
    guard.score++;
    guard.memory["shots"] = int(guard.memory["shots"]) + 1;
    if (guard.target.health < 30) @guard.target = null;
    return Success;
}

Status chase(Guard@ guard) {
    if (guard.distanceTo(guard.target) > 20) {
        @guard.target = null;
        return Failure;
    }
    return guard.stepTo(guard.target.x, guard.target.y) ? Success : Running;
}

Status look(Guard@ guard) {
    Guard@ other = guards[random(guards.length())];
    if (other is guard || guard.distanceTo(other) > 12) return Failure;
    @guard.target = other;
    return Success;
}

Status patrol(Guard@ guard) {
    if (!guard.memory.exists("goalX")) {
        guard.memory.set("goalX", random(64));
        guard.memory.set("goalY", random(64));
    }
    int goalX, goalY;
    guard.memory.get("goalX", goalX);
    guard.memory.get("goalY", goalY);
    if (!guard.stepTo(goalX, goalY)) return Running;
    guard.memory.delete("goalX");
    return Success;
}

Node@ buildTree() {
    Node@ recover = Sequence().add(Condition(function(guard) { return guard.health < 30; })).add(Action(rest));
    Node@ attack = Sequence()
        .add(Condition(function(guard) { return guard.distanceTo(guard.target) <= 4; }))
        .add(Cooldown(0, 2, Action(shoot)));
    Node@ fight = Sequence()
        .add(Condition(function(guard) { return guard.target !is null; }))
        .add(Selector().add(attack).add(Action(chase)));
    return Selector().add(recover).add(fight).add(Cooldown(1, 3, Action(look))).add(Action(patrol));
}

void main() {
    for (int i = 0; i < population; i++) {
        Guard guard;
        guard.x = random(64);
        guard.y = random(64);
        guard.memory["shots"] = 0;
        guards.insertLast(guard);
    }
    Node@ tree = buildTree();
    int running = 0;
    for (now = 0; now < size; now++) {
        for (uint i = 0; i < guards.length(); i++) {
            if (tree.tick(guards[i]) == Running) running++;
        }
    }
    int total = 0;
    foreach (Guard@ guard : guards) total += guard.score + guard.x + int(guard.memory["shots"]);
    println(running + " " + total);
}
