// Spatial queries: a quadtree is built each frame, and boids steer by their neighbours, with a vector class of their own.
int size = 130;
int population = 600;
int64 seed = 20011;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

const double WORLD = 512, SIGHT = 24, TOP_SPEED = 4;

class Vec2 {
    double x, y;

    Vec2() {}

    Vec2(double x, double y) {
        this.x = x;
        this.y = y;
    }

    Vec2 opAdd(const Vec2 &in other) const { return Vec2(x + other.x, y + other.y); }
    Vec2 opSub(const Vec2 &in other) const { return Vec2(x - other.x, y - other.y); }
    Vec2 opMul(double factor) const { return Vec2(x * factor, y * factor); }
    double lengthSquared() const { return x * x + y * y; }
}

class Boid {
    Vec2 position, velocity;
}

class Quadtree {
    double left, top, side;
    array<Boid@> boids;
    array<Quadtree@> children;

    Quadtree(double left, double top, double side) {
        this.left = left;
        this.top = top;
        this.side = side;
    }

    void insert(Boid@ boid) {
        double half = side / 2;
        if (children.isEmpty()) {
            if (boids.length() < 8 || side <= 8) {
                boids.insertLast(boid);
                return;
            }
            for (int i = 0; i < 4; i++) children.insertLast(Quadtree(left + i % 2 * half, top + i / 2 * half, half));
        }
        children[(boid.position.x < left + half ? 0 : 1) + (boid.position.y < top + half ? 0 : 2)].insert(boid);
    }

    void query(const Vec2 &in centre, double radius, array<Boid@>@ found) {
        if (centre.x + radius < left || centre.x - radius > left + side) return;
        if (centre.y + radius < top || centre.y - radius > top + side) return;
        for (uint i = 0; i < boids.length(); i++) {
            if ((boids[i].position - centre).lengthSquared() < radius * radius) found.insertLast(boids[i]);
        }
        for (uint i = 0; i < children.length(); i++) children[i].query(centre, radius, found);
    }
}

double wrapped(double value) {
    return value < 0 ? value + WORLD : value >= WORLD ? value - WORLD : value;
}

void steer(Boid@ boid, const array<Boid@> &in neighbours) {
    Vec2 centre(0, 0), heading(0, 0), away(0, 0);
    for (uint i = 0; i < neighbours.length(); i++) {
        Boid@ other = neighbours[i];
        centre = centre + other.position;
        heading = heading + other.velocity;
        Vec2 offset = boid.position - other.position;
        away = away + offset * (1 / (offset.lengthSquared() + 1));
    }
    double share = 1.0 / neighbours.length();
    Vec2 velocity = boid.velocity + (centre * share - boid.position) * 0.01 + heading * (share * 0.05) + away * 2;
    double speed = f64::sqrt(velocity.lengthSquared());
    boid.velocity = speed > TOP_SPEED ? velocity * (TOP_SPEED / speed) : velocity;
}

void main() {
    array<Boid@> boids;
    for (int i = 0; i < population; i++) {
        Boid boid;
        boid.position.x = random(512);
        boid.position.y = random(512);
        boid.velocity.x = random(7) - 3;
        boid.velocity.y = random(7) - 3;
        boids.insertLast(boid);
    }
    int seen = 0;
    for (int frame = 0; frame < size; frame++) {
        Quadtree tree(0, 0, WORLD);
        foreach (Boid@ boid : boids) tree.insert(boid);
        foreach (Boid@ boid : boids) {
            array<Boid@> neighbours;
            tree.query(boid.position, SIGHT, neighbours);
            seen += neighbours.length();
            steer(boid, neighbours);
        }
        foreach (Boid@ boid : boids) {
            Vec2 next = boid.position + boid.velocity;
            boid.position = Vec2(wrapped(next.x), wrapped(next.y));
        }
    }
    println(seen + " " + int(boids[0].position.x * 1000));
}
