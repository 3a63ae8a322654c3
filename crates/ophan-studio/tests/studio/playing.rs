//! Play, pause, step and stop, and the panels that follow a running game.

use eframe::egui::{Key, Modifiers};

use crate::user::{SCENE, User};

const PATH: &str = "scripts/counter.as";
const COUNTER: &str = r#"class Counter {
    int frames = 0;
    void Start() { print("hello"); LogWarning("careful"); }
    void Update() {
        frames++;
        if (getKeyDown("KeyQ")) print("Q pressed");
        if (getKeyDown("Tab")) print("Tab pressed");
        if (getKeyDown("Delete")) print("Delete pressed");
    }
    void OnDestroy() { print("goodbye"); }
}"#;

fn playing() -> User {
    let mut user = User::with_script(PATH, COUNTER);
    user.click("Thing").click("▶ Play");
    user
}

fn frames(user: &User) -> u32 {
    user.value("frames").parse().unwrap()
}

#[test]
fn the_game_gets_the_keys_while_its_viewport_is_hovered_or_focused() {
    let mut user = playing();
    let (inside, outside) = (user.place("Game tab") + eframe::egui::vec2(200.0, 200.0), user.place("Reset layout"));
    user.click("Search files").press(Key::Q).does_not_see("Q pressed");
    user.press(Key::Escape).hover(inside).press(Key::Q).sees("Q pressed");

    user.click_at(inside, eframe::egui::PointerButton::Primary).hover(outside);
    user.press(Key::Tab).sees("Tab pressed");
    user.press(Key::Delete).sees("Delete pressed");
    user.sees("Thing");
}

#[test]
fn a_paused_game_goes_a_step_at_a_time() {
    let mut user = playing();
    let paused_at = frames(user.click("⏸ Pause"));
    assert_eq!(frames(user.wait()), paused_at);
    assert_eq!(frames(user.click("⏭ Step").click("⏭ Step")), paused_at + 2);
    assert!(frames(user.click("⏸ Pause").click("Viewport tab").wait()) > paused_at + 10);
}

#[test]
fn what_is_changed_in_play_is_gone_after_stop() {
    let mut user = playing();
    let scene = user.read(SCENE);
    user.click("⏸ Pause").fill("frames", "500").fill("Position y", "3").click("⏭ Step");
    assert_eq!((frames(&user), &*user.value("Position y")), (501, "3"));
    user.click("⏹ Stop").sees("goodbye");
    assert_eq!((frames(&user), &*user.value("Position y")), (0, "0"));
    assert_eq!(user.saved(SCENE), scene);
}

#[test]
fn the_console_filters_and_runs_commands() {
    let mut user = playing();
    user.click("Warnings 1").does_not_see("careful");
    user.click("Warnings 1").fill("Filter", "CARE").does_not_see("hello");
    user.sees("careful");
    user.click("Filter").command(Key::A).press(Key::Backspace).fill("Command", "6 * 7").sees("42");
    assert_eq!(user.key(Modifiers::NONE, Key::ArrowUp, true).value("Command"), "6 * 7");
}

#[test]
fn each_script_has_its_cost_listed() {
    let scene = "version = 1\nscript = [{ file = 'a.as' }, { file = 'b.lua' }, { file = 'c.js' }]";
    let (lua, javascript) = ("return { Update = function() end }", "globalThis.behavior = { Update() {} };");
    let mut user = User::with(&[(SCENE, scene), ("a.as", COUNTER), ("b.lua", lua), ("c.js", javascript)]);
    user.click("▶ Play").click("Costs tab").sees(" ms");
    assert_eq!(["a.as", "b.lua", "c.js"].map(|name| user.count(name) > 1), [true; 3], "as a file and as a cost");
}

#[test]
fn a_game_plays_in_a_window_of_its_own() {
    let mut user = User::with_script(PATH, COUNTER);
    user.click("Play in window").sees("hello");
    user.press(Key::F5).sees("goodbye");
}

#[test]
fn a_game_that_quits_is_stopped() {
    let mut user = User::with_script(PATH, &COUNTER.replace("frames++", "Quit()"));
    user.click("▶ Play").wait().sees("goodbye");
    user.sees("▶ Play");
}
