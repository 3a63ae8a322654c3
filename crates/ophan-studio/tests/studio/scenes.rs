//! The tree, the viewport and the inspector.

use eframe::egui::{Key, PointerButton, vec2};

use crate::user::{SCENE, User};

const ROOM: &str = r#"# The first level.
version = 1

# Everything is in here.
[[entity]]
position = [ 10, 0.0, 0 ]   # far from the origin
name = 'Room'

[[entity]]
name = "Table"
id = 7
parent = "Room"
shape = "Cube"

[[entity.script]]
file = "scripts/guard.as"
properties = { watched = { entity = "Room.Table.Lamp" } }  # its own lamp

[[entity]]
name = "Lamp"
parent = "Room/Table"
# The end.
"#;
const GUARD: &str = "class Guard { float speed = 2.5f; [Entity] uint watched; private int secret; }";

fn in_room() -> User {
    User::with(&[(SCENE, ROOM), ("scripts/guard.as", GUARD)])
}

#[test]
fn a_save_changes_only_what_was_edited() {
    let windows = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let mut user = User::with(&[(SCENE, &windows(ROOM)), ("scripts/guard.as", GUARD)]);
    user.click("Room").fill("Position z", "-1.5");
    assert_eq!(user.saved(SCENE), windows(&ROOM.replace("0.0, 0 ]", "0.0, -1.5 ]")));
    assert_eq!(user.reopen().click("Room").value("Position z"), "-1.5");
}

#[test]
fn renaming_an_entity_mends_the_paths_through_it() {
    let mut user = in_room();
    user.click("Table").click("Name").command(Key::A).type_text("Desk").click("Lamp");
    let expected = ROOM.replace("Room.Table.Lamp", "Room/Desk/Lamp").replace("Table", "Desk");
    assert_eq!(user.saved(SCENE), expected);
    user.fill("Name", "a/b").sees("no slash");
    assert_eq!(user.saved(SCENE), expected);
}

#[test]
fn dragging_an_entity_gives_it_a_new_parent_and_leaves_it_in_place() {
    let mut user = in_room();
    user.drag("Room", "Lamp").sees("under itself");
    assert_eq!(user.saved(SCENE), ROOM);
    let scene = user.drag("Table", "main").saved(SCENE);
    assert!(scene.contains("id = 7\nshape = \"Cube\"\nposition = [10, 0, 0]\n"), "{scene}");
    assert!(scene.contains("parent = \"Table\"") && scene.contains("entity = \"Table/Lamp\""), "{scene}");
}

#[test]
fn adding_duplicating_and_deleting_can_be_undone() {
    let mut user = in_room();
    let scene = user.right_click("Table").click("Duplicate").saved(SCENE);
    let copies = &scene[scene.find("Table 2").unwrap()..];
    assert!(
        copies.contains("entity = \"Room/Table 2/Lamp\"") && copies.contains("parent = \"Room/Table 2\""),
        "{scene}"
    );
    assert!(scene.starts_with(ROOM.trim_end_matches("# The end.\n")) && !copies.contains("id = 7"), "{scene}");
    assert_eq!(user.count("Lamp"), 2);

    user.click("Add").click("Sphere").sees("Sphere");
    let scene = user.click("Room").press(Key::Delete).saved(SCENE);
    assert_eq!(
        scene,
        "# The first level.\nversion = 1\n\n[[entity]]\nname = \"Sphere\"\nshape = \"Sphere\"\n# The end.\n"
    );

    user.command(Key::Z).command(Key::Z).command(Key::Z).does_not_see("Table 2");
    assert_eq!(user.saved(SCENE), ROOM);
    user.command(Key::Y).sees("Table 2");
}

#[test]
fn a_scene_of_inline_tables_is_edited_as_it_is_written() {
    let mut user = User::with(&[(SCENE, "version = 1\nentity = [{ name = \"A\" }]\n"), ("guard.as", GUARD)]);
    user.click("A").click("Attach script").click("guard.as").click("Add").click("Empty");
    let expected =
        "version = 1\nentity = [{ name = \"A\", script = [{ file = \"guard.as\" }] }, { name = \"Empty\" }]\n";
    assert_eq!(user.saved(SCENE), expected);
}

#[test]
fn the_inspector_shows_a_scripts_properties_and_writes_those_that_are_set() {
    let mut user = in_room();
    assert_eq!(user.click("Table").value("speed"), "2.5");
    user.does_not_see("secret");
    user.fill("speed", "4").click("watched").type_text("room").click("Room");
    assert!(user.saved(SCENE).contains("properties = { watched = { entity = \"Room\" }, speed = 4.0 }  # its own"));
    assert_eq!(user.click("Reset speed").value("speed"), "2.5");
    assert!(!user.click("Detach guard.as").saved(SCENE).contains("script"));
}

#[test]
fn a_value_that_a_game_would_refuse_is_refused() {
    let mut user = in_room();
    user.click("Table").fill("Size x", "-1").sees("must be at least 0");
    assert_eq!(user.saved(SCENE), ROOM);
}

#[test]
fn a_click_in_the_viewport_picks_the_nearest_entity_and_an_arrow_moves_it() {
    let scene = "version = 1
        [[entity]]\nname = 'Left'\nshape = 'Cube'\nposition = [-2, 0, 0]
        [[entity]]\nname = 'Middle'\nshape = 'Sphere'
        [[entity]]\nname = 'Right'\nshape = 'Cube'\nposition = [2, 0, 0]\n";
    let mut user = User::with(&[(SCENE, scene)]);
    let view = user.rect("Scene view");
    assert_eq!(user.click("Scene view").value("Name"), "Middle");

    // After a turn to look along the row, its end hides the rest.
    let corner = view.left_top() + vec2(200.0, 100.0);
    user.click_at(corner, PointerButton::Primary).does_not_see("Move x");
    user.drag_with(PointerButton::Primary, corner, corner + vec2(-134.0, -62.0));
    assert_eq!(user.click("Scene view").value("Name"), "Right");

    user.drag_by("Move y", vec2(0.0, -60.0));
    assert!(user.value("Position y").parse::<f32>().unwrap() > 0.2);
    assert_eq!(user.click("Undo").saved(SCENE), scene);
}
