// State machines that talk through a queue of events, with timed effects and listeners that are delegates.
int size = 9000;
int population = 200;
int64 seed = 20011;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

class Event {
    string name;
    Monster@ target;

    Event(const string &in name, Monster@ target) {
        this.name = name;
        @this.target = target;
    }
}

class Damage : Event {
    int amount;
    bool isPoison;

    Damage(Monster@ target, int amount, bool isPoison) {
        super("damage", target);
        this.amount = amount;
        this.isPoison = isPoison;
    }
}

funcdef void Listener(Event@ event);

class Bus {
    private dictionary listeners;
    private array<Event@> queue;

    void subscribe(const string &in name, Listener@ listener) {
        if (!listeners.exists(name)) @listeners[name] = array<Listener@>();
        cast<array<Listener@>>(listeners[name]).insertLast(listener);
    }

    void post(Event@ event) { queue.insertLast(event); }

    void flush() {
        for (uint i = 0; i < queue.length(); i++) {
            Event@ event = queue[i];
            if (event.target !is null) event.target.handle(event);
            array<Listener@>@ list;
            if (!listeners.get(event.name, @list)) continue;
            for (uint j = 0; j < list.length(); j++) list[j](event);
        }
        queue.resize(0);
    }
}

Bus bus;
array<Monster@> monsters;

enum State { Idle, Alert, Attacking, Stunned, Dead }

class Effect {
    int damage, ticksLeft;
}

class Monster {
    State state = Idle;
    double timer = 0;
    int health = 100;
    array<Effect@> effects;

    void enter(State next, double seconds) {
        state = next;
        timer = seconds;
    }

    void update(double dt) {
        timer -= dt;
        switch (state) {
        case Idle:
            if (random(12) == 0) bus.post(Event("noise", monsters[random(population)]));
            break;
        case Alert:
            if (timer <= 0) enter(Attacking, 2);
            break;
        case Attacking:
            if (timer <= 0) {
                enter(Idle, 0);
            } else if (random(3) == 0) {
                Monster@ victim = monsters[random(population)];
                int amount = 4 + random(20);
                bus.post(Damage(victim, amount, amount % 5 == 0));
            }
            break;
        case Stunned:
            if (timer <= 0) enter(Alert, 0.25);
            break;
        case Dead:
            if (timer > 0) return;
            health = 100;
            enter(Idle, 0);
            bus.post(Event("spawned", null));
        }
        for (int i = int(effects.length()) - 1; i >= 0; i--) {
            bus.post(Damage(this, effects[i].damage, false));
            if (--effects[i].ticksLeft == 0) effects.removeAt(i);
        }
    }

    void handle(Event@ event) {
        if (state == Dead) return;
        if (event.name == "noise") {
            if (state == Idle) enter(Alert, 0.5);
            return;
        }
        Damage@ damage = cast<Damage>(event);
        if (damage is null) return;
        health -= damage.amount;
        if (health <= 0) {
            effects.resize(0);
            enter(Dead, 1);
            bus.post(Event("died", null));
        } else if (damage.isPoison) {
            Effect poison;
            poison.damage = 2;
            poison.ticksLeft = 4;
            effects.insertLast(poison);
        } else if (damage.amount > 20) {
            enter(Stunned, 0.5);
        }
    }
}

class Statistics {
    int damage, deaths, alive;

    void onDamage(Event@ event) { damage += cast<Damage>(event).amount; }
    void onDied(Event@ event) { deaths++; }
    void onPopulation(Event@ event) { alive += event.name == "spawned" ? 1 : -1; }
}

void main() {
    for (int i = 0; i < population; i++) monsters.insertLast(Monster());
    Statistics statistics;
    statistics.alive = population;
    bus.subscribe("damage", Listener(statistics.onDamage));
    bus.subscribe("died", Listener(statistics.onDied));
    bus.subscribe("died", Listener(statistics.onPopulation));
    bus.subscribe("spawned", Listener(statistics.onPopulation));
    for (int frame = 0; frame < size; frame++) {
        foreach (Monster@ monster : monsters) monster.update(0.125);
        bus.flush();
    }
    println(statistics.damage + " " + statistics.deaths + " " + statistics.alive);
}
