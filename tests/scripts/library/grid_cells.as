// A grid is written row by row, indexed by column first, and keeps what fits when it is resized.
class Tile { int height = 3; }

void main() {
    grid<int> g = {{1, 2, 3}, {4, 5, 6}};
    g[2, 0] += 10;
    println(g.width() + "x" + g.height() + " " + g[2, 0] + " " + g[0, 1]); // expect: 3x2 13 4
    grid<string> names(2, 2, "-");
    names[1, 1] = "kept";
    names.resize(3, 2);
    println(names[0, 0] + names[1, 1] + names[2, 1] + "."); // expect: -kept.
    grid<Tile> tiles = {{Tile()}, {Tile()}};
    tiles[0, 1].height++;
    tiles.resize(2, 2);
    println(tiles[0, 1].height + " " + tiles[1, 1].height); // expect: 4 3
    try { g[3, 0] = 1; } catch { println(getExceptionInfo()); } // expect: Index out of bounds
    try { g.resize(70000, 70000); } catch { println(getExceptionInfo()); } // expect: Too large grid size
}
