//! Renaming, closing, and files that change or break behind the studio's back.

use eframe::egui::{Key, ViewportCommand};

use crate::user::{MANIFEST, SCENE, User};

const PATH: &str = "scripts/door.as";
const DOOR: &str = "class Door {}\n";

fn with_unsaved_door() -> User {
    let mut user = User::with_script(PATH, DOOR);
    user.double_click("door.as").click(PATH).type_text("// mine").sees("door.as * tab");
    user
}

fn rename(user: &mut User, name: &str, path: &str) {
    user.right_click(name);
    let item = user.sees("Rename");
    user.click(&item).command(Key::A).type_text(path).press(Key::Enter);
}

#[test]
fn a_rename_moves_the_metadata_and_mends_what_refers_to_the_file() {
    let scene = "version = 1\n[[script]]\nfile = 'Scripts\\score.as' # \"scripts/score.as\"\n";
    let other = "#include \"score.as\"\nimport int f() from \"scripts/score.as\";\nstring s = \"score.as\";\n";
    let mut user = User::with(&[
        (SCENE, scene),
        ("scripts/score.as", "#include \"util.as\"\n"),
        ("scripts/score.as.rmeta", "version = 1\nid = \"score\"\n"),
        ("scripts/util.as", ""),
        ("scripts/other.as", other),
    ]);
    user.double_click("other.as").click("scripts/other.as").type_text("// unsaved");
    rename(&mut user, "score.as", "lib/points.as");

    assert!(user.has_file("lib/points.as.rmeta") && !user.has_file("scripts/score.as.rmeta"));
    assert_eq!(user.read("lib/points.as"), "#include \"scripts/util.as\"\n");
    assert_eq!(user.read(SCENE), scene.replace("Scripts\\score.as", "lib/points.as"));
    let mended = "#include \"lib/points.as\"\nimport int f() from \"lib/points.as\";\nstring s = \"score.as\";\n";
    assert_eq!(user.read("scripts/other.as"), mended);
    assert_eq!(user.saved("scripts/other.as"), format!("{mended}// unsaved"));
}

#[test]
fn a_scene_is_renamed_where_it_is_loaded_and_nowhere_else() {
    let script = "return { Start = function() print('main') rustic.load_scene('main') end }";
    let graph = r#"{"version": 1, "name": "main", "nodes": [{"id": 1, "type": "Scene/LoadScene", "values": {"name": "main"}}]}"#;
    let mut user = User::with(&[("a.lua", script), ("a.graph", graph)]);
    rename(&mut user, "main.toml", "scenes/hall");
    assert_eq!(user.read("ophan.toml"), MANIFEST.replace("main", "hall"));
    assert_eq!(user.read("a.lua"), script.replace("scene('main", "scene('hall"));
    assert_eq!(user.read("a.graph"), graph.replace(r#""main"}"#, r#""hall"}"#));
    assert!(user.click("Add").click("Cube").saved("scenes/hall.toml").contains("Cube") && !user.has_file(SCENE));
}

#[test]
fn no_file_is_made_or_renamed_over_another_or_outside_the_project() {
    let mut user = User::with(&[(PATH, DOOR), ("scripts/gate.as", "")]);
    rename(&mut user, "gate.as", "scripts/Door.as");
    user.sees("`scripts/door.as` exists already");
    user.command(Key::A).type_text("../gate.as").press(Key::Enter).sees("outside the project");
    user.click("Cancel").click("New").click("AngelScript").type_text("door").press(Key::Enter).sees("exists already");
    assert_eq!(user.read(PATH), DOOR);
}

#[test]
fn closing_asks_about_unsaved_work() {
    let mut user = with_unsaved_door();
    user.close_window().click("Cancel");
    assert!(user.commands.contains(&ViewportCommand::CancelClose) && !user.commands.contains(&ViewportCommand::Close));
    assert_eq!(user.read(PATH), DOOR);
    user.close_window().click("Save and close");
    assert!(user.commands.contains(&ViewportCommand::Close));
    assert_eq!(user.read(PATH), format!("{DOOR}// mine"));
}

#[test]
fn closing_a_tab_asks_too() {
    let mut user = with_unsaved_door();
    let cross = user.rect("door.as * tab").right_center() - eframe::egui::vec2(18.0, 0.0);
    user.click_at(cross, eframe::egui::PointerButton::Primary).click("Discard changes").does_not_see("door.as *");
    assert_eq!(user.saved(PATH), DOOR);
    assert!(!user.close_window().commands.contains(&ViewportCommand::CancelClose));
}

#[test]
fn a_change_on_disk_is_taken_over_and_can_be_undone() {
    let mut user = User::with_script(PATH, DOOR);
    user.write(SCENE, user.read(SCENE).replace("Thing", "Other thing"));
    user.write("scripts/new.lua", "return {}");
    user.wait().sees("Other thing");
    user.sees("new.lua");
    user.click("Undo").sees("Thing");
}

#[test]
fn a_change_on_disk_is_not_overwritten_unasked() {
    let mut user = with_unsaved_door();
    user.write(PATH, "// theirs");
    assert_eq!(user.command(Key::S).read(PATH), "// theirs");
    assert_eq!(user.click("Load from disk").value(PATH), "// theirs");
    assert_eq!(user.click("Undo").value(PATH), format!("{DOOR}// mine"));
    user.write(PATH, "// theirs again");
    assert_eq!(user.wait().click("Overwrite with mine").read(PATH), format!("{DOOR}// mine"));
}

#[test]
fn a_file_that_cannot_be_read_is_never_overwritten() {
    let mut user = with_unsaved_door();
    user.write(PATH, b"// caf\xE9");
    user.close_window().click("Save and close").sees("not UTF-8");
    user.click("Cancel").click("Save mine as a copy").click("Save");
    assert_eq!(std::fs::read(user.folder.path().join(PATH)).unwrap(), b"// caf\xE9");
    assert_eq!(user.read("scripts/door copy.as"), format!("{DOOR}// mine"));
    assert!(!user.commands.contains(&ViewportCommand::Close));

    user.click("Add").click("Cube").write(SCENE, "<<<<<<< merge");
    user.wait().does_not_see("Overwrite");
    assert_eq!(user.saved(SCENE), "<<<<<<< merge");
}

#[test]
fn a_broken_scene_or_graph_says_why_and_is_mended_as_text() {
    let (scene, graph) = ("version = 1\n[[entity]]\nnmae = 'A'\n", "{\"version\": 1,\n\"nodes\": [");
    let mut user = User::with(&[(SCENE, scene), ("a.graph", graph)]);
    user.sees("did you mean `name`");
    user.click("Open as text").type_text("name = 'Mended' #").wait().sees("Mended");
    user.double_click("a.graph").sees("a.graph:2:");
    assert_eq!(user.saved("a.graph"), graph);
}

#[test]
fn a_file_that_was_deleted_can_be_saved_again() {
    let mut user = with_unsaved_door();
    std::fs::remove_file(user.folder.path().join(PATH)).unwrap();
    assert_eq!(user.wait().click("Save it again").read(PATH), format!("{DOOR}// mine"));
}

#[cfg(unix)]
#[test]
fn a_save_replaces_the_file_whole_and_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let mut user = with_unsaved_door();
    let file = user.folder.path().join(PATH);
    std::fs::set_permissions(&file, std::fs::Permissions::from_mode(0o640)).unwrap();
    let reader = std::fs::File::open(&file).unwrap();
    assert_eq!(user.saved(PATH), format!("{DOOR}// mine"));
    assert_eq!(std::io::read_to_string(reader).unwrap(), DOOR, "whoever was reading sees all of the old file");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(file.parent().unwrap().read_dir().unwrap().count(), 1);
}

#[test]
fn ctrl_c_leaves_unsaved_work_beside_its_file() {
    let mut user = with_unsaved_door();
    assert!(user.interrupt().commands.contains(&ViewportCommand::Close));
    assert_eq!((user.read(PATH), user.read("scripts/door copy.as")), (DOOR.into(), format!("{DOOR}// mine")));
}

#[test]
fn work_on_a_read_only_file_waits_until_it_can_be_saved() {
    let mut user = with_unsaved_door();
    let file = user.folder.path().join(PATH);
    let writable = file.metadata().unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    std::fs::set_permissions(&file, read_only).unwrap();
    user.close_window().click("Save and close").sees("it is read-only");
    assert!(!user.commands.contains(&ViewportCommand::Close) && user.read(PATH) == DOOR);
    std::fs::set_permissions(&file, writable).unwrap();
    assert_eq!(user.click("Save and close").read(PATH), format!("{DOOR}// mine"));
}

#[cfg(unix)]
#[test]
#[ignore = "the next test runs it, where no file can grow past 512 bytes"]
fn save_without_room() {
    let mut user = with_unsaved_door();
    user.type_text(&"!".repeat(2000)).command(Key::S).sees("cannot save it");
    user.interrupt().sees("Save and close");
    assert!(!user.commands.contains(&ViewportCommand::Close) && user.read(PATH) == DOOR);
    assert_eq!(user.folder.path().join("scripts").read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_full_disk_loses_neither_the_file_nor_the_work() {
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" --ignored --exact files::save_without_room";
    let output = std::process::Command::new("sh").args(["-c", script]).arg(std::env::current_exe().unwrap()).output();
    let text = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(text.contains("1 passed"), "{text}");
}
