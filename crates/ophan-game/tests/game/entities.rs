//! The hierarchy, transforms and attributes, from scripts and from Rust.

use ophan_game::glam::{Quat, Vec3};
use ophan_game::{EntityBuilder, Geometry, Id, NO_ENTITY, Shape, Value, World};

use crate::harness::Project;
use crate::staging::{assert_raises, entities, updating};

const ROOM: &[&str] = &[
    "Room; position = [10, 0, 0]; rotation = [0, 90, 0]; size = [5, 5, 5]",
    "Table; parent = 'Room'; position = [0, 1, -2]",
    "Cup; parent = 'Room.Table'; position = [1, 0, 0]",
];

#[test]
fn children_follow_their_parents_but_not_their_size() {
    let script = "uint cup = E('Room/Table/Cup');
        print(R(GetPosition(cup)), '|', R(GetLocalPosition(cup)));
        SetPosition(E('Room'), V(0, 0, 0)); print(R(GetPosition(cup)));
        SetRotation(E('Room'), Quaternion()); print(R(GetPosition(cup)));
        SetLocalPosition(E('Room/Table'), V(0, 5, 0)); print(R(GetPosition(cup)));
        SetPosition(cup, V(0, 0, 0)); print(R(GetLocalPosition(cup)));";
    assert_eq!(updating(script, ROOM).play(1), ["8 1 -1 | 1 0 0", "-2 1 -1", "1 1 -2", "1 5 0", "0 -5 0"]);
}

#[test]
fn rotations_are_applied_about_z_then_x_then_y() {
    let script = "uint e = E('A'); print(R(GetRight(e)), '|', R(GetUp(e)), '|', R(GetForward(e)));";
    assert_eq!(updating(script, &["A; rotation = [90, 90, 90]"]).play(1), ["1 0 0 | 0 0 1 | 0 1 0"]);
}

#[test]
fn an_entity_turns_in_world_space_or_in_its_parents() {
    let script = "uint table = E('Room/Table');
        print(R(GetRotation(table).y), R(GetLocalRotation(table).y));
        SetRotation(table, Quaternion()); print(R(GetForward(table)), R(GetLocalRotation(table).y));
        SetLocalRotation(table, Quaternion(0, 3, 0, 3)); print(R(GetForward(table)));
        LookAt(table, V(8, 4, 4)); print(R(GetForward(table)), '|', R(GetRight(table)));
        print(R(ToWorldSpace(E('Room'), V(1, 0, 0))), '|', R(ToLocalSpace(E('Room'), V(10, 0, -1))));";
    let expected = ["0.71 0", "0 0 -1 -0.71", "0 0 1", "0 0.6 0.8 | -1 0 0", "10 0 -1 | 1 0 0"];
    assert_eq!(updating(script, ROOM).play(1), expected);
}

#[test]
fn reparenting_keeps_the_local_transform_unless_asked() {
    let script = "uint cup = E('Room/Table/Cup'); uint table = GetParent(cup);
        SetParent(cup, 0, true); print(GetPath(cup), R(GetPosition(cup)), GetChildren(0).length());
        SetPosition(cup, V(0, 1, 0)); SetParent(cup, table); print(GetPath(cup), R(GetPosition(cup)));
        SetName(cup, 'Mug'); print(FindChild(E('Room'), 'Table/Mug') == cup, E('Room/Table/Cup'), GetChildren(table)[0]);";
    assert_eq!(updating(script, ROOM).play(1), ["Cup 8 1 -1 2", "Room/Table/Cup 8 2 0", "true 0 3"]);
}

#[test]
fn entities_live_until_the_end_of_the_frame_and_ids_are_not_reused() {
    let script = "if (frame == 1) { SetHealth(3, GetHealth(3) - 100); DestroyEntity(1); DestroyEntity(1); }
        print(IsAlive(3), IsAlive(3) ? GetHealth(3) : -1, CreateEntity());";
    assert_eq!(updating(script, ROOM).play(2), ["true 0 4", "false -1 5"]);
}

#[test]
fn the_first_enabled_camera_is_used() {
    let scene = ["Off; camera = true; enabled = false", "Wide; camera = { fov = 90 }", "Spare; camera = true"];
    let mut played = updating("print(GetName(GetCamera())); SetEnabled(true, E('Off'));", &scene).load();
    assert_eq!(played.game.world().camera().map(|camera| (camera.id, camera.field_of_view)), Some((2, 90.0)));
    assert_eq!(played.step(2), ["Wide", "Off"]);
}

#[test]
fn misuse_raises_an_error() {
    for (statement, message) in [
        ("GetRotation(9);", "There is no entity 9"),
        ("SetHealth(9, 1);", "There is no entity 9"),
        ("GetChildren(9);", "There is no entity 9"),
        ("SetParent(1, 9);", "There is no entity 9"),
        ("SetParent(1, 3);", "`Room` cannot be put under itself"),
        ("SetParent(1, 1);", "`Room` cannot be put under itself"),
        ("SetPosition(3, V(0, sqrt(-1), 0));", "The position is not finite"),
        ("SetRotation(1, Quaternion(sqrt(-1), 0, 0, 1));", "The rotation is not finite"),
        ("LookAt(1, V(0, sqrt(-1), 0));", "The target is not finite"),
        ("SetHealth(1, sqrt(-1));", "The health is not finite"),
    ] {
        assert_raises(statement, ROOM, message);
    }
}

#[test]
fn every_key_of_a_scene_is_an_attribute() {
    let keys = [
        ("Shape", "shape = 'sphere'", "Sphere"),
        ("Position", "position = [1, 2, 3]", "(1, 2, 3)"),
        ("Rotation", "rotation = [120, 270, 0]", "(120, 270, 0)"),
        ("Size", "size = [2, 0, 2]", "(2, 0, 2)"),
        ("Color", "color = [1, 0.5, 0, 0.25]", "(1, 0.5, 0)"),
        ("Alpha", "", "0.25"),
        ("Visible", "visible = false", "false"),
        ("Anchored", "anchored = true", "true"),
        ("CanCollide", "can_collide = false", "false"),
        ("CanTouch", "can_touch = false", "false"),
        ("Mass", "mass = 3", "3"),
        ("Friction", "friction = 0.3", "0.3"),
        ("Bounce", "bounce = 1", "1"),
        ("Upright", "upright = true", "true"),
        ("Enabled", "enabled = false", "false"),
        ("Health", "health = -5", "-5"),
        ("Camera", "camera = { fov = 45 }", "true"),
        ("Fov", "", "45"),
        ("Navigable", "navigable = true", "true"),
    ];
    let all = format!("Full; {}", keys.map(|(_, line, _)| line).join(";"));
    let mut played = Project::new().scene(&entities(&[&all, "Bare"])).load();
    let mut world = played.game.world_mut();
    for (name, _, expected) in keys {
        let (value, before) = (world.attribute(1, name).unwrap(), world.state_hash());
        assert_eq!(value.to_string(), expected, "{name}");
        world.set_attribute(2, name, value.clone()).unwrap();
        assert_eq!(world.attribute(2, name), Ok(value));
        assert_ne!(world.state_hash(), before, "{name}");
    }
    assert_eq!(world.attribute(2, "Friction"), Ok(Value::Number(0.3)));
    assert_eq!(world.attribute(2, "Id"), Ok(Value::Entity(Some(2))));
}

#[test]
fn a_refused_attribute_leaves_the_world_as_it_was() {
    let mut world = World::default();
    let id = world.spawn(EntityBuilder::new("A")).unwrap();
    let before = world.state_hash();
    for (name, value, message) in [
        ("Colour", Value::Vec3([0.0; 3]), "There is no attribute `Colour`; did you mean `Color`?"),
        ("Anchored", Value::Integer(1), "The attribute `Anchored` is a Boolean, not an Integer"),
        ("Size", Value::Vec3([1.0, f32::NAN, 1.0]), "`Size` must be finite"),
        ("Health", Value::Number(1e300), "`Health` must be finite"),
        ("Mass", Value::Integer(0), "`Mass` must be above 0"),
        ("Shape", Value::String("Cub".into()), "unknown shape `Cub`; did you mean `Cube`?"),
        ("Parent", Value::entity(7), "There is no entity 7"),
        ("Name", Value::String("x".repeat(5000).into()), "`Name` must be a string of at most 4096 bytes"),
        ("Id", Value::entity(2), "The attribute `Id` cannot be changed"),
    ] {
        assert_eq!(world.set_attribute(id, name, value).unwrap_err().to_string(), message);
    }
    assert_eq!(world.state_hash(), before);
}

#[test]
fn a_renderer_gets_what_is_enabled_and_visible() {
    let mut world = World::default();
    let turned = EntityBuilder::new("Pivot").position([0.0, 1.0, 0.0]).rotation(Quat::from_rotation_y(1.0));
    let pivot = world.spawn(turned).unwrap();
    let red = EntityBuilder::new("Ball").shape(Shape::Sphere).attribute("Color", Value::Vec3([1.0, 0.0, 0.0]));
    let ball = world.spawn(red.unwrap().parent(pivot)).unwrap();
    let hidden = EntityBuilder::new("Hidden").shape(Shape::Cube).attribute("Visible", Value::Boolean(false));
    world.spawn(hidden.unwrap()).unwrap();

    let [drawn] = &world.drawn()[..] else { panic!("{:?}", world.drawn()) };
    assert_eq!((drawn.id, &drawn.geometry, drawn.color), (ball, &Geometry::Shape(Shape::Sphere), [1.0, 0.0, 0.0, 1.0]));
    assert_eq!(Some(drawn.transform), world.transform(pivot));
    world.set_enabled(pivot, false).unwrap();
    assert_eq!(world.drawn(), []);
}

/// With recursion this overflows the stack, and with a walk for each entity it takes minutes.
#[test]
fn a_deep_chain_is_built_from_either_end_and_walked_in_linear_time() {
    const DEPTH: Id = 30_000;
    for downwards in [true, false] {
        let mut world = World::default();
        let ids = Vec::from_iter((0..DEPTH).map(|_| world.spawn(EntityBuilder::new("").position(Vec3::X)).unwrap()));
        let mut links = Vec::from_iter(ids.windows(2));
        if !downwards {
            links.reverse();
        }
        links.into_iter().for_each(|link| world.set_parent(link[1], link[0]).unwrap());
        for &id in &ids {
            world.set_position(id, world.position(id).unwrap().with_y(id as f32)).unwrap();
        }
        assert_eq!(world.position(DEPTH), Some(Vec3::new(DEPTH as f32, DEPTH as f32, 0.0)));
        world.set_enabled(1, false).unwrap();
        assert!(ids.iter().all(|&id| !world.is_enabled(id)));
        assert!(world.set_parent(1, DEPTH).is_err());
    }
}

#[test]
fn what_is_cached_agrees_with_a_walk_up_the_parents() {
    let mut world = World::default();
    (0..12).for_each(|_| _ = world.spawn(EntityBuilder::new("")));
    let mut seed = 1u32;
    let mut roll = |sides: u32| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 16) % sides
    };
    for _ in 0..5000 {
        let id = roll(12) + 1;
        match roll(3) {
            0 => _ = world.set_parent(id, roll(13)),
            1 => world.set_local_position(id, Vec3::X * roll(9) as f32).unwrap(),
            _ => world.set_enabled(id, roll(4) > 0).unwrap(),
        }
        let id = roll(12) + 1;
        let lineage = || std::iter::successors(Some(id), |&id| world.parent(id).filter(|&id| id != NO_ENTITY));
        let sum = lineage().map(|id| world.local_transform(id).unwrap().position).sum();
        let is_enabled = lineage().all(|id| world.attribute(id, "Enabled") == Ok(Value::Boolean(true)));
        assert_eq!((world.position(id), world.is_enabled(id)), (Some(sum), is_enabled));
    }
}

#[test]
fn a_broken_entity_names_its_line_and_the_cause() {
    for (keys, message) in [
        ("shape = 'Ball'", "4:9: unknown shape `Ball`; the shapes are Part, Cube, Sphere"),
        ("shape = 'Cube'; model = 'a.obj'", "5:10: an entity has a `shape` or a `model`, not both"),
        ("model = 'gone.obj'", "4:9: cannot read the model `gone.obj`"),
        ("model = '../a.obj'", "4:9: cannot read the model `../a.obj`: it is outside the project"),
        ("size = [1, -1, 1]", "4:8: `size` must be at least 0"),
        ("size = 2", "4:8: `size` must be a list of 3 finite numbers"),
        ("color = [255, 0, 0]", "4:9: `color` must be from 0 to 1"),
        ("color = '#ff0000'", "4:9: `color` must be a list of 3 or 4 numbers from 0 to 1"),
        ("mass = 0", "4:8: `mass` must be above 0"),
        ("anchored = 'true'", "4:12: `anchored` must be `true` or `false`, without quotes"),
        ("camera = 60", "4:10: `camera` must be `true`, `false` or a table"),
        ("camera = { fov = 180 }", "4:18: `fov` must be above 0 and below 180"),
        ("CanCollide = false", "4:1: unknown key `CanCollide`; did you mean `can_collide`?"),
    ] {
        let error = Project::new().scene(&entities(&[&format!("A;{keys}")])).error();
        assert!(error.starts_with(&format!("scenes/main.toml:{message}")), "{error}");
    }
}

#[test]
fn broken_settings_name_their_line_and_the_cause() {
    for (manifest, message) in [
        ("gravity = -9.81", "4:11: `gravity` must be a list of 3 finite numbers"),
        ("gravity = [0, 1e30, 0]", "4:11: `gravity` must be no stronger than 100000"),
        ("[navigation]\nradius = -1", "5:10: `radius` must be a number from 0 to 1000"),
        ("[navigation]\nhieght = 1", "5:1: unknown key `hieght`; did you mean `height`?"),
    ] {
        assert_eq!(Project::new().manifest(manifest).error(), format!("ophan.toml:{message}"));
    }
}
