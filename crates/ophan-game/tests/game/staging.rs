//! Short ways to write the scenes and scripts of tests about space.

use ophan_game::glam::Vec3;

use crate::harness::{Played, Project};

/// A floor whose top is at a height of 0.
pub const FLOOR: &str = "Floor; shape = 'Cube'; size = [20, 1, 20]; position = [0, -0.5, 0]; anchored = true";

/// A scene's entities. Each is its name and then its other lines, with `;` between them.
pub fn entities(list: &[&str]) -> String {
    let table = |entity: &&str| {
        let (name, keys) = entity.split_once(';').unwrap_or((entity, ""));
        format!("[[entity]]\nname = '{name}'\n{}\n", keys.replace(';', "\n"))
    };
    list.iter().map(table).collect()
}

/// A project whose scene script runs `statements` in each `Update`. They can use `frame`, and `E("Path")` for an entity.
pub fn updating(statements: &str, list: &[&str]) -> Project {
    let script = format!(
        "int frame = 0;
        uint E(const string &in path) {{ return FindEntity(path); }}
        Vector3 V(float x, float y, float z) {{ return Vector3(x, y, z); }}
        string R(float x) {{ return '' + (floor(x * 100 + 0.5f) + 0) / 100.0; }}
        string R(Vector3 v) {{ return R(v.x) + ' ' + R(v.y) + ' ' + R(v.z); }}
        class Main {{ void Update() {{ frame++; {statements} }} }}"
    );
    Project::with_script(&script, &entities(list))
}

pub fn position(played: &Played, path: &str) -> Vec3 {
    let world = played.game.world();
    world.find(path).and_then(|id| world.position(id)).unwrap()
}

#[track_caller]
pub fn assert_at(played: &Played, path: &str, expected: [f32; 3], tolerance: f32) {
    let actual = position(played, path);
    assert!(actual.abs_diff_eq(expected.into(), tolerance), "{path} is at {actual}, not {expected:?}");
}

/// Checks that `statements` stop their script with a message that has `expected` in it.
#[track_caller]
pub fn assert_raises(statements: &str, list: &[&str], expected: &str) {
    let console = updating(statements, list).play(1);
    let is_so = matches!(&console[..], [line] if line.starts_with("[error] main.as:") && line.contains(expected));
    assert!(is_so, "{statements}: {console:?}");
}
