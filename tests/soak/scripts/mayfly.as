class Knot {
    Knot@ next;
    array<int> ballast(4096);
}

class Mayfly {
    Knot knot;
    dictionary seen = {{"edition 0", 0}};

    void Start() {
        @knot.next = knot;
        Events::On("tick", this.Tick);
        WaitSeconds(60);
    }

    void Tick(int64 frame) { seen["" + frame] = frame; }

    void OnCollisionEnter(uint other) { seen[GetName(other)] = other; }

    void Update() {
        if (Random::Chance(0.02f)) throw("edition 0");
        if (Random::Chance(0.002f)) while (true) {}
    }
}
