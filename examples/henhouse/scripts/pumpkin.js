// A pumpkin flies off when the hen dashes into it, and bowls over any fox in its way.

const KICK_SPEED = 18;
const HARMFUL_SPEED = 4;
const DRAG = 0.25;
const AIM_COSINE = 0.75;

const pumpkin = () => rustic.entity_id();

function direction(from, to) {
  const a = rustic.get_position(from);
  const b = rustic.get_position(to);
  const distance = Math.hypot(b.x - a.x, b.z - a.z) || 1;
  return { x: (b.x - a.x) / distance, z: (b.z - a.z) / distance };
}

// A kick that is roughly towards a fox goes straight at it.
function aim(kick) {
  const atFoxes = Game.scene.List("Foxes").map((fox) => direction(pumpkin(), fox));
  return atFoxes.find(({ x, z }) => x * kick.x + z * kick.z > AIM_COSINE) ?? kick;
}

function speed() {
  const { x, z } = rustic.get_velocity(pumpkin());
  return Math.hypot(x, z);
}

export default {
  // A ball would roll for ever, so the grass slows it a few times a second.
  async Start() {
    for (;;) {
      await rustic.wait_seconds(0.25);
      const { x, z } = rustic.get_velocity(pumpkin());
      rustic.apply_impulse(pumpkin(), [-DRAG * x, 0, -DRAG * z]);
    }
  },

  OnCollisionEnter(other) {
    const name = rustic.get_name(other);
    if (name === "Fox" && speed() > HARMFUL_SPEED) {
      Events.emit("fox_bowled", [other]);
    } else if (name === "Hen" && rustic.get_property("dashing", other)) {
      const { x, z } = aim(direction(other, pumpkin()));
      rustic.set_velocity(pumpkin(), [KICK_SPEED * x, 2, KICK_SPEED * z]);
      rustic.play_sound("kick");
    }
  },

  OnCollisionStay(other) {
    this.OnCollisionEnter(other);
  },
};
