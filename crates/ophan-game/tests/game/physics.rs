//! Bodies, forces and rays.

use crate::staging::{FLOOR, assert_at, assert_raises, position, updating};

const WEIGHTLESS: &str = "gravity = [0, 0, 0]";
/// A box 2 wide and deep and 1 high, with its origin in the middle of its base.
const SLAB: &str = "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nv -1 1 -1\nv 1 1 -1\nv 1 1 1\nv -1 1 1
f 1 2 3 4\nf 8 7 6 5\nf 5 6 2 1\nf 6 7 3 2\nf 7 8 4 3\nf 8 5 1 4\n";

#[test]
fn every_shape_rests_on_half_its_height() {
    for (shape, height) in [
        ("shape = 'Part'; size = [1, 3, 1]", 1.5),
        ("shape = 'Sphere'; size = [2, 2, 2]", 1.0),
        ("shape = 'Sphere'; size = [3, 1, 2]", 0.5),
        ("shape = 'Cylinder'; size = [1, 2, 1]", 1.0),
        ("shape = 'Cylinder'; size = [2, 1, 3]", 0.5),
        ("shape = 'Capsule'", 0.5),
        ("shape = 'Capsule'; size = [1, 3, 1]; upright = true", 1.5),
        ("shape = 'Capsule'; size = [1, 3, 2]; upright = true", 1.5),
        ("shape = 'Plane'", 0.0),
        ("shape = 'Rectangle2D'; size = [2, 1, 0]", 0.5),
        ("shape = 'Circle2D'; size = [2, 2, 0.1]", 1.0),
        ("model = 'slab.obj'; size = [1, 2, 1]", 0.0),
    ] {
        let mut played =
            updating("", &[FLOOR, &format!("A; position = [0, 2, 0]; {shape}")]).file("slab.obj", SLAB).load();
        played.step(90);
        assert!((position(&played, "A").y - height).abs() < 0.03, "{shape}: {}", position(&played, "A"));
    }
}

#[test]
fn planes_and_models_are_ground() {
    let scene = [
        "Plane; shape = 'Plane'; size = [4, 1, 4]; anchored = true",
        "Slab; model = 'slab.obj'; size = [2, 3, 2]; position = [9, 0, 0]; anchored = true",
        "A; shape = 'Sphere'; position = [0, 30, 0]",
        "B; shape = 'Cube'; position = [9, 5, 0]",
    ];
    let mut played = updating("", &scene).file("slab.obj", SLAB).load();
    played.step(200);
    assert_at(&played, "A", [0.0, 0.5, 0.0], 0.01);
    assert_at(&played, "B", [9.0, 3.5, 0.0], 0.02);
}

#[test]
fn only_enabled_loose_shapes_fall() {
    let scene = ["Loose; shape = 'Cube'", "Bare", "Fixed; shape = 'Cube'; anchored = true; position = [5, 0, 0]"];
    let off = ["Off; enabled = false", "Child; parent = 'Off'; shape = 'Cube'; position = [9, 0, 0]"];
    let script = "if (frame == 60) { SetEnabled(true, E('Off')); EditAttribute('Anchored', false, E('Fixed'));
        EditAttribute('Anchored', true, E('Loose')); }";
    let mut played = updating(script, &[&scene[..], &off].concat()).manifest("gravity = [0, 0, 2]").load();
    for (loose, others) in [(1.0, 0.0), (1.0, 1.0)] {
        played.step(60);
        assert_at(&played, "Loose", [0.0, 0.0, loose], 0.01);
        assert_at(&played, "Bare", [0.0; 3], 0.0);
        assert_at(&played, "Fixed", [5.0, 0.0, others], 0.01);
        assert_at(&played, "Off/Child", [9.0, 0.0, others], 0.01);
    }
}

#[test]
fn a_force_lasts_one_step_and_an_impulse_acts_at_once() {
    let script = "uint a = E('A');
        if (frame == 1) { ApplyForce(a, V(120, 0, 0)); ApplyForce(a, V(120, 0, 0)); }
        if (frame == 4) ApplyImpulse(a, V(0, 6, 0));
        if (frame == 5) { SetVelocity(a, V(0, 0, 1)); EditAttribute('Size', V(2, 2, 2), a); }
        print(R(GetVelocity(a)));";
    let console = updating(script, &["A; shape = 'Cube'; mass = 2"]).manifest(WEIGHTLESS).play(6);
    assert_eq!(console, ["0 0 0", "2 0 0", "2 0 0", "2 3 0", "0 0 1", "0 0 1"]);
}

#[test]
fn a_new_body_can_be_launched_at_once_and_a_slow_one_keeps_drifting() {
    let script = "if (frame == 1) { uint ball = Instance::Add('Sphere'); SetPosition(ball, V(0, 5, 0));
        ApplyImpulse(ball, V(0.02f, 0, 0)); SetAngularVelocity(ball, V(0, 45, 0)); }
        if (frame == 121) print(R(GetForward(E('Sphere'))), '|', R(GetAngularVelocity(E('Sphere'))));";
    let mut played = updating(script, &[]).manifest(WEIGHTLESS).load();
    assert_eq!(played.step(121), ["-1 0 0 | 0 45 0"]);
    assert_at(&played, "Sphere", [0.04, 5.0, 0.0], 0.001);
}

#[test]
fn what_has_no_loose_body_is_not_pushed() {
    let script = "for (uint e = 1; e <= 2; e++) { SetVelocity(e, V(1, 0, 0)); ApplyImpulse(e, V(1, 0, 0));
        if (frame == 2) print(R(GetVelocity(e)), '|', GetPosition(e).x); }";
    assert_eq!(updating(script, &[FLOOR, "Bare"]).play(2), ["0 0 0 | 0", "0 0 0 | 0"]);
}

#[test]
fn bounce_and_friction_are_felt_on_a_plain_floor() {
    let scene = [
        FLOOR,
        "Ball; shape = 'Sphere'; bounce = 0.8; position = [0, 2.5, 5]",
        "Ice; shape = 'Cube'; friction = 0; position = [0, 0.5, 0]",
        "Wood; shape = 'Cube'; position = [0, 0.5, 2]",
    ];
    let script = "if (frame == 1) { SetVelocity(E('Ice'), V(3, 0, 0)); SetVelocity(E('Wood'), V(3, 0, 0)); }";
    let mut played = updating(script, &scene).load();
    played.step(70);
    assert_at(&played, "Ball", [0.0, 0.5 + 2.0 * 0.64, 5.0], 0.2);
    assert_at(&played, "Ice", [3.45, 0.5, 0.0], 0.05);
    assert_at(&played, "Wood", [0.92, 0.5, 2.0], 0.1);
}

#[test]
fn a_box_slides_over_the_seams_of_a_tiled_floor() {
    let tiles =
        Vec::from_iter((0..12).map(|x| format!("Tile; shape = 'Cube'; position = [{x}, -0.5, 0]; anchored = true")));
    let mut scene = vec!["A; shape = 'Cube'; upright = true; position = [0, 0.5, 0]"];
    scene.extend(tiles.iter().map(String::as_str));
    let mut played = updating("SetVelocity(1, V(4, GetVelocity(1).y, 0));", &scene).load();
    played.step(151);
    assert_at(&played, "A", [9.9, 0.5, 0.0], 0.1);
}

#[test]
fn an_upright_body_does_not_topple() {
    let post = |name, keys| format!("{name}; shape = 'Cube'; size = [0.5, 3, 0.5]; rotation = [0, 0, 20]; {keys}");
    let scene = [FLOOR, &post("A", "position = [0, 2, 0]; upright = true"), &post("B", "position = [0, 2, 3]")];
    let script = "if (frame == 200) print(R(GetUp(E('A')).y), R(abs(GetUp(E('B')).y)));";
    assert_eq!(updating(script, &scene).play(200), ["0.94 0"]);
}

#[test]
fn a_moved_anchored_body_carries_and_pushes() {
    let scene = [
        FLOOR,
        "Rig",
        "Lift; parent = 'Rig'; shape = 'Cube'; size = [4, 1, 4]; position = [0, 3, 5]; anchored = true",
        "Rider; shape = 'Cube'; position = [0, 4, 5]",
        "Plough; parent = 'Floor'; shape = 'Cube'; position = [-1, 1, 0]",
        "Crate; shape = 'Cube'; position = [0, 0.5, 0]",
    ];
    // Both wait until what they are to move has fallen asleep, and do so again half way.
    let script = "if ((frame - 1) / 60 % 3 == 2) { SetPosition(E('Rig'), GetPosition(E('Rig')) + V(1, 1, 0) / 60);
        uint plough = E('Floor/Plough'); SetPosition(plough, GetPosition(plough) + V(1, 0, 0) / 60); }";
    let mut played = updating(script, &scene).load();
    played.step(400);
    assert_at(&played, "Rider", [2.2, 6.0, 5.0], 0.3);
    assert_at(&played, "Crate", [2.1, 0.5, 0.0], 0.15);
}

#[test]
fn a_sleeping_body_falls_when_its_ground_goes() {
    for change in [
        "DestroyEntity(1)",
        "SetEnabled(false, 1)",
        "EditAttribute('CanCollide', false, 1)",
        "EditAttribute('CanCollide', false, 2)",
        "SetPosition(1, V(500, 0, 0))",
        "SetPosition(2, V(500, 0.5f, 0))",
    ] {
        let script = format!("if (frame == 100) {change};");
        let mut played = updating(&script, &[FLOOR, "A; shape = 'Cube'; position = [0, 0.5, 0]"]).load();
        played.step(160);
        assert!(position(&played, "A").y < -4.0, "{change}: {}", position(&played, "A"));
    }
}

#[test]
fn shapes_under_a_body_are_part_of_it() {
    let scene = [
        FLOOR,
        "Top; shape = 'Cube'; position = [0, 4, 0]",
        "Joint; parent = 'Top'; position = [0, -1, 0]",
        "Foot; parent = 'Top/Joint'; shape = 'Cube'; size = [3, 1, 3]; position = [0, -1, 0]; mass = 3",
        "Aura; parent = 'Top'; shape = 'Sphere'; position = [5, 0, 0]; can_collide = false; mass = 50",
    ];
    let script = "if (frame == 91) { ApplyImpulse(4, V(0, 4, 0)); print(R(GetVelocity(2))); SetParent(4, 0, true); }";
    let mut played = updating(script, &scene).load();
    played.step(90);
    assert_at(&played, "Top", [0.0, 2.5, 0.0], 0.02);
    assert_at(&played, "Top/Joint/Foot", [0.0, 0.5, 0.0], 0.02);
    assert_eq!(played.step(90), ["0 1 0"]);
    assert_at(&played, "Top", [0.0, 1.5, 0.0], 0.05);
}

#[test]
fn a_bullet_does_not_pass_through_a_wall_or_a_crate() {
    for wall in ["anchored = true", "mass = 1000"] {
        let scene = [
            "Shot; shape = 'Sphere'; size = [0.1, 0.1, 0.1]",
            &format!("Wall; shape = 'Cube'; size = [0.2, 4, 4]; position = [27, 0, 0]; {wall}"),
        ];
        let mut played = updating("if (frame == 1) SetVelocity(1, V(600, 0, 0));", &scene).manifest(WEIGHTLESS).load();
        played.step(10);
        assert!(position(&played, "Shot").x < position(&played, "Wall").x, "{wall}");
    }
}

#[test]
fn a_ray_sees_the_world_as_it_is_now() {
    let cast = "if (Raycast(V(0, 5, 0), V(0, -2, 0), reach, hit))
        print(GetName(hit.entityId), hit.distance, R(hit.position), '|', hit.normal); else print('none');";
    let steps = [
        "",
        "reach = 4.9f;",
        "reach = 5;",
        "uint box = Instance::Add('Cube'); SetPosition(box, V(0, 2, 0));",
        "SetPosition(box, V(0, 3, 0));",
        "EditAttribute('Size', V(1, 6, 1), box);",
        "EditAttribute('Size', V(1, 2, 1), box);",
        "EditAttribute('CanCollide', false, box);",
        "EditAttribute('Shape', 'Plane', 1); reach = 5.4f;",
        "SetEnabled(false, 1);",
    ];
    let script = format!("RayHit hit; float reach = 50; {}", steps.map(|step| format!("{step} {cast}")).concat());
    let floor = "Floor 5 0 0 0 | (0, 1, 0)";
    let expected = [
        floor,
        "none",
        floor,
        "Cube 2.5 0 2.5 0 | (0, 1, 0)",
        "Cube 1.5 0 3.5 0 | (0, 1, 0)",
        floor,
        "Cube 1 0 4 0 | (0, 1, 0)",
        floor,
        "none",
        "none",
    ];
    let console = updating(&script, &[FLOOR]).play(1);
    assert_eq!(console, expected);
}

#[test]
fn a_ray_skips_the_whole_body_that_it_starts_in() {
    let scene = [
        FLOOR,
        "Player; shape = 'Capsule'; size = [1, 2, 1]; position = [0, 3, 0]",
        "Boots; parent = 'Player'; shape = 'Cube'; position = [0, -1.5, 0]",
        "Statue; model = 'slab.obj'; position = [5, 1, 0]; anchored = true",
    ];
    let script =
        "array<Vector3> origins = {V(0, 3, 0), V(0, 1, 0), V(5, 1.5f, 0), V(5, 3, 0), V(8, 0, 0), V(8, -0.5f, 0)};
        for (uint i = 0; i < origins.length(); i++) {
            RayHit hit; print(Raycast(origins[i], V(0, -1, 0), 1e38f, hit) ? GetName(hit.entityId) : 'none');
        }
        RayHit hit; print(Raycast(V(8, 1, 0), V(0, 0, 0), 9, hit), Raycast(V(8, 1, 0), V(0, -1, 0), -9, hit));";
    let console = updating(script, &scene).manifest(WEIGHTLESS).file("slab.obj", SLAB).play(1);
    assert_eq!(console, ["Floor", "Floor", "Floor", "Statue", "Floor", "none", "false false"]);
}

#[test]
fn misuse_raises_an_error() {
    for (statement, message) in [
        ("ApplyForce(9, V(0, 0, 0));", "There is no entity 9"),
        ("GetVelocity(9);", "There is no entity 9"),
        ("ApplyImpulse(1, V(sqrt(-1), 0, 0));", "The impulse is not finite"),
        ("RayHit hit; Raycast(V(0, 0, 0), V(sqrt(-1), 0, 0), 1, hit);", "The direction is not finite"),
        ("RayHit hit; Raycast(V(0, 0, 0), V(1, 0, 0), sqrt(-1), hit);", "The distance is not a number"),
        ("EditAttribute('Model', 'gone.obj', 1);", "gone.obj: cannot read it"),
    ] {
        assert_raises(statement, &[FLOOR], message);
    }
}

#[test]
fn a_crowd_in_one_spot_collides_once_it_has_parted() {
    let script = "if (frame == 1) for (int i = 0; i < 300; i++) {
        uint bit = Instance::Add('Sphere'); EditAttribute('Size', V(0.2f, 0.2f, 0.2f), bit); SetPosition(bit, V(0, 1, 0));
        SetVelocity(bit, V(i % 20 - 10, 0, i / 20 - 7) / 2); }";
    let mut played = updating(script, &[FLOOR]).load();
    let console = played.step(40);
    assert!(matches!(&console[..], [notice] if notice.starts_with("[notice] over 256 loose bodies")), "{console:?}");
    let world = played.game.world();
    assert!(world.entities()[1..].iter().all(|&id| world.position(id).unwrap().y > 0.0));
}

#[test]
fn absurd_numbers_leave_the_world_finite() {
    let script = "array<float> scale = {0, 1e-30f, 1e-3f, 1, 1, 1, 1, 5, 1e3f, 9e5f, 1e12f, 3e38f};
        array<string> shapes = {'Cube', 'Sphere', 'Cylinder', 'Capsule', 'Plane', 'Circle2D', 'slab.obj', 'flat.obj'};
        if (frame < 20) AttachScript(Instance::Add(shapes[Random::Int(0, 7)]), 'ear.as', 'Ear');
        for (int turn = 0; turn < 4; turn++) {
            uint e = Random::Int(2, frame < 20 ? frame + 1 : 20);
            Vector3 v = V(scale[Random::Int(0, 11)], scale[Random::Int(0, 11)], scale[Random::Int(0, 11)]);
            RayHit hit;
            try { switch (Random::Int(0, 11)) {
                case 0: EditAttribute('Size', v, e); break;
                case 1: EditAttribute('Mass', v.x, e); EditAttribute('Friction', v.y, e); break;
                case 2: EditAttribute('Anchored', v.x > 1, e); EditAttribute('Bounce', 1, e); break;
                case 3: SetPosition(e, v); break;
                case 4: SetPosition(e, V(0, 1, 0)); break;
                case 5: ApplyForce(e, v); ApplyImpulse(e, -v); break;
                case 6: SetAngularVelocity(e, v); break;
                case 7: SetParent(e, Random::Int(0, 20)); break;
                case 8: SetParent(e, 0); EditAttribute('CanCollide', v.x > 0, e); break;
                case 9: EditAttribute('Rotation', v, e); break;
                default: Raycast(v, -v, v.x, hit);
            } } catch {}
        }";
    let project =
        updating(script, &[FLOOR]).file("slab.obj", SLAB).file("flat.obj", "v 0 0 0\nv 1 1 0\nv 0 1 1\nf 1 2 3");
    let mut project = project.file("ear.as", "class Ear { void OnCollisionStay(uint other) {} }");
    for seed in 0..2 {
        project = project.manifest(&format!("seed = {seed}"));
        let mut played = project.load();
        assert_eq!(played.step(150), [""; 0]);
        let world = played.game.world();
        assert!(world.entities().into_iter().all(|id| world.local_transform(id).unwrap().position.is_finite()));
    }
}
