class Spawner {
    array<uint> alive;

    void Update() {
        int64 frame = GetFrame();
        alive.insertLast(Instance::Add("scenes/mayfly.toml"));
        SetPosition(alive[alive.length() - 1], Vector3(frame % 40, 1, 0));
        if (alive.length() > 10) {
            DestroyEntity(alive[0]);
            alive.removeAt(0);
        }
        Events::Emit("tick", frame);
        Save::Set("frame", frame);
        if (frame % 25 == 0) print("edition 0", "at frame", frame);
        if (frame % 1000 == 0) LoadScene("main");
    }
}
