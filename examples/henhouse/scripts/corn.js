// A cob of corn bobs until the hen eats it, which buys her some daylight and a life.

export default {
  Update() {
    const time = rustic.get_game_time();
    const [x, , z] = rustic.get_translation();
    rustic.set_translation(x, 1 + 0.2 * Math.sin(4 * time), z);
    rustic.edit_attribute("Rotation", [0, 150 * time, 25]);
  },

  OnCollisionEnter(other) {
    if (rustic.get_name(other) !== "Hen") return;
    const corn = rustic.entity_id();
    Events.emit("corn_eaten", [rustic.get_position(corn)]);
    rustic.play_sound("corn");
    rustic.destroy_entity(corn);
  },
};
