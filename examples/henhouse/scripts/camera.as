// Keeps the whole yard in view, leans towards the hen, and shakes at a blow.

class Camera {
    [Entity] uint hen;

    private Vector3 perch;
    private Vector3 lean;
    private float shake = 0;

    void Start() {
        perch = GetPosition(GetEntity());
        Events::On("hen_caught", this.HenCaught);
        Events::On("fox_bowled", this.FoxBowled);
    }

    void Update(float dt) {
        // A narrow window needs a wider view.
        Vector2 screen = GetScreenSize();
        EditAttribute("Fov", Math::Max(36, 64 * screen.y / screen.x));

        lean = lean.lerp(GetPosition(hen) * Vector3(0.12f, 0, 0.08f), 3 * dt);
        shake = Math::MoveTowards(shake, 0, 1.5f * dt);
        SetPosition(GetEntity(), perch + lean + Vector3::Right * shake * sin(60 * GetGameTime()));
    }

    private void HenCaught(int lives) { shake = 0.5f; }

    private void FoxBowled(uint fox) { shake = 0.25f; }
}
