// The player: runs, dashes, and leads a line of chicks home.

#include "prey.as"
import void Burst(Vector3, Color) from "scripts/fleck.as";

const int MOST_LIVES = 3;
const float DASH_SECONDS = 0.22f;
const float MERCY_SECONDS = 2.5f;
const float DEAD_ZONE = 0.2f;

class Hen : Prey {
    [Entity] uint model;
    float speed = 7;
    float dashSpeed = 17;
    int lives = MOST_LIVES;
    float breath = 1;    // A dash takes all of it, and a second brings it back.
    bool dashing = false;

    private array<uint> line;
    private Vector3 facing = Vector3::Back;
    private float dashLeft = 0;
    private float mercyLeft = 0;

    void Start() { Events::On("corn_eaten", this.CornEaten); }

    void FixedUpdate(float dt) {
        Vector3 stick = Vector3(GetInput("move_x").axis, 0, -GetInput("move_y").axis).clampLength(1);
        if (stick.length() < DEAD_ZONE) stick = Vector3::Zero;
        else if (!dashing) facing = stick.normalized();

        dashLeft -= dt;
        mercyLeft -= dt;
        breath = Math::Min(1, breath + dt);
        dashing = dashLeft > 0;

        Vector3 velocity = GetVelocity(GetEntity());
        Vector3 wanted = dashing ? facing * dashSpeed : velocity.moveTowards(stick * speed, 70 * dt);
        SetVelocity(GetEntity(), Vector3(wanted.x, Math::Min(0, velocity.y), wanted.z));
        PlayAnimation(model, dashing ? "flap" : stick == Vector3::Zero ? "idle" : "run");
    }

    void Update(float dt) {
        bool paused = dt == 0;
        if (!paused && GetInput("dash").pressed && breath == 1) Dash();

        SetRotation(model, GetRotation(model).rotateTowards(Quaternion::LookRotation(facing), 1000 * dt));
        bool blinks = !paused && mercyLeft > 0 && int(mercyLeft * 10) % 2 == 1;
        EditAttribute("Visible", !blinks, model);
    }

    void OnCollisionEnter(uint other) { OnCollisionStay(other); }

    void OnCollisionStay(uint other) {
        if (GetName(other) == "Chick") Gather(other);
        if (GetName(other) == "Home" && !line.isEmpty()) Deliver();
    }

    uint Straggler() { return line.isEmpty() ? GetEntity() : line[line.length() - 1]; }

    bool Bite(uint victim) {
        if (dashing || mercyLeft > 0) return false;
        if (victim != GetEntity()) return Scatter(line.find(victim));

        lives--;
        mercyLeft = MERCY_SECONDS;
        Scatter(0);
        PlaySound("squawk");
        Burst(GetPosition(victim), Color::White);
        Log("A fox gets a mouthful of feathers.");
        Events::Emit("hen_caught", lives);
        return true;
    }

    private void CornEaten(Vector3 place) {
        if (lives < MOST_LIVES) lives++;
    }

    private void Dash() {
        breath = 0;
        dashLeft = DASH_SECONDS;
        PlaySound("dash", 0.6f);
    }

    private void Gather(uint chick) {
        uint leader = GetProperty("leader", chick);
        bool startled = GetProperty("startled", chick);
        if (leader != 0 || startled) return;
        SetProperty("leader", Straggler(), chick);
        line.insertLast(chick);
        PlaySound("peep", 0.6f);
    }

    // Each chick is worth more than the one before it, so a long line is worth the risk.
    private void Deliver() {
        int points = 0;
        foreach (uint chick, uint index : line) {
            points += 10 * (index + 1);
            Burst(GetPosition(chick), Color::Yellow);
            DestroyEntity(chick);
        }
        int count = line.length();
        line.resize(0);
        PlaySound("home");
        Log(format("The hen leads a line of {} home, for {} points.", count, points));
        Events::Emit("scored", points, GetPosition(GetEntity()));
        Events::Emit("chicks_home", count);
    }

    // Breaks the line before a chick, if there is such a one.
    private bool Scatter(int first) {
        if (first < 0 || first >= int(line.length())) return false;
        for (uint i = first; i < line.length(); i++) {
            SetProperty("leader", uint(0), line[i]);
            SetProperty("startled", true, line[i]);
        }
        line.resize(first);
        PlaySound("scatter");
        return true;
    }
}
