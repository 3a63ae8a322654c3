//! Reading OBJ, glTF and GLB files.

use std::rc::Rc;

use ophan_game::{Model, Transparency};

use crate::gltf_file::{CUBE_MESH, GltfFile};
use crate::harness::Project;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn read(project: &Project, path: &str) -> Result<Rc<Model>, String> {
    project.load().game.model(path).map_err(|error| error.to_string())
}

fn cube() -> GltfFile {
    let nodes = r#""nodes": [{"name": "Box", "mesh": 0}, {"name": "Top", "children": [0], "translation": [0, 2, 0]}]"#;
    GltfFile::new(&format!("{CUBE_MESH}, {nodes}")).clip("slide", 0, "translation", "LINEAR", &[0.0; 6])
}

#[test]
fn an_obj_has_objects_materials_and_textures() {
    let obj = format!(
        "\u{FEFF}mtllib old paint.mtl\n{SQUARE}vt 0 1\nvn 0 0 1\no Door\nusemtl glass\nf 1/1/1 2/1/1 \\\n 3/1/1 4/1/1 # a quad\n\
         usemtl bare\nf -4 -3 -2\nl 1 2\ng Step\nv 0 0 1 1 0 0\nf 1//1 2//1 5//1"
    );
    let project = Project::new()
        .file("art/door.obj", obj.replace('\n', "\r\n"))
        .file("art/door.obj.rmeta", "version = 1\nid = 'front door'")
        .file(
            "art/old paint.mtl",
            "newmtl unused\nKd 1 0 0\nnewmtl glass\nKd 0.5\nd 0.25\nmap_Kd -s 2 2 maps\\Wavy glass.png",
        )
        .file("art/maps/wavy glass.png", "pixels");
    let model = read(&project, "art\\Door.obj").unwrap();
    assert_eq!(model.id(), "front door");
    assert_eq!(
        Vec::from_iter(model.nodes().iter().map(|node| (&*node.name, node.meshes.clone()))),
        [("Door", 0..2), ("Step", 2..3)]
    );

    let [quad, bare, step] = model.meshes() else { panic!("{model:?}") };
    assert_eq!((&*quad.triangles, quad.positions[2]), (&[[0, 1, 2], [0, 2, 3]][..], [1.0, 1.0, 0.0]));
    assert_eq!((quad.uvs[3], quad.normals[3], bare.normals.len()), ([0.0, 0.0], [0.0, 0.0, 1.0], 0));
    assert_eq!(step.colors, [[1.0; 4], [1.0; 4], [1.0, 0.0, 0.0, 1.0]]);
    let glass = &model.materials()[quad.material.unwrap()];
    assert_eq!((glass.base_color, glass.transparency), ([0.5, 0.5, 0.5, 0.25], Transparency::Blend));
    assert_eq!(&*model.textures()[glass.base_color_texture.unwrap()].bytes, b"pixels");
}

#[test]
fn a_concave_face_keeps_its_outline() {
    let corners = "v 2 0 -1\nv 1 0 -1\nv 1 0 -2\nv 0 0 -2\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6";
    let model = read(&Project::new().file("ell.obj", corners), "ell.obj").unwrap();
    let mesh = &model.meshes()[0];
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| glam::Vec3::from(mesh.positions[corner as usize]));
        (b - a).cross(c - a).y / 2.0
    };
    assert!(mesh.triangles.iter().all(|triangle| area(triangle) >= 0.0), "{mesh:?}");
    assert_eq!(mesh.triangles.iter().map(area).sum::<f32>(), 3.0);
}

#[test]
fn a_model_does_without_a_missing_library() {
    let project = Project::new().file("a.obj", format!("mtllib ../a.mtl\n{SQUARE}f 1 2 3"));
    let mut played = project.scene("[[entity]]\nname = 'A'\nmodel = 'a.obj'").load();
    let notice = "[notice] a.obj: cannot read `../a.mtl`: it is outside the project; the model is drawn without it";
    assert_eq!(played.step(1), [notice]);
}

#[test]
fn a_broken_obj_gives_its_line() {
    for (last, cause) in [
        ("f 1 2 5", "a.obj:5: there is no vertex 5; 4 come before this"),
        ("f 0 1 2", "a.obj:5: there is no vertex 0"),
        ("f 1 2 3/-9223372036854775808", "a.obj:5: there is no texture coordinate -9223372036854775808"),
        ("f 1 2", "a.obj:5: a face needs at least 3 corners"),
        ("v 1,5 0 0", "a.obj:5: `1,5` is not a finite number"),
        ("v nan 0 0", "a.obj:5: `nan` is not a finite number"),
        ("vn 1", "a.obj:5: `vn` needs 3 numbers"),
        ("", "a.obj: it has no faces"),
        ("mtllib a.mtl\nusemtl m\nf 1 2 3", "a.mtl:2: `red` is not a finite number"),
    ] {
        let project = Project::new().file("a.obj", format!("{SQUARE}{last}")).file("a.mtl", "newmtl m\nKd red");
        let error = read(&project, "a.obj").unwrap_err();
        assert!(error.starts_with(cause), "{error}");
    }
}

#[test]
fn gltf_is_the_same_in_each_container() {
    let project = Project::new()
        .file("a.gltf", format!("\u{FEFF}{}", cube().embedded()))
        .file("b.GLB", cube().binary())
        .file("art/c.gltf", cube().json(Some("c%20data.bin")))
        .file("art/c data.bin", cube().buffer());
    for path in ["a.gltf", "b.GLB", "art/c.gltf"] {
        let model = read(&project, path).unwrap();
        let [top, child] = model.nodes() else { panic!("{model:?}") };
        assert_eq!((model.id(), &*top.name, child.parent, child.meshes.clone()), (path, "Top", Some(0), 0..1));
        assert_eq!((model.meshes()[0].triangles.len(), model.meshes()[0].positions[7]), (12, [0.5; 3]));
        assert_eq!(model.rest_pose().matrix(1).unwrap()[12..], [0.0, 2.0, 0.0, 1.0]);
        assert!(model.clip_names().eq(["slide"]));
    }
}

#[test]
fn gltf_may_have_decimal_integers_and_empty_scenes() {
    let json = cube().embedded().replace(r#""count": 8"#, r#""count": 8.0"#);
    let json = json.replace(r#""nodes": ["#, r#""scenes": [{"nodes": [1e0]}, {"name": "Empty"}], "nodes": ["#);
    let model = read(&Project::new().file("a.gltf", json), "a.gltf").unwrap();
    assert_eq!((model.nodes()[1].meshes.len(), model.meshes()[0].positions.len()), (1, 8));
}

#[test]
fn gltf_has_materials_strips_sparse_data_and_a_scene() {
    let file = GltfFile::new(
        r#""meshes": [{"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 2}, "mode": 5, "material": 0},
                                      {"attributes": {"POSITION": 0}, "mode": 1}]}],
           "nodes": [{"mesh": 0}, {"mesh": 0}], "scenes": [{"nodes": [1]}],
           "materials": [{"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
           "textures": [{"source": 0}], "images": [{"bufferView": 3, "mimeType": "image/png"}]"#,
    );
    let sparse = r#""sparse": {"count": 1, "indices": {"bufferView": 3, "componentType": 5121}, "values": {"bufferView": 2}},
                    "normalized": true,"#;
    let json =
        file.bytes("VEC3", &[255; 24]).bytes("SCALAR", &[6]).embedded().replacen(r#""bufferView": 2,"#, sparse, 1);
    let model = read(&Project::new().file("a.gltf", json), "a.gltf").unwrap();
    let [strip] = model.meshes() else { panic!("{model:?}") };
    assert_eq!(strip.triangles[..2], [[0, 1, 2], [1, 3, 2]]);
    assert_eq!(strip.colors[5..7], [[0.0, 0.0, 0.0, 1.0], [1.0; 4]]);
    assert_eq!((model.nodes()[0].meshes.len(), model.nodes()[1].meshes.len()), (0, 1));
    assert_eq!((model.materials()[0].transparency, &*model.textures()[0].bytes), (Transparency::Cutoff(0.5), &[6][..]));
}

#[test]
fn a_broken_gltf_gives_its_cause() {
    for (from, to, cause) in [
        (r#""accessors": ["#, r#""accessors": [,"#, "a.gltf:2:"),
        (r#""count": 8"#, r#""count": "many""#, "a.gltf:2:"),
        ("2.0", "3.0", "a.gltf: it is glTF version 3.0"),
        ("a.bin", "../a.bin", "a.gltf: buffer 0: cannot read `../a.bin`: it is outside the project"),
        ("a.bin", "b.bin", "a.gltf: buffer 0: cannot read `b.bin`: there is no such file"),
        (r#""POSITION": 0"#, r#""POSITION": 9"#, "a.gltf: mesh 0: primitive 0: there is no accessor 9"),
        (r#""count": 8"#, r#""count": 7"#, "there is no vertex 7; it has 7"),
        (r#""count": 8"#, r#""count": 9"#, "accessor 0: it goes past the end of buffer view 0"),
        (r#""count": 8"#, r#""count": 18446744073709551615"#, "the model's data comes to more than 1 GiB"),
        (r#""name": "Box""#, r#""children": [1]"#, "a.gltf: its nodes have a cycle of parents"),
        (r#""children": [0]"#, r#""children": [0, 0]"#, "a.gltf: node 0 has two parents"),
        ("[0, 2, 0]", "[0, 1e39, 0]", "too far from the origin"),
        ("LINEAR", "CUBICSPLINE", "a.gltf: animation 0: channel 0: it has 2 values for 2 keys"),
        (
            r#""nodes""#,
            r#""extensionsRequired": ["KHR_draco_mesh_compression"], "nodes""#,
            "needs the extension `KHR_draco",
        ),
    ] {
        let project =
            Project::new().file("a.gltf", cube().json(Some("a.bin")).replace(from, to)).file("a.bin", cube().buffer());
        let error = read(&project, "a.gltf").unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn no_damage_to_a_glb_causes_a_panic() {
    let whole = cube().binary();
    let changed =
        (0..whole.len()).filter(|&at| whole[at].is_ascii_digit() || !whole[at].is_ascii_graphic() && whole[at] != b' ');
    let files: Vec<_> = changed
        .flat_map(|at| [b'0', b'9', 0xFF].map(|byte| [&whole[..at], &[byte], &whole[at + 1..]].concat()))
        .chain((0..whole.len()).step_by(7).map(|length| whole[..length].to_vec()))
        .collect();
    let project = Project::new();
    files.iter().enumerate().for_each(|(index, bytes)| project.write(&format!("{index}.glb"), bytes));
    let played = project.load();
    let refusals: Vec<_> =
        (0..files.len()).filter_map(|index| played.game.model(&format!("{index}.glb")).err()).collect();
    assert!(refusals.len() > files.len() / 4 && refusals.iter().all(|error| error.to_string().contains(".glb:")));
}
