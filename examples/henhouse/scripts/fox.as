// A fox finds its way around the hedges. Half of them chase the end of the line, and half head the hen off.

#include "prey.as"
import void Burst(Vector3, Color) from "scripts/fleck.as";

class Fox {
    [Entity] uint model;

    private uint hen = FindEntity("Hen");
    private Prey@ prey;
    private float restLeft = 1.5f;
    private Vector3 wasAt;

    void Start() {
        uint self = GetEntity();
        @prey = GetScript<Prey>(hen);
        Events::On("fox_bowled", this.Bowled);

        // Each fox is faster than the last, and comes in at a corner far from the coop.
        int rank = GetChildren(GetParent(self)).length();
        bool ambushes = rank % 2 == 0;
        float speed = 2.7f + 0.2f * rank;
        SetPosition(self, Vector3(ambushes ? 13 : -13, 0.6f, 8));
        Burst(GetPosition(self), Color::Red);

        while (true) {
            Vector3 goal = ambushes ? AheadOfHen() : GetPosition(prey.Straggler());
            if (restLeft <= 0) SetNavTarget(self, goal, speed);
            WaitSeconds(0.3f);
        }
    }

    void Update(float dt) {
        restLeft -= dt;
        if (restLeft <= 0) PlayAnimation(model, "run");

        Vector3 at = GetPosition(GetEntity());
        Vector3 step = at - wasAt;
        wasAt = at;
        step.y = 0;
        if (step != Vector3::Zero) {
            SetRotation(model, GetRotation(model).rotateTowards(Quaternion::LookRotation(step), 600 * dt));
        }
    }

    void OnCollisionStay(uint other) {
        if (restLeft > 0 || !prey.Bite(other)) return;
        StopAnimation(model);
        Rest(2.5f);
    }

    private Vector3 AheadOfHen() {
        float distance = GetPosition(hen).distance(GetPosition(GetEntity()));
        return GetPosition(hen) + GetVelocity(hen).clampLength(distance / 2);
    }

    private void Bowled(uint fox) {
        if (fox != GetEntity() || GetAnimation(model) == "dizzy") return;
        Rest(5);
        PlayAnimation(model, "dizzy");
        PlaySound("bonk");
        Burst(GetPosition(fox), Color(1, 0.5f, 0.1f));
        Events::Emit("scored", 50, GetPosition(fox));
    }

    private void Rest(float seconds) {
        restLeft = seconds;
        ClearNavTarget(GetEntity());
    }
}
