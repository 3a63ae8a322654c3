import array<uint> Lanterns() from "scripts/evening.as";
import bool IsLit(uint) from "scripts/evening.as";

// Draws the garden as a line of text, twice a second and at the end.
class View {
    [Entity] uint keeper;
    uint width;
    private uint frames;

    void Update() {
        if (frames++ % 5 == 0) Draw();
    }

    void OnDisable() { Draw(); }

    private void Draw() {
        array<string> cells(width, ".");
        foreach (uint lantern : Lanterns()) Put(cells, lantern, IsLit(lantern) ? "*" : "i");
        Put(cells, keeper, "@");
        Log(join(cells, ""));
    }

    private void Put(array<string>& cells, uint entity, const string &in sign) {
        int column = int(GetPosition(entity).x + 0.5f);
        if (column >= 0 && column < int(width)) cells[column] = sign;
    }
}
