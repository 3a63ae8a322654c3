//! Clips, and what they move.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::gltf_file::{CUBE_MESH, GltfFile};
use crate::harness::Project;
use crate::staging::entities;

const QUARTER_TURN_ABOUT_Z: [f32; 8] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];
const ENTITY: &str = "[[entity]]\nname = 'It'\nid = 1\nmodel = 'it.glb'\nanchored = true\n";

/// One box, which each clip moves as a whole.
fn slab() -> GltfFile {
    let along_x = [0.0, 0.0, 0.0, 4.0, 0.0, 0.0];
    let spline = [[0.0; 3], [0.0; 3], [8.0, 0.0, 0.0], [0.0; 3], [4.0, 0.0, 0.0], [0.0; 3]];
    GltfFile::new(&format!(r#"{CUBE_MESH}, "nodes": [{{"name": "Slab", "mesh": 0}}, {{"name": "Lamp"}}]"#))
        .clip("slide", 0, "translation", "LINEAR", &along_x)
        .clip("jump", 0, "translation", "STEP", &along_x)
        .clip("ease", 0, "translation", "CUBICSPLINE", spline.as_flattened())
}

/// A box that is skinned to an arm, whose hand is 2 along X from its shoulder.
fn arm() -> GltfFile {
    let unbind_hand = glam::Mat4::from_translation(glam::Vec3::NEG_X * 2.0).to_cols_array();
    GltfFile::new(
        r#""meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}, "indices": 1}]}],
           "skins": [{"joints": [3], "inverseBindMatrices": 4}],
           "nodes": [{"name": "Rig", "children": [1, 2]}, {"mesh": 0, "skin": 0}, {"name": "Shoulder", "children": [3]},
                     {"name": "Hand", "translation": [2, 0, 0]}]"#,
    )
    .bytes("VEC4", &[0; 32])
    .floats("VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(8))
    .floats("MAT4", &unbind_hand)
    .clip("raise", 2, "rotation", "LINEAR", &QUARTER_TURN_ABOUT_Z)
    .clip("reach", 2, "scale", "LINEAR", &[1.0, 1.0, 1.0, 3.0, 1.0, 1.0])
}

/// Runs `start`, and then `report` in every fifteenth frame, which is every quarter of a second.
fn project(model: &GltfFile, start: &str, report: &str, scene: &str) -> Project {
    let script = format!(
        "float round(float x) {{ return Math::Round(x * 100) / 100 + 0; }}
         Vector3 round(Vector3 v) {{ return Vector3(round(v.x), round(v.y), round(v.z)); }}
         class Main {{ int frame; void Start() {{ {start} }} void Update() {{ if (++frame % 15 == 0) {{ {report} }} }} }}"
    );
    Project::with_script(&script, &format!("{ENTITY}{scene}")).file("it.glb", model.binary())
}

#[track_caller]
fn xs(start: &str, each_quarter: &str) -> String {
    project(&slab(), start, &format!("print(round(GetPosition(1).x)); {each_quarter}"), "").play(75).join(" ")
}

#[test]
fn each_interpolation_moves_the_entity() {
    assert_eq!(xs("PlayAnimation(1, 'slide', false);", ""), "1 2 3 4 4");
    assert_eq!(xs("PlayAnimation(1, 'jump', false);", ""), "0 0 0 4 4");
    assert_eq!(xs("PlayAnimation(1, 'ease', false);", ""), "1.75 3 3.75 4 4");
}

#[test]
fn a_clip_loops_at_its_speed_until_it_is_stopped() {
    assert_eq!(xs("PlayAnimation(1, 'slide');", "PlayAnimation(1, 'slide');"), "1 2 3 4 1");
    assert_eq!(xs("SetAnimationSpeed(1, 1.5f); PlayAnimation(1, 'slide');", ""), "1.5 3 0.5 2 3.5");
    assert_eq!(xs("PlayAnimation(1, 'slide', false); SetAnimationSpeed(1, -1);", ""), "3 2 1 0 0");
    assert_eq!(xs("PlayAnimation(1, 'slide');", "SetTimeScale(0.5f);"), "1 1.5 2 2.5 3");
    assert_eq!(xs("PlayAnimation(1, 'slide');", "if (frame == 30) StopAnimation(1);"), "1 2 2 2 2");
    assert_eq!(xs("PlayAnimation(1, 'slide');", "if (frame == 30) PlayAnimation(1, 'ease');"), "1 2 1.75 3 3.75");
    assert_eq!(xs("PlayAnimation(1, 'slide');", "SetEnabled(frame != 15, 1);"), "1 1 2 3 4");
}

#[test]
fn scripts_can_ask_what_plays() {
    let start = "print(join(GetAnimationClips(1), ',')); SetAnimationSpeed(1, 2); PlayAnimation(1, 'ease', false);";
    let console = project(&slab(), start, "print(GetAnimationTime(1), GetAnimation(1));", "").play(30);
    assert_eq!(console, ["slide,jump,ease", "0.5 ease", "1 "]);
}

#[test]
fn root_motion_is_in_the_entitys_space_and_adds_to_a_scripts() {
    let report = "print(round(GetPosition(1)), round(GetNodePosition(1, 'Slab'))); SetPosition(1, GetPosition(1) + Vector3::Up);";
    let placed = "position = [10, 0, 0]\nrotation = [0, 90, 0]\nsize = [2, 2, 2]";
    let console = project(&slab(), "PlayAnimation(1, 'slide');", report, placed).play(30);
    assert_eq!(console, ["(10, 0, -2) (10, 0, -2)", "(10, 1, -4) (10, 1, -4)"]);
}

#[test]
fn bones_move_children_and_the_pose() {
    let report =
        "if (frame % 30 == 0) print(round(GetNodePosition(1, 'Hand')), round(GetNodeRotation(1, 'Hand').toEuler().z),
                                            round(GetPosition(3)), GetPosition(1));";
    let children = "position = [0, 0, 5]\n[[entity]]\nname = 'Hand'\nid = 2\nparent = 'It'
                    [[entity]]\nname = 'Sword'\nid = 3\nparent = 'It/Hand'\nposition = [1, 0, 0]";
    let mut played = project(&arm(), "PlayAnimation(1, 'raise');", report, children).load();
    assert_eq!(played.step(60), ["(1.41, 1.41, 5) 45 (2.12, 2.12, 5) (0, 0, 5)", "(0, 2, 5) 90 (0, 3, 5) (0, 0, 5)"]);

    let (model, pose) = played.game.posed_model(1).unwrap();
    let joint = glam::Mat4::from_cols_array(&model.joint_matrices(1, &pose).unwrap()[0]);
    assert!(joint.transform_point3(glam::Vec3::X).abs_diff_eq(glam::Vec3::Y, 1e-5), "{joint}");

    let scaled = project(&arm(), "PlayAnimation(1, 'reach');", "print(round(GetNodePosition(1, 'Hand').x));", "");
    assert_eq!(scaled.play(30), ["3", "4"]);
}

#[test]
fn an_animated_platform_carries_and_pushes() {
    let scene = "size = [4, 1, 4]
        [[entity]]\nname = 'Rider'\nid = 2\nshape = 'Cube'\nposition = [0, 1, 0]\nfriction = 1
        [[entity]]\nname = 'Crate'\nid = 3\nshape = 'Cube'\nposition = [3, 0, 0]
        [[entity]]\nname = 'Floor'\nshape = 'Cube'\nanchored = true\nposition = [0, -1, 0]\nsize = [40, 1, 40]";
    let start = "SetAnimationSpeed(1, 0.1f); PlayAnimation(1, 'slide');";
    let report = "if (frame == 120) print(round(GetPosition(1).x), GetPosition(2).x > 2.7f, GetPosition(3).x > 5.5f);";
    assert_eq!(project(&slab(), start, report, scene).play(120), ["3.2 true true"]);
}

#[test]
fn a_destroyed_entity_stops_playing() {
    let mut played = project(&slab(), "PlayAnimation(1, 'slide');", "DestroyEntity(1);", "").load();
    assert_eq!(played.step(20), [""; 0]);
    assert!(played.game.posed_model(1).is_none());
}

#[test]
fn mistakes_are_explained() {
    for (call, cause) in [
        ("PlayAnimation(1, 'Slide')", "it.glb has no clip `Slide`; did you mean `slide`?"),
        ("PlayAnimation(1, 'backflip')", "it.glb has no clip `backflip`; it has `slide`, `jump`, `ease`"),
        ("GetNodePosition(1, 'Slob')", "it.glb has no node `Slob`; did you mean `Slab`?"),
        ("PlayAnimation(CreateEntity(), 'slide')", "Entity 2 has no model"),
        ("StopAnimation(9)", "There is no entity 9"),
        ("SetAnimationSpeed(1, sqrt(-1))", "The speed is not finite"),
    ] {
        let console = project(&slab(), &format!("{call};"), "", "").play(1);
        assert!(console[0].ends_with(cause), "{console:?}");
    }
}

#[test]
fn clips_and_agents_move_after_the_fixed_steps_and_before_the_updates() {
    let script = "class Main {
        void Start() { PlayAnimation(1, 'slide', false); SetNavTarget(3, Vector3(4, 0, 0), 6); }
        void Report() { print(GetPosition(1).x > 0, GetPosition(3).x > 0); }
        void FixedUpdate() { Report(); }
        void Update() { Report(); }
    }";
    let ground =
        "Ground; id = 2; shape = 'Cube'; size = [12, 1, 12]; position = [0, -2, 0]; anchored = true; navigable = true";
    let scene = ENTITY.to_owned() + &entities(&[ground, "Agent; id = 3; position = [0, -1, 3]"]);
    let project = Project::with_script(script, &scene).file("it.glb", slab().binary());
    assert_eq!(project.play(1), ["false false", "true true"]);
}
