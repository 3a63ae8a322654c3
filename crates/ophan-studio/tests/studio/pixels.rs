//! What a game looks like. These need a graphics adapter, so they run only with `--ignored`.

use std::fs;

use image::RgbImage;
use ophan_game::Game;

const CAMERA: &str = "[[entity]]\ncamera = true\nposition = [0, 0, 5]\n";
const MIDDLE: (u32, u32) = (640, 360);

/// The last of so many frames of a scene, whose script runs `statements` in each `Update`.
fn picture(entities: &str, statements: &str, files: &[(&str, &[u8])], frames: u32) -> RgbImage {
    let folder = tempfile::tempdir().unwrap();
    let (scene, script) = (
        format!("version = 1\n[[script]]\nfile = 'a.as'\n{entities}"),
        format!("class A {{ void Update() {{ {statements} }} }}"),
    );
    let own: [(_, &[u8]); 3] = [
        ("ophan.toml", b"version = 1\nstart_scene = 'main'"),
        ("scenes/main.toml", scene.as_bytes()),
        ("a.as", script.as_bytes()),
    ];
    fs::create_dir(folder.path().join("scenes")).unwrap();
    own.iter().chain(files).for_each(|(path, bytes)| fs::write(folder.path().join(path), bytes).unwrap());
    let mut game = Game::builder().console(|entry| panic!("{entry}")).load(folder.path()).unwrap();
    (0..frames).for_each(|_| game.step());
    ophan_studio::play::screenshot(&game).unwrap()
}

fn thing(keys: &str) -> String {
    format!("[[entity]]\nanchored = true\n{}\n", keys.replace(';', "\n"))
}

/// The channel that is at least twice each of the others, if there is one.
fn hue(picture: &RgbImage, (x, y): (u32, u32)) -> Option<char> {
    let pixel = picture[(x, y)].0.map(u32::from);
    let stands_out = |channel: usize| (0..3).all(|other| other == channel || pixel[channel] > 2 * pixel[other]);
    (0..3).find(|&channel| stands_out(channel)).map(|channel| ['r', 'g', 'b'][channel])
}

#[test]
#[ignore = "needs a graphics adapter"]
fn each_shape_has_its_outline_and_its_colour() {
    // The corner is inside a square of side 2 at this distance, and outside a circle.
    let corner = (MIDDLE.0 + 110, MIDDLE.1 - 110);
    let shapes = [
        ("Cube", true),
        ("Cylinder", true),
        ("Rectangle2D", true),
        ("Sphere", false),
        ("Circle2D", false),
        ("Capsule", false),
    ];
    for (shape, fills_corner) in shapes {
        let picture =
            picture(&(thing(&format!("shape = '{shape}'; size = [2, 2, 2]; color = [1, 0, 0]")) + CAMERA), "", &[], 1);
        assert_eq!(
            [MIDDLE, corner, (100, 100)].map(|at| hue(&picture, at)),
            [Some('r'), fills_corner.then_some('r'), None],
            "{shape}"
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn near_things_hide_far_ones_unless_they_are_clear() {
    let wall = thing("shape = 'Cube'; size = [9, 9, 1]; position = [0, 0, -2]; color = [0, 1, 0]") + CAMERA;
    let middle = |keys: &str| {
        picture(&(thing(&format!("shape = 'Cube'; {keys}")) + &wall), "", &[], 1)[MIDDLE].0.map(|it| it > 60)
    };
    assert_eq!(middle("color = [1, 0, 0]"), [true, false, false]);
    assert_eq!(middle("color = [1, 0, 0, 0.5]"), [true, true, false]);
    assert_eq!(middle("color = [1, 0, 0]; visible = false"), [false, true, false]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_scene_without_a_camera_is_in_view_and_has_shadows() {
    let floor = thing("shape = 'Plane'; size = [10, 1, 10]; position = [90, 0, 0]; color = [0, 1, 0]");
    let shades = |entities: &str| {
        let picture = picture(entities, "", &[], 1);
        let greens =
            picture.enumerate_pixels().filter(|&(x, y, pixel)| hue(&picture, (x, y)) == Some('g') && pixel[0] < 50);
        let greens: Vec<_> = greens.map(|(.., pixel)| pixel[1]).collect();
        (greens.iter().filter(|&&green| green > 220).count(), greens.iter().filter(|&&green| green < 190).count())
    };
    let (bare, shaded) =
        (shades(&floor), shades(&(floor.clone() + &thing("shape = 'Cube'; position = [90, 2, 0]; size = [2, 1, 2]"))));
    assert!(bare.0 > 100_000 && bare.1 == 0 && shaded.1 > 2000, "{bare:?} {shaded:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_model_has_its_texture() {
    let mut png = std::io::Cursor::new(Vec::new());
    RgbImage::from_fn(8, 8, |_, y| if y < 4 { [255, 0, 0] } else { [0, 255, 0] }.into())
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let obj = b"mtllib m.mtl\nusemtl a\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4";
    let files: [(_, &[u8]); 3] =
        [("m.obj", obj), ("m.mtl", b"newmtl a\nKd 1 1 1\nmap_Kd m.png"), ("m.png", png.get_ref())];
    let picture = picture(&(thing("model = 'm.obj'") + CAMERA), "", &files, 1);
    assert_eq!([300, 420].map(|y| hue(&picture, (640, y))), [Some('r'), Some('g')]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_clip_bends_a_skin() {
    // A triangle whose top corner belongs to a bone, which the clip raises by 2 in a second.
    let floats = [
        -1.0f32, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 0.2, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0,
        0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0,
    ];
    let bytes = [floats.map(f32::to_le_bytes).as_flattened(), &[0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0]].concat();
    let gltf = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1, 2]}], "nodes": [{"mesh": 0, "skin": 0}, {}, {}],
        "skins": [{"joints": [1, 2]}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 4}}]}],
        "animations": [{"name": "Rise", "samplers": [{"input": 2, "output": 3}], "channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}]}],
        "buffers": [{"uri": "m.bin", "byteLength": 128}], "bufferViews": [{"buffer": 0, "byteLength": 128}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 0.2, 0]},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC4"},
            {"bufferView": 0, "byteOffset": 84, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1]},
            {"bufferView": 0, "byteOffset": 92, "componentType": 5126, "count": 2, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 116, "componentType": 5121, "count": 3, "type": "VEC4"}]}"#;
    let hues = |frames| {
        let scene = thing("model = 'm.gltf'; color = [1, 0, 0]") + CAMERA;
        let picture = picture(
            &scene,
            "if (GetFrame() == 1) PlayAnimation(1, 'Rise');",
            &[("m.gltf", gltf.as_bytes()), ("m.bin", &bytes)],
            frames,
        );
        [240, 440].map(|y| hue(&picture, (640, y)))
    };
    assert_eq!([hues(1), hues(50)], [[None, Some('r')], [Some('r'), Some('r')]]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn scripts_draw_bars_text_and_lines() {
    let statements = "DrawProgressBar(100, 100, 400, 40, 0.5f); DrawText('WWWW', 900, 100, 80);
        DebugDrawLine(Vector3(-1, 0, 0), Vector3(1, 0, 0), Color(1, 0, 0, 1)); DebugDrawSphere(Vector3(0, -2, 0), 0.5f, Color(1, 0, 0, 1));";
    let (bare, drawn) = (picture(CAMERA, "", &[], 1), picture(CAMERA, statements, &[], 1));
    let changed = |xs: std::ops::Range<u32>, ys: std::ops::Range<u32>| {
        xs.flat_map(|x| ys.clone().map(move |y| (x, y))).filter(|&at| bare[at] != drawn[at]).count()
    };
    assert_ne!(drawn[(200, 120)], drawn[(400, 120)]);
    assert!(
        changed(900..1200, 100..180) > 2000 && changed(520..760, 357..363) >= 240 && changed(560..720, 530..690) > 300
    );
    assert_eq!(changed(0..1280, 200..340), 0);
}
