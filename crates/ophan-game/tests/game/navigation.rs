//! Paths and agents.

use ophan_game::glam::{Vec3, Vec3Swizzles};

use crate::harness::Project;
use crate::staging::{assert_at, assert_raises, position, updating};

const GROUND: &str =
    "Ground; shape = 'Cube'; size = [12, 1, 12]; position = [0, -0.5, 0]; anchored = true; navigable = true";
/// Stands across the way from (−4, 0) to (4, 0), with 3 metres free at each end.
const WALL: &str = "Wall; shape = 'Cube'; size = [1, 3, 6]; position = [0, 1.5, 0]; anchored = true";
const ACROSS: &str = "V(-4, 0, 0), V(4, 0, 0)";

/// Statements that print a path between two points, on one line.
fn print_path(ends: &str) -> String {
    format!(
        "{{ array<Vector3> path; string text = FindPath({ends}, path) ? '' : 'none';
        for (uint i = 0; i < path.length(); i++) text += (i > 0 ? ', ' : '') + R(path[i]); print(text); }}"
    )
}

fn points(line: &str) -> Vec<Vec3> {
    let point = |text: &str| Vec3::from_slice(&Vec::from_iter(text.split(' ').map(|part| part.parse().unwrap())));
    line.split(", ").map(point).collect()
}

fn length(line: &str) -> f32 {
    points(line).windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

fn path(ends: &str, scene: &[&str]) -> String {
    updating(&print_path(ends), scene).play(1).concat()
}

#[test]
fn a_clear_way_is_straight_and_its_ends_are_snapped() {
    assert_eq!(path("V(-4, 1, 2), V(4, 9, -3)", &[GROUND]), "-4 0 2, 4 0 -3");
    assert_eq!(path("V(1, 0, 1), V(1, 0, 1)", &[GROUND]), "1 0 1, 1 0 1");
    let end = points(&path("V(0, 0, 0), V(1e30f, 0, 0)", &[GROUND]))[1];
    assert!((5.3..=5.5).contains(&end.x), "{end}");
}

#[test]
fn the_shortest_way_keeps_a_radius_from_walls() {
    for (radius, shortest) in [(0.5, 11.1), (1.0, 12.2)] {
        let project = updating(&print_path(ACROSS), &[GROUND, WALL]).manifest(&format!("navigation.radius = {radius}"));
        let line = project.play(1).concat();
        assert!((length(&line) - shortest).abs() < 0.5, "{line}");
        let samples = points(&line)
            .windows(2)
            .flat_map(|leg| (0..50).map(|i| leg[0].lerp(leg[1], i as f32 / 50.0)))
            .collect::<Vec<_>>();
        let clearance = |point: &Vec3| (point.abs() - Vec3::new(0.5, 0.0, 3.0)).max(Vec3::ZERO).length();
        assert!(samples.iter().all(|point| clearance(point) > radius * 0.8), "{line}");
    }
}

#[test]
fn only_solid_anchored_things_in_the_way_are_obstacles() {
    let straight = "-4 0 0, 4 0 0";
    for wall in [
        WALL.replace("anchored = true", ""),
        format!("{WALL}; can_collide = false"),
        format!("{WALL}; enabled = false"),
        WALL.replace("1.5", "3.7"),
    ] {
        assert_eq!(path(ACROSS, &[GROUND, &wall]), straight, "{wall}");
    }
    let beam = WALL.replace("1.5", "3");
    assert_ne!(path(ACROSS, &[GROUND, &beam]), straight);
    assert_eq!(updating(&print_path(ACROSS), &[GROUND, &beam]).manifest("navigation.height = 1").play(1), [straight]);
}

#[test]
fn there_is_no_way_across_a_gap_or_without_a_mesh() {
    assert_eq!(path(ACROSS, &[GROUND, &WALL.replace("6]", "14]")]), "none");
    let console = updating(&format!("{} print(GetRandomNavPoint());", print_path(ACROSS)), &[WALL]).play(1);
    assert!(console[0].starts_with("[notice] there is no navigation mesh: no enabled entity"), "{console:?}");
    assert_eq!(console[1..], ["none", "(0, 0, 0)"]);
}

#[test]
fn the_mesh_follows_the_world() {
    let changes = [
        "SetPosition(2, V(0, 1.5f, 9));",
        "SetPosition(2, V(0, 1.5f, 0));",
        "EditAttribute('CanCollide', false, 2);",
        "uint rock = Instance::Add('Sphere'); EditAttribute('Anchored', true, rock);",
        "SetEnabled(false, rock);",
    ];
    let script = changes.map(|change| format!("{change} {}", print_path(ACROSS))).concat();
    let is_straight = Vec::from_iter(updating(&script, &[GROUND, WALL]).play(1).iter().map(|line| length(line) == 8.0));
    assert_eq!(is_straight, [true, false, true, false, true]);
}

#[test]
fn a_moving_body_is_an_obstacle_again_once_it_has_stopped() {
    let script = format!(
        "if (frame < 10) SetPosition(2, V(frame / 100.0f, 1.5f, 0)); if (frame == 40) DestroyEntity(2);
        if (frame == 8 || frame == 40 || frame == 41) {}",
        print_path(ACROSS)
    );
    let is_straight =
        Vec::from_iter(updating(&script, &[GROUND, WALL]).play(41).iter().map(|line| length(line) == 8.0));
    assert_eq!(is_straight, [true, false, true]);
}

#[test]
fn a_door_that_is_put_here_and_there_is_an_obstacle_at_once() {
    let script = format!("if (frame % 20 < 2) {{ SetPosition(2, V(0, 1.5f, frame % 2 * 9)); {} }}", print_path(ACROSS));
    let console = updating(&script, &[GROUND, WALL]).play(41);
    assert_eq!(Vec::from_iter(console.iter().map(|line| length(line) == 8.0)), [true, false, true, false, true]);
}

#[test]
fn random_points_cover_the_mesh_and_follow_the_seed() {
    let block = "Block; shape = 'Cube'; size = [6, 5, 6]; position = [0, 2.5, 0]; anchored = true";
    let play = |seed| {
        let script = "for (int i = 0; i < 200; i++) print(R(GetRandomNavPoint()));";
        updating(script, &[GROUND, block]).manifest(&format!("seed = {seed}")).play(1).join(", ")
    };
    let all = points(&play(1));
    assert!(all.iter().all(|point| point.y == 0.0 && (3.2..=5.5).contains(&point.abs().max_element())), "{all:?}");
    assert!((70..130).contains(&all.iter().filter(|point| point.x > 0.0).count()));
    assert!(points(&play(1)) == all && points(&play(2)) != all);
}

/// A deck 3 metres above one end of the ground, and a ramp up to it along the far side.
fn two_storeys(statements: &str, more: &[&str]) -> Project {
    let deck = "Deck; shape = 'Plane'; size = [4, 1, 12]; position = [4, 3, 0]; anchored = true; navigable = true";
    let ramp = "Ramp; shape = 'Plane'; size = [5, 1, 3]; position = [0, 1.5, -4.5]; rotation = [0, 0, 36.87];
        anchored = true; navigable = true";
    updating(statements, &[&[GROUND, deck, ramp], more].concat())
}

#[test]
fn a_path_climbs_to_another_storey() {
    let console =
        two_storeys(&(print_path("V(4, 1, 4), V(4, 4, 4)") + &print_path("V(4, 1, 4), V(4, 0, -2)")), &[]).play(1);
    let path = points(&console[0]);
    assert_eq!((path[0], path[path.len() - 1]), (Vec3::new(4.0, 0.0, 4.0), Vec3::new(4.0, 3.0, 4.0)));
    let is_on_ground = |point: Vec3| [0.0, 3.0, 1.5 + point.x * 0.75].iter().any(|y| (point.y - y).abs() < 0.3);
    assert!(path.windows(2).all(|leg| is_on_ground(leg[0].midpoint(leg[1]))), "{path:?}");
    assert_eq!(console[1], "4 0 4, 4 0 -2");
}

#[test]
fn an_agent_walks_around_at_its_speed_and_stops() {
    for body in ["", "shape = 'Cube'; anchored = true", "shape = 'Capsule'; upright = true"] {
        let agent = format!("Agent; position = [-4, 0.5, 0]; {body}");
        let script = "if (frame == 1) SetNavTarget(3, V(4, 0, 0), 6); if (frame % 100 == 0) print(HasNavTarget(3));";
        let mut played = updating(script, &[GROUND, WALL, &agent]).load();
        played.step(11);
        assert!((position(&played, "Agent").distance(Vec3::new(-4.0, 0.5, 0.0)) - 1.0).abs() < 0.01, "{body}");
        for _ in 0..80 {
            played.step(1);
            let at = position(&played, "Agent").xz().abs();
            assert!(at.x > 0.8 || at.y > 3.3, "{body}: {at}");
        }
        assert_eq!(played.step(110), ["true", "false"]);
        assert_at(&played, "Agent", [4.0, 0.5, 0.0], 0.02);
    }
}

#[test]
fn an_agent_keeps_its_height_above_the_ground() {
    let mut played =
        two_storeys("if (frame == 1) SetNavTarget(4, V(4, 3, 4), 10);", &["Agent; position = [4, 1, 4]"]).load();
    played.step(200);
    assert_at(&played, "Agent", [4.0, 4.0, 4.0], 0.01);
}

#[test]
fn a_loose_agent_climbs_steps() {
    let step = |width: f32, top: f32| {
        let place = format!("size = [{width}, 0.4, 12]; position = [{}, {}, 0]", 6.0 - width / 2.0, top - 0.2);
        format!("Step; shape = 'Cube'; {place}; anchored = true; navigable = true")
    };
    for shape in ["Capsule", "Cube"] {
        let agent = format!("Agent; shape = '{shape}'; size = [1, 2, 1]; upright = true; position = [-4, 1, 0]");
        let scene = [&agent, GROUND, &step(6.0, 0.4), &step(5.0, 0.8), &step(4.0, 1.2)];
        let mut played = updating("if (frame == 1) SetNavTarget(1, V(4, 1.2f, 0), 3);", &scene).load();
        played.step(240);
        assert_at(&played, "Agent", [4.0, 2.2, 0.0], 0.1);
    }
}

#[test]
fn an_agent_waits_for_a_way_and_can_be_stopped() {
    let script = "if (frame == 1) SetNavTarget(3, V(4, 0, 0), 6); if (frame == 20) DestroyEntity(2);
        if (frame == 30) SetEnabled(false, 3); if (frame == 40) { SetEnabled(true, 3); SetPosition(3, V(4, 0, -4)); }
        if (frame == 50) ClearNavTarget(3);";
    let mut played = updating(script, &[GROUND, &WALL.replace("6]", "14]"), "Agent; position = [-4, 0, 0]"]).load();
    for (frames, expected) in [(20, [-4.0, 0.0, 0.0]), (19, [-3.0, 0.0, 0.0]), (60, [4.0, 0.0, -3.0])] {
        played.step(frames);
        assert_at(&played, "Agent", expected, 0.01);
    }
}

#[test]
fn misuse_raises_an_error() {
    for (statement, message) in [
        ("SetNavTarget(9, V(0, 0, 0), 1);", "There is no entity 9"),
        ("SetNavTarget(1, V(0, 0, 0), -1);", "The speed must be finite, and at least 0"),
        ("array<Vector3> path; FindPath(V(0, 0, 0), V(sqrt(-1), 0, 0), path);", "The end is not finite"),
    ] {
        assert_raises(statement, &[GROUND], message);
    }
}

#[test]
fn ground_of_an_absurd_size_has_a_mesh_or_a_notice() {
    for size in ["[0, 0, 0]", "[0.5, 1, 0.5]", "[1e30, 1, 1]", "[4, 1e30, 4]"] {
        let console = updating(&print_path(ACROSS), &[&GROUND.replace("[12, 1, 12]", size)]).play(1);
        let has_notice = console[0].starts_with("[notice] there is no navigation mesh") && console[1] == "none";
        assert!(has_notice || points(&console[0]).iter().all(|point| point.is_finite()), "{size}: {console:?}");
    }
}

#[test]
fn every_point_of_a_cluttered_floor_is_reached() {
    // The crates stand too far apart to shut anything in.
    let script = "for (int x = -1; x <= 1; x++) for (int z = -1; z <= 1; z++) {
            uint crate = Instance::Add('Cube'); EditAttribute('Anchored', true, crate);
            SetPosition(crate, V(x * 3.4f + Random::Range(-0.2f, 0.2f), 0.5f, z * 3.4f));
            EditAttribute('Rotation', V(0, Random::Range(0, 90), 0), crate);
        }
        int found = 0; array<Vector3> path;
        for (int i = 0; i < 300; i++) {
            Vector3 anywhere = V(Random::Range(-8, 8), 0, Random::Range(-8, 8));
            if (FindPath(GetRandomNavPoint(), anywhere, path) && FindPath(path[path.length() / 2], anywhere, path)) found++;
        }
        print(found);";
    for seed in [0, 1, 90] {
        assert_eq!(updating(script, &[GROUND]).manifest(&format!("seed = {seed}")).play(1), ["300"], "{seed}");
    }
}
