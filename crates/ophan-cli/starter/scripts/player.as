// Walks and jumps. A scene can set these fields with `properties`.
class Player
{
    float speed = 5;
    float jumpSpeed = 6;

    void FixedUpdate()
    {
        uint self = GetEntity();
        Vector3 wish(GetInput("move_x").axis, 0, GetInput("move_z").axis);
        Vector3 velocity = wish.clampLength(1) * speed;
        velocity.y = GetInput("jump").pressed && IsOnGround() ? jumpSpeed : GetVelocity(self).y;
        SetVelocity(self, velocity);
    }

    bool IsOnGround()
    {
        RayHit hit;
        return Raycast(GetPosition(GetEntity()), Vector3::Down, 0.85f, hit);
    }
}
