// Walks along the path while a key is held.
class Keeper {
    float speed = 5;

    void FixedUpdate(float dt) {
        float direction = (getKey("D") ? 1 : 0) - (getKey("A") ? 1 : 0);
        uint self = GetEntity();
        SetPosition(self, GetPosition(self) + Vector3(direction * speed * dt, 0, 0));
    }
}
