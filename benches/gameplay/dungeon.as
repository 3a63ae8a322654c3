// Grids: caves grown by a cellular automaton, a flood fill over a queue of points, and lines of sight.
int size = 40;
int width = 96, height = 64;
int64 seed = 20011;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

enum Tile { Floor, Wall }

class Point {
    int x, y;

    Point() {}

    Point(int x, int y) {
        this.x = x;
        this.y = y;
    }
}

const array<int> stepX = {1, -1, 0, 0}, stepY = {0, 0, 1, -1};

class Level {
    grid<Tile> tiles(width, height);
    array<array<int>> distances(height, array<int>(width, -1));

    bool isWall(int x, int y) const {
        return x < 0 || y < 0 || x >= int(tiles.width()) || y >= int(tiles.height()) || tiles[x, y] == Wall;
    }

    void scatter() {
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++) tiles[x, y] = random(100) < 42 ? Wall : Floor;
    }

    void smooth() {
        grid<Tile> next(width, height);
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                int walls = 0;
                for (int dy = -1; dy <= 1; dy++)
                    for (int dx = -1; dx <= 1; dx++)
                        if (isWall(x + dx, y + dy)) walls++;
                next[x, y] = walls >= 5 ? Wall : Floor;
            }
        }
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++) tiles[x, y] = next[x, y];
    }

    Point randomFloor() const {
        Point point;
        do {
            point.x = random(width);
            point.y = random(height);
        } while (isWall(point.x, point.y));
        return point;
    }

    // Returns the number of steps to the farthest tile.
    int flood(const Point &in start) {
        for (uint y = 0; y < distances.length(); y++)
            for (uint x = 0; x < distances[y].length(); x++) distances[y][x] = -1;
        array<Point> open = {start};
        distances[start.y][start.x] = 0;
        int farthest = 0;
        while (open.length() > 0) {
            Point here = open[0];
            open.removeAt(0);
            farthest = distances[here.y][here.x];
            for (uint side = 0; side < 4; side++) {
                int x = here.x + stepX[side], y = here.y + stepY[side];
                if (isWall(x, y) || distances[y][x] >= 0) continue;
                distances[y][x] = farthest + 1;
                open.insertLast(Point(x, y));
            }
        }
        return farthest;
    }

    bool canSee(int x, int y, int toX, int toY) const {
        int dx = int(abs(toX - x)), dy = -int(abs(toY - y));
        int sx = x < toX ? 1 : -1, sy = y < toY ? 1 : -1, error = dx + dy;
        while (x != toX || y != toY) {
            if (isWall(x, y)) return false;
            int doubled = 2 * error;
            if (doubled >= dy) {
                error += dy;
                x += sx;
            }
            if (doubled <= dx) {
                error += dx;
                y += sy;
            }
        }
        return true;
    }

    int visibleFrom(const Point &in eye, int radius) const {
        int visible = 0;
        for (int dy = -radius; dy <= radius; dy++)
            for (int dx = -radius; dx <= radius; dx++)
                if (dx * dx + dy * dy <= radius * radius && canSee(eye.x, eye.y, eye.x + dx, eye.y + dy)) visible++;
        return visible;
    }
}

void main() {
    int steps = 0, visible = 0;
    for (int depth = 0; depth < size; depth++) {
        Level level;
        level.scatter();
        for (int pass = 0; pass < 4; pass++) level.smooth();
        for (int i = 0; i < 4; i++) steps += level.flood(level.randomFloor());
        for (int i = 0; i < 60; i++) visible += level.visibleFrom(level.randomFloor(), 9);
    }
    println(steps + " " + visible);
}
