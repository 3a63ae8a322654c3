import void AddLantern(uint) from "scripts/evening.as";
import void Light(uint) from "scripts/evening.as";
import bool IsLit(uint) from "scripts/evening.as";

// Lights up when the keeper strikes a match within reach.
class Lantern {
    [Entity] uint keeper;
    float reach = 1.5f;
    string sight;

    void Start() { AddLantern(GetEntity()); }

    void Update() {
        uint self = GetEntity();
        if (IsLit(self) || !getKeyDown("Space")) return;
        if (abs(GetPosition(keeper).x - GetPosition(self).x) > reach) return;
        Light(self);
        Log("The " + GetName(self) + " lantern is lit: " + sight + ".");
    }
}
