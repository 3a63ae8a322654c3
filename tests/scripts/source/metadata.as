// Metadata may stand before any declaration, and changes nothing.
[Setting hidden name="Speed [m/s]"] int speed = 3;
[Tag] enum Mood { [Default] Calm }
[Tag(1, 2)] [Other] class Door {
    [Input] int width = 2;
    [Hot] int area() { return width * speed; }
}

[Entry] void main() {
    println("" + Door().area()); // expect: 6
}
