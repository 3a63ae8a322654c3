// A game of tag in a crowd, with neighbours found through a spatial hash keyed by "x,z".
// Coordinates are multiples of 1/16, so f32 and f64 agree.
int size = 200;
int population = 600;
float worldSize = 160;
int64 seed = 48271;

int random(int bound) {
    seed = seed * 16807 % 2147483647;
    return int(seed % bound);
}

class Entity {
    int id;
    Vector3 position, velocity;
    string cell;
    int infected = 0;

    void wander() {
        velocity.x = (random(17) - 8) / 2.0f;
        velocity.z = (random(17) - 8) / 2.0f;
    }

    void move(float dt) {
        position += velocity * dt;
        if (abs(position.x) > worldSize / 2 && position.x * velocity.x > 0) velocity.x = -velocity.x;
        if (abs(position.z) > worldSize / 2 && position.z * velocity.z > 0) velocity.z = -velocity.z;
    }
}

class SpatialHash {
    private dictionary cells;
    private float cellSize;

    SpatialHash(float cellSize) { this.cellSize = cellSize; }

    private int coord(float value) const { return int(floor(value / cellSize)); }
    private string keyOf(int x, int z) const { return x + "," + z; }

    uint cellCount { get const { return cells.getSize(); } }

    void update(Entity@ entity) {
        string key = keyOf(coord(entity.position.x), coord(entity.position.z));
        if (key == entity.cell) return;
        remove(entity);
        array<Entity@>@ bucket;
        if (!cells.get(key, @bucket)) {
            @bucket = array<Entity@>();
            cells.set(key, @bucket);
        }
        bucket.insertLast(entity);
        entity.cell = key;
    }

    void remove(Entity@ entity) {
        array<Entity@>@ bucket;
        if (!cells.get(entity.cell, @bucket)) return;
        bucket.removeAt(bucket.findByRef(entity));
        if (bucket.isEmpty()) cells.delete(entity.cell);
    }

    array<Entity@>@ query(const Vector3 &in centre, float radius) {
        array<Entity@> found;
        int minX = coord(centre.x - radius), maxX = coord(centre.x + radius);
        int minZ = coord(centre.z - radius), maxZ = coord(centre.z + radius);
        for (int x = minX; x <= maxX; x++) {
            for (int z = minZ; z <= maxZ; z++) {
                array<Entity@>@ bucket;
                if (!cells.get(keyOf(x, z), @bucket)) continue;
                for (uint i = 0; i < bucket.length(); i++) {
                    Vector3 offset = bucket[i].position - centre;
                    if (offset.dot(offset) <= radius * radius) found.insertLast(bucket[i]);
                }
            }
        }
        return found;
    }
}

void main() {
    SpatialHash hash(8);
    array<Entity@> entities;
    for (int i = 0; i < population; i++) {
        Entity entity;
        entity.id = i;
        float x = random(int(worldSize)) - worldSize / 2;
        float z = random(int(worldSize)) - worldSize / 2;
        entity.position = Vector3(x, 0, z);
        entity.velocity = Vector3(0, 0, 0);
        entity.wander();
        if (i % 20 == 0) entity.infected = 60;
        entities.insertLast(entity);
        hash.update(entity);
    }
    int seen = 0, tags = 0;
    for (int frame = 0; frame < size; frame++) {
        for (uint i = 0; i < entities.length(); i++) {
            Entity@ entity = entities[i];
            if (random(40) == 0) entity.wander();
            entity.move(0.125f);
            hash.update(entity);
        }
        for (uint i = 0; i < entities.length(); i++) {
            Entity@ entity = entities[i];
            array<Entity@>@ near = hash.query(entity.position, 6);
            seen += near.length();
            Entity@ closest = null;
            float best = 1000;
            foreach (Entity@ other : near) {
                if (other is entity) continue;
                Vector3 offset = other.position - entity.position;
                float distance = offset.dot(offset);
                if (distance < best) {
                    best = distance;
                    @closest = other;
                }
            }
            if (entity.infected == 0) continue;
            entity.infected--;
            if (closest !is null && best < 4 && closest.infected == 0) {
                closest.infected = 60;
                tags++;
            }
        }
    }
    println(seen + " " + tags + " " + hash.cellCount + " " + seed);
}
