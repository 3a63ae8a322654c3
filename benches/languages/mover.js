// The mover of ../entities/movers.as.
let vx, vy, vz;

globalThis.behavior = {
  Start() {
    const entity = rustic.entity_id();
    rustic.set_translation((entity % 61) - 30, (entity % 17) + 1, (entity % 59) - 29);
    [vx, vy, vz] = [(entity % 13) - 6, entity % 5, (entity % 11) - 5];
  },

  Update(dt) {
    vy -= 10 * dt;
    const position = rustic.get_translation();
    const x = position[0] + vx * dt;
    let y = position[1] + vy * dt;
    const z = position[2] + vz * dt;
    if (y < 0) [y, vy] = [-y, -vy];
    if (x * x + y * y + z * z > 2500 && x * vx + y * vy + z * vz > 0) [vx, vy, vz] = [-vx, -vy, -vz];
    rustic.set_translation(x, y, z);
  },
};
