// Confetti. Other modules import `Burst`.

void Burst(Vector3 place, Color color) {
    for (int i = 0; i < 6; i++) {
        uint fleck = Instance::Add("prefabs/fleck.toml");
        SetPosition(fleck, place);
        EditAttribute("Color", Vector3(color.r, color.g, color.b), fleck);
    }
}

class Fleck {
    private Vector3 velocity = Random::Direction() * 4 + Vector3::Up * 7;

    void Update(float dt) {
        uint self = GetEntity();
        velocity.y -= 25 * dt;
        SetPosition(self, GetPosition(self) + velocity * dt);
        LookAt(self, GetPosition(self) + velocity);
        if (GetPosition(self).y < 0) DestroyEntity(self);
    }
}
