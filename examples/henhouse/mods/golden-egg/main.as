// The game knows nothing of this mod, which hears one of its events and emits two others.

const int LONG_LINE = 5;
const int POINTS = 200;
const float SECONDS = 8;

class GoldenEgg {
    void Start() { Events::On("chicks_home", this.ChicksHome); }

    private void ChicksHome(int count) {
        if (count < LONG_LINE) return;
        uint hen = FindEntity("Hen");
        uint egg = Instance::Add("prefabs/golden_egg.toml");
        Vector3 nest = GetRandomNavPoint() + Vector3::Up;

        // A mod outlives the scene, so a restart may take the egg away.
        for (float age = 0; age < SECONDS && IsAlive(egg); age += GetDeltaTime()) {
            SetPosition(egg, nest + Vector3::Up * 0.6f * abs(sin(5 * age)));
            if (GetPosition(hen).distance(nest) < 1.4f) {
                PlaySound("corn");
                Events::Emit("announced", "The hen finds a golden egg!");
                Events::Emit("scored", POINTS, nest);
                break;
            }
            WaitFrames();
        }
        DestroyEntity(egg);
    }
}
