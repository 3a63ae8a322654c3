// Guards run hierarchical state machines: events bubble up to parents, and transitions exit and enter
// along the path through the common ancestor. Times are multiples of 1/64, so f32 and f64 agree.
int size = 8000;
int population = 200;
int64 seed = 48271;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

enum Event { Noise, Spotted, Lost, Hit, Timeout }
enum StateId { Alive, Calm, Idle, Patrol, Search, Combat, Chase, Attack, Stunned, Dead }

class Timer {
    private float remaining = 0;

    bool active { get const { return remaining > 0; } }
    void start(float seconds) { remaining = seconds; }
    void stop() { remaining = 0; }

    bool tick(float dt) {
        if (!active) return false;
        remaining -= dt;
        return remaining <= 0;
    }
}

abstract class State {
    Guard@ guard;
    State@ parent;

    void enter() {}
    void exit() {}
    void update(float dt) {}
    bool handle(Event event) { return false; }

    bool contains(State@ other) {
        for (State@ s = other; s !is null; @s = s.parent) {
            if (s is this) return true;
        }
        return false;
    }

    protected bool go(StateId id) {
        guard.change(id);
        return true;
    }
}

class AliveState : State {
    void enter() override { guard.health = 100; }

    bool handle(Event event) override {
        if (event != Hit) return false;
        guard.health -= 10 + random(25);
        return go(guard.health <= 0 ? Dead : Stunned);
    }
}

class CalmState : State {
    void update(float dt) override {
        if (guard.stamina < 10) guard.stamina += dt;
    }

    bool handle(Event event) override {
        switch (event) {
            case Noise: return go(Search);
            case Spotted: return go(Chase);
        }
        return false;
    }
}

class IdleState : State {
    void enter() override { guard.timer.start(0.5f + random(4) * 0.25f); }
    bool handle(Event event) override { return event == Timeout && go(Patrol); }
}

class PatrolState : State {
    void enter() override { guard.timer.start(2); }
    void update(float dt) override { guard.walked += 1.5f * dt; }
    bool handle(Event event) override { return event == Timeout && go(Idle); }
}

class SearchState : State {
    void enter() override { guard.timer.start(1.25f); }
    void update(float dt) override { guard.walked += dt; }
    bool handle(Event event) override { return event == Timeout && go(Patrol); }
}

class CombatState : State {
    void enter() override { guard.range = 2 + random(6); }
    void exit() override { guard.cooldown.stop(); }
    void update(float dt) override { guard.cooldown.tick(dt); }
    bool handle(Event event) override { return event == Lost && go(Search); }
}

class ChaseState : State {
    void update(float dt) override {
        float speed = guard.stamina > 0 ? 5.0f : 2.5f;
        if (guard.stamina > 0) guard.stamina -= 2 * dt;
        guard.range -= speed * dt;
        guard.walked += speed * dt;
        if (guard.range <= 1) go(Attack);
    }
}

class AttackState : State {
    void update(float dt) override {
        if (guard.cooldown.active) return;
        guard.strikes++;
        guard.cooldown.start(0.375f);
        if (random(3) == 0) {
            guard.range += 3;
            go(Chase);
        }
    }
}

class StunnedState : State {
    void enter() override { guard.timer.start(0.25f); }
    bool handle(Event event) override { return event == Timeout && go(Chase); }
}

class DeadState : State {
    void enter() override { guard.timer.start(1.5f); }
    bool handle(Event event) override { return event == Timeout && go(Idle); }
}

class Guard {
    int health = 0, strikes = 0, transitions = 0;
    float stamina = 10, range = 0, walked = 0;
    Timer timer, cooldown;
    private array<State@> states;
    private State@ current;

    Guard() {
        State@ alive = add(AliveState(), null);
        State@ calm = add(CalmState(), alive);
        add(IdleState(), calm);
        add(PatrolState(), calm);
        add(SearchState(), calm);
        State@ combat = add(CombatState(), alive);
        add(ChaseState(), combat);
        add(AttackState(), combat);
        add(StunnedState(), alive);
        add(DeadState(), null);
        change(Idle);
    }

    private State@ add(State@ state, State@ parent) {
        @state.guard = this;
        @state.parent = parent;
        states.insertLast(state);
        return state;
    }

    void change(StateId id) {
        State@ target = states[id];
        State@ common = current;
        while (common !is null && (common is target || !common.contains(target))) {
            common.exit();
            @common = common.parent;
        }
        timer.stop();
        array<State@> path;
        for (State@ s = target; s !is common; @s = s.parent) path.insertAt(0, s);
        @current = target;
        foreach (State@ s : path) s.enter();
        transitions++;
    }

    void send(Event event) {
        State@ s = current;
        while (s !is null && !s.handle(event)) @s = s.parent;
    }

    private void updateFrom(State@ state, float dt) {
        if (state.parent !is null) updateFrom(state.parent, dt);
        state.update(dt);
    }

    void update(float dt) {
        if (timer.tick(dt)) send(Timeout);
        updateFrom(current, dt);
    }
}

void main() {
    array<Guard@> guards;
    for (int i = 0; i < population; i++) guards.insertLast(Guard());
    for (int frame = 0; frame < size; frame++) {
        for (uint i = 0; i < guards.length(); i++) {
            int roll = random(150);
            if (roll <= Hit) guards[i].send(Event(roll));
            guards[i].update(1.0f / 32);
        }
    }
    int transitions = 0, strikes = 0, walked = 0;
    foreach (Guard@ guard : guards) {
        transitions += guard.transitions;
        strikes += guard.strikes;
        walked += int(guard.walked);
    }
    println(transitions + " " + strikes + " " + walked + " " + seed);
}
