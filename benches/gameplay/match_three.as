// A bot plays match-three: move search, cascades, gravity, and a flood fill for runs of four or more.
int size = 1400;
int width = 9;
int height = 9;
int64 seed = 48271;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

enum Gem { None, Ruby, Emerald, Sapphire, Topaz, Amethyst, Pearl }

class Cell {
    int x, y;
    Cell() {}
    Cell(int x, int y) { this.x = x; this.y = y; }
}

int pointsFor(Gem gem) {
    switch (gem) {
        case Ruby: return 30;
        case Emerald:
        case Sapphire: return 20;
        case None: return 0;
    }
    return 10;
}

class Board {
    array<array<Gem>> gems;
    int score = 0;

    Board() {
        gems.resize(height);
        for (int y = 0; y < height; y++) gems[y].resize(width);
        shuffle();
    }

    void shuffle() {
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++) gems[y][x] = Gem(1 + random(6));
    }

    Gem at(int x, int y) const {
        if (x < 0 || y < 0 || x >= width || y >= height) return None;
        return gems[y][x];
    }

    void swap(int x1, int y1, int x2, int y2) {
        Gem gem = gems[y1][x1];
        gems[y1][x1] = gems[y2][x2];
        gems[y2][x2] = gem;
    }

    int countFrom(int x, int y, int dx, int dy) const {
        Gem gem = gems[y][x];
        int count = 0;
        while (at(x + dx * (count + 1), y + dy * (count + 1)) == gem) count++;
        return count;
    }

    int runAt(int x, int y) const {
        int across = 1 + countFrom(x, y, -1, 0) + countFrom(x, y, 1, 0);
        int down = 1 + countFrom(x, y, 0, -1) + countFrom(x, y, 0, 1);
        int longest = across > down ? across : down;
        return longest >= 3 ? longest : 0;
    }

    bool findMove(Cell &out first, Cell &out second) {
        int best = 0;
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                for (int d = 0; d < 2; d++) {
                    int nx = x + 1 - d, ny = y + d;
                    if (at(nx, ny) == None) continue;
                    swap(x, y, nx, ny);
                    int value = runAt(x, y) + runAt(nx, ny);
                    swap(x, y, nx, ny);
                    if (value > best) {
                        best = value;
                        first = Cell(x, y);
                        second = Cell(nx, ny);
                    }
                }
            }
        }
        return best > 0;
    }

    void flood(int x, int y, grid<bool>@ marked) {
        Gem gem = gems[y][x];
        array<Cell> open = {Cell(x, y)};
        while (!open.isEmpty()) {
            Cell cell = open[open.length() - 1];
            open.removeLast();
            if (at(cell.x, cell.y) != gem || marked[cell.x, cell.y]) continue;
            marked[cell.x, cell.y] = true;
            open.insertLast(Cell(cell.x + 1, cell.y));
            open.insertLast(Cell(cell.x - 1, cell.y));
            open.insertLast(Cell(cell.x, cell.y + 1));
            open.insertLast(Cell(cell.x, cell.y - 1));
        }
    }

    bool clearMatches(int combo) {
        grid<bool> marked(width, height, false);
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                int run = runAt(x, y);
                if (run >= 4) flood(x, y, marked);
                else if (run == 3) marked[x, y] = true;
            }
        }
        bool cleared = false;
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                if (!marked[x, y]) continue;
                score += pointsFor(gems[y][x]) * combo;
                gems[y][x] = None;
                cleared = true;
            }
        }
        return cleared;
    }

    void collapse() {
        for (int x = 0; x < width; x++) {
            int write = height - 1;
            for (int y = height - 1; y >= 0; y--) {
                if (gems[y][x] == None) continue;
                gems[write][x] = gems[y][x];
                write--;
            }
            for (int y = write; y >= 0; y--) gems[y][x] = Gem(1 + random(6));
        }
    }
}

void main() {
    Board board;
    int cascades = 0;
    for (int turn = 0; turn < size; turn++) {
        Cell first, second;
        if (board.findMove(first, second)) board.swap(first.x, first.y, second.x, second.y);
        else board.shuffle();
        for (int combo = 1; board.clearMatches(combo); combo++) {
            board.collapse();
            cascades++;
        }
    }
    println(board.score + " " + cascades + " " + seed);
}
