// The rules that a winning run does not show. Run them with `ophan test examples/henhouse`.

void Tap(const string&in key) {
    Test::Press(key);
    WaitFrames(1);
    Test::Release(key);
    WaitFrames(2);
}

string Phase() { return GetProperty("phase", 0); }

float SecondsLeft() { return GetProperty("secondsLeft", 0); }

[Test]
void a_pause_stops_the_clock() {
    Tap("Space");
    Tap("Escape");
    float before = SecondsLeft();
    WaitFrames(10);
    assert(SecondsLeft() == before);
    Tap("GamepadStart");
    assert(SecondsLeft() < before);
}

[Test]
void night_ends_the_day_and_a_restart_keeps_the_high_score() {
    Tap("Space");
    Events::Emit("scored", 70, Vector3::Zero);
    SetProperty("secondsLeft", 0.1f, 0);
    WaitFrames(10);
    assert(Phase() == "lost");
    Tap("R");
    assert(Phase() == "title");
    assert(int(GetProperty("best", 0)) == 70 && int(GetProperty("score", 0)) == 0);
}

[Test]
void a_kicked_pumpkin_bowls_a_fox_over() {
    Tap("Space");
    uint fox = FindEntity("Foxes/Fox");
    SetPosition(FindEntity("Hen"), Vector3(-3, 0.6f, -1.5f));
    SetPosition(FindEntity("Pumpkin1"), Vector3(0, 0.6f, -1.5f));
    SetPosition(fox, Vector3(4, 0.6f, -2));
    Test::Press("D");
    Tap("Space");
    WaitSeconds(0.5f);
    assert(GetAnimation(FindChild(fox, "Model")) == "dizzy");
}
