// Tower defence: enemies walk a path, towers pick targets, and projectiles are spawned and removed.
// The path runs along the axes and flights take whole frames, so f32 and f64 agree on every decision.
int size = 24000;
int towerCount = 36;
int64 seed = 48271;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

array<Vector3> path = {
    Vector3(0, 0, 0), Vector3(40, 0, 0), Vector3(40, 0, 12), Vector3(4, 0, 12),
    Vector3(4, 0, 24), Vector3(40, 0, 24), Vector3(40, 0, 36), Vector3(0, 0, 36)
};

float distanceSquared(const Vector3 &in a, const Vector3 &in b) {
    Vector3 offset = a - b;
    return offset.dot(offset);
}

class Enemy {
    Vector3 position;
    float speed, slowed = 0, travelled = 0;
    int health, bounty;
    uint waypoint = 1;

    Enemy(int health, float speed) {
        position = path[0];
        this.health = health;
        this.speed = speed;
        bounty = health / 20;
    }

    bool escaped { get const { return waypoint >= path.length(); } }

    void update(float dt) {
        float step = speed * dt;
        if (slowed > 0) {
            slowed -= dt;
            step *= 0.5f;
        }
        Vector3 toward = path[waypoint] - position;
        float distance = toward.length();
        if (distance <= step) position = path[waypoint++];
        else position += toward / distance * step;
        travelled += step;
    }
}

array<Enemy@> enemies;
array<Projectile@> projectiles;
int shots = 0, wasted = 0;

class Projectile {
    Vector3 position, aim;
    weakref<Enemy> target;
    int damage, framesLeft;

    Projectile(const Vector3 &in origin, Enemy@ enemy, int damage, float speed) {
        position = origin;
        aim = enemy.position;
        track(enemy);
        this.damage = damage;
        framesLeft = 1 + int(sqrt(floor(distanceSquared(aim, origin))) / speed);
    }

    void track(Enemy@ enemy) { @target = enemy; }

    // Returns false once it is spent.
    bool update() {
        Enemy@ enemy = target.get();
        if (enemy !is null) aim = enemy.position;
        position += (aim - position) / framesLeft;
        if (--framesLeft > 0) return true;
        impact(enemy);
        return false;
    }

    void impact(Enemy@ enemy) {
        if (enemy is null) wasted++;
        else enemy.health -= damage;
    }
}

class FrostBolt : Projectile {
    FrostBolt(const Vector3 &in origin, Enemy@ enemy) { super(origin, enemy, 3, 0.5f); }

    void impact(Enemy@ enemy) override {
        Projectile::impact(enemy);
        if (enemy !is null) enemy.slowed = 1;
    }
}

class Shell : Projectile {
    Shell(const Vector3 &in origin, Enemy@ enemy) { super(origin, enemy, 12, 0.25f); }

    void impact(Enemy@ enemy) override {
        for (uint i = 0; i < enemies.length(); i++) {
            if (distanceSquared(enemies[i].position, aim) <= 9) enemies[i].health -= damage;
        }
    }
}

enum TowerKind { Archer, Frost, Cannon }

class Tower {
    TowerKind kind;
    Vector3 position;
    float range, cooldown = 0;

    Enemy@ findTarget() {
        Enemy@ best;
        for (uint i = 0; i < enemies.length(); i++) {
            Enemy@ enemy = enemies[i];
            if (distanceSquared(enemy.position, position) > range * range) continue;
            if (best is null || enemy.travelled > best.travelled) @best = enemy;
        }
        return best;
    }

    void update(float dt) {
        if (cooldown > 0) {
            cooldown -= dt;
            return;
        }
        Enemy@ enemy = findTarget();
        if (enemy is null) return;
        switch (kind) {
            case Archer:
                projectiles.insertLast(Projectile(position, enemy, 6 + random(5), 0.5f));
                cooldown = 0.25f;
                break;
            case Frost:
                projectiles.insertLast(FrostBolt(position, enemy));
                cooldown = 0.5f;
                break;
            case Cannon:
                projectiles.insertLast(Shell(position, enemy));
                cooldown = 1.25f;
                break;
        }
        shots++;
    }
}

int gold = 0, leaked = 0;

void updateEnemies(float dt) {
    for (int i = int(enemies.length()) - 1; i >= 0; i--) {
        Enemy@ enemy = enemies[i];
        enemy.update(dt);
        if (enemy.health <= 0) {
            gold += enemy.bounty;
            enemies.removeAt(i);
        } else if (enemy.escaped) {
            leaked++;
            enemies.removeAt(i);
        }
    }
}

void main() {
    array<Tower> towers(towerCount);
    for (int i = 0; i < towerCount; i++) {
        towers[i].kind = TowerKind(i % 3);
        towers[i].position = Vector3(2 + random(36), 2, 6 + i / 3 % 3 * 12);
        towers[i].range = 8 + random(4);
    }
    const float dt = 1.0f / 32;
    for (int frame = 0; frame < size; frame++) {
        if (frame % 12 == 0) {
            int health = 80 + frame / 600 % 8 * 50 + random(100);
            enemies.insertLast(Enemy(health, 4 + random(3) * 2));
        }
        updateEnemies(dt);
        for (uint i = 0; i < towers.length(); i++) towers[i].update(dt);
        for (int i = int(projectiles.length()) - 1; i >= 0; i--) {
            if (!projectiles[i].update()) projectiles.removeAt(i);
        }
    }
    // Where the last projectiles are, coarsely.
    float spread = 0;
    foreach (Projectile@ projectile : projectiles) spread += projectile.position.length();
    println(shots + " " + wasted + " " + gold + " " + leaked + " " + int(spread) + " " + seed);
}
