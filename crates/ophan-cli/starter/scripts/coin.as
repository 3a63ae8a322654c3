// Tells the round when the player touches it, and vanishes.
class Coin
{
    void OnCollisionEnter(uint other)
    {
        if (GetName(other) == "Player")
        {
            Events::Emit("collected", GetEntity());
            DestroyEntity(GetEntity());
        }
    }
}
