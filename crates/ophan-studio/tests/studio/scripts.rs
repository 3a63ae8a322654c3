//! The script editor, and the way to it from the console.

use eframe::egui::Key;

use crate::user::User;

const PATH: &str = "scripts/door.as";
const DOOR: &str = "class Door {\n    void Start() {\n        int zero = 0;\n        print(1 / zero);\n    }\n}\n";

#[test]
fn errors_come_and_go_as_a_script_is_typed() {
    let mut user = User::with_script(PATH, DOOR);
    user.double_click("door.as").sees("No problems");
    user.click(PATH).type_text("void f() { missing(); }").wait().sees("scripts/door.as:7:12");
    assert_eq!(user.read(PATH), DOOR);
    user.command(Key::Z).wait().sees("No problems");
    assert_eq!(user.value(PATH), DOOR);
}

#[test]
fn a_file_that_is_included_is_checked_as_a_part_of_the_other() {
    let main = "const int LIMIT = 3;\n#include \"part.as\"\n";
    let mut user = User::with(&[("main.as", main), ("part.as", "int limit() { return LIMIT; }\n")]);
    user.double_click("part.as").sees("No problems");
    user.click("part.as").type_text("int other = NOTHING;").wait().sees("part.as:2:13");
}

#[test]
fn lua_and_javascript_are_checked_too() {
    let mut user = User::with(&[("a.lua", "return {\n  x = = 1,\n}"), ("b.js", "\n\nlet = = 1;")]);
    user.double_click("a.lua").sees("a.lua:2");
    user.double_click("b.js").sees("b.js:3");
}

#[test]
fn an_error_in_the_console_opens_its_line() {
    let mut user = User::with_script(PATH, DOOR);
    let error = user.click("▶ Play").sees("scripts/door.as:4:");
    user.click("⏹ Stop").click(&error).type_text("@").press(Key::Enter).type_text("next");
    let lines: Vec<_> = user.command(Key::S).read(PATH).lines().map(String::from).collect();
    assert!(lines[3].ends_with('@') && lines[4].starts_with("        next"), "{lines:?}");
}

#[test]
fn each_kind_of_new_script_has_no_problems() {
    let mut user = User::with(&[]);
    for (kind, name) in [("AngelScript", "2 doors"), ("Lua script", "a"), ("JavaScript", "b"), ("Graph node", "c")] {
        user.click("New").click(kind).type_text(name).press(Key::Enter).sees("No problems");
    }
    assert!(["2 doors.as", "a.lua", "b.js", "c.as"].iter().all(|name| user.has_file(&format!("scripts/{name}"))));
}
