#include "attributes.as"

class Report {
    uint ball;

    void Start() {
        print("manifest:", GetCurrentScene(), GetFixedDeltaTime());
        print("seeded:", Random::Int(0, 1000000));
        Show("Room", "Id Position Rotation Camera Fov");
        Show("Room/Door", "Id Parent Shape Size Color Alpha Visible Health Anchored CanCollide CanTouch");
        Show("Room/Door", "Mass Friction Bounce Upright Navigable");
        Show("Ramp", "Model Enabled Camera Fov Alpha");
        ball = Instance::Add("prefabs/ball.toml");
        print("prefab:", GetPath(GetChildren(ball)[0]));
        print("saved:", Save::Get("flag", false), Save::Get("count", 0), Save::Get("time", 0.0), Save::Get("text", ""));
        print("saved:", Save::Get("spot", Vector2::Zero), Save::Get("place", Vector3::Zero), Save::Get("door", uint(0)));
        Events::On("rang", this.Rang);
    }

    void Rang(bool flag, int count, float pitch, string text, Vector2 spot, Vector3 place, uint by) {
        print("rang:", flag, count, pitch, text, spot, place, GetName(by));
    }

    void Update() {
        print("input:", GetInput("jump").held, GetInput("move_x").axis, GetMousePosition(), GetMouseDelta(), GetScreenSize());
        if (GetFrame() == 3) {
            print("falling:", int(Math::Round(GetVelocity(ball).y * 10)));
            print("door enabled:", IsEnabled(FindEntity("Room/Door")));
            Quit();
        }
    }
}

class Unattached {}
