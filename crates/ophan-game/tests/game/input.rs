//! Keys, the mouse, gamepads and actions; input files and recording.

use std::fs;

use ophan_game::{InputEvent, Vector2};

use crate::harness::{Played, Project};

const ACTIONS: &str =
    "[input]\njump = ['Space', 'GamepadSouth']\nmove = ['KeyD', '-KeyA', 'GamepadLeftX']\nzoom = 'MouseWheel'";

/// A project that runs `statements` in each frame, and has `input` as its input file.
fn project(statements: &str, input: &str) -> Project {
    let script = format!(
        "string text(InputState s) {{ return (s.pressed ? 'p' : '-') + (s.released ? 'r' : '-') + (s.held ? 'h' : '-') + s.axis; }}
         class Main {{ void Update() {{ {statements} }} }}"
    );
    Project::with_script(&script, "").manifest(ACTIONS).file("input.txt", input)
}

#[track_caller]
fn replayed(project: &Project) -> Played {
    project.try_load(|builder| builder.input_file(project.path().join("input.txt"))).unwrap()
}

/// What `print(values)` says in each frame.
#[track_caller]
fn prints(values: &str, input: &str, frames: u32) -> Vec<String> {
    replayed(&project(&format!("print({values});"), input)).step(frames)
}

#[test]
fn buttons_are_pressed_held_and_released() {
    let expected = ["false false false", "true true false", "true false false", "false false true", "false true true"];
    for (name, queries) in [
        ("KeyF", "IsKeyDown(70), IsKeyPressed(Key::F), IsKeyReleased(Key::KeyF)"),
        ("f", "getKey('F'), getKeyDown('keyf'), getKeyUp('KeyF')"),
        ("NumpadEnter", "getKey('NumpadEnter'), IsKeyPressed(Key::NumpadEnter), getKeyUp('numpadenter')"),
        ("MouseRight", "IsMouseButtonDown(1), IsMouseButtonPressed(MouseButton::Right), IsMouseButtonReleased(1)"),
        (
            "gamepad2east",
            "IsGamepadButtonDown(2, 1), IsGamepadButtonPressed(2, GamepadButton::East), IsGamepadButtonReleased(2, 1)",
        ),
    ] {
        let input = format!("2 press {name}\n4 release {name}\n5 press {name}\n5 release {name}\n1 press GamepadEast");
        assert_eq!(prints(queries, &input, 5), expected, "{name}");
    }
    let out_of_range =
        "IsKeyDown(-1), IsKeyDown(326), IsMouseButtonDown(9), IsGamepadButtonDown(8, 0), GetGamepadAxis(0, 99)";
    assert_eq!(prints(out_of_range, "1 press F", 1), ["false false false false 0"]);
}

#[test]
fn a_script_may_reuse_the_names_of_keys_and_buttons() {
    let script = "enum Way { Pause = 7, Left, North }
        class Main { void Start() { print(Pause + 0, Left + 0, North + 0, MouseButton::Left + 0, Space + 0); } }";
    assert_eq!(Project::with_script(script, "").play(1), ["7 8 9 0 32"]);
}

#[test]
fn a_script_may_reuse_the_names_of_the_apis_types() {
    let script =
        "abstract class Color { int shade; } enum Key { Brass = 3 } funcdef void KeyEvent(); typedef int RayHit;
        class InputState : Color {
            void Start() {
                DrawText('its default is still the colour of the API', 0, 0, 1);
                RayHit hit = Key::Brass;
                print(hit, shade, GetKeyState('A').held, IsKeyDown(Space));
            }
        }";
    assert_eq!(Project::with_script(script, "").play(1), ["3 0 false false"]);
    let twice = Project::with_script("typedef int Color; class Color {}", "").error();
    assert!(twice.contains("`Color` is already the name of a type"), "{twice}");
}

#[test]
fn each_pad_has_its_axes() {
    let input = "1 axis GamepadLeftX -0.5\n2 axis Gamepad1RightTrigger 1\n3 axis GamepadLeftX 0.25";
    let values =
        "GetGamepadAxis(0, 0), GetGamepadAxis(1, GamepadAxis::RightTrigger), text(GetKeyState('GamepadLeftX'))";
    assert_eq!(prints(values, input, 3), ["-0.5 0 p-h-0.5", "-0.5 1 --h-0.5", "0.25 1 -r-0.25"]);
}

#[test]
fn the_mouse_stays_and_its_motion_does_not() {
    let input = "2 mouse 10 20 1 2\n2 mouse 13 24 3 4\n2 axis MouseWheel 2\n2 axis MouseWheel 1";
    let values = "GetMousePosition(), GetMouseDelta(), GetMouseWheel(), text(GetInput('zoom'))";
    let expected = ["(0, 0) (0, 0) 0 ---0", "(13, 24) (4, 6) 3 pr-1", "(13, 24) (0, 0) 0 ---0"];
    assert_eq!(prints(values, input, 3), expected);
}

#[test]
fn an_action_joins_its_controls() {
    let jumps = "1 press Space\n2 press GamepadSouth\n3 release Space\n4 release GamepadSouth";
    assert_eq!(prints("text(GetInput('jump'))", jumps, 5), ["p-h1", "--h1", "--h1", "-r-0", "---0"]);
    let moves = "1 press A\n2 press D\n3 axis GamepadLeftX 0.25\n4 release A\n5 release D";
    assert_eq!(prints("text(GetInput('move'))", moves, 5), ["p-h-1", "--h0", "--h0.25", "--h1", "-r-0.25"]);
}

#[test]
fn key_events_are_listed_in_order() {
    let list = "string all; array<KeyEvent>@ events = GetKeyEvents();
        for (uint i = 0; i < events.length(); i++) all += ' ' + events[i].key + ':' + events[i].state + ':' + events[i].repeat;
        print(AnyKeyPressed() + all);";
    let input = "1 press W\n1 press 7\n2 press W\n2 release 7\n2 release Tab\n3 press MouseLeft";
    let expected =
        ["true KeyW:pressed:false Digit7:pressed:false", "false KeyW:pressed:true Digit7:released:false", "false"];
    assert_eq!(replayed(&project(list, input)).step(3), expected);
}

#[test]
fn a_press_shows_in_exactly_one_fixed_step() {
    for scale in ["0.2f", "1", "3"] {
        let script = format!(
            "class Main {{
                void Start() {{ SetTimeScale({scale}); }}
                void FixedUpdate() {{
                    if (getKeyDown('F')) print('press', GetInput('jump').pressed, GetMouseDelta().x, GetKeyEvents()[0].key);
                    if (getKeyUp('F')) print('release');
                }}
                void Update() {{ if (getKeyDown('F')) print('frame'); }}
            }}"
        );
        let input = "2 press F\n2 press Space\n2 mouse 0 0 5 0\n12 release F";
        let mut console =
            replayed(&Project::with_script(&script, "").manifest(ACTIONS).file("input.txt", input)).step(20);
        console.sort();
        assert_eq!(console, ["frame", "press true 5 KeyF", "release"], "{scale}");
    }
}

#[test]
fn what_a_host_feeds_is_recorded_and_replayed() {
    let values = "Random::Value(), text(GetInput('move')), GetMousePosition(), GetMouseDelta(), GetScreenSize(), getKey('MouseLeft')";
    let project = project(&format!("print({values});"), "");
    let path = project.path().join("input.txt");
    let mut played = project.try_load(|builder| builder.seed(9).record_file(&path)).unwrap();
    let control = |name: &str| name.parse().unwrap();
    let mut live = Vec::new();
    for event in [
        InputEvent::Press(control("a")),
        InputEvent::Axis(control("GamepadLeftX"), 1.0 / 3.0),
        InputEvent::Axis(control("GamepadLeftX"), f32::NAN),
        InputEvent::Mouse { position: Vector2::new(0.1, 2.0), delta: Vector2::new(-1e-7, 4.0) },
        InputEvent::Press(control("mouseleft")),
        InputEvent::Resize(960.0),
        InputEvent::Release(control("KeyA")),
    ] {
        played.game.feed(event);
        live.extend(played.step(1));
    }
    assert!(live[6].ends_with("-r-0.333333 (0.1, 2) (0, 0) (960, 720) true"), "{live:?}");
    let recording = fs::read_to_string(&path).unwrap();
    assert!(
        recording.starts_with("seed 9\n1 press KeyA\n2 axis GamepadLeftX 0.33333334\n4 mouse 0.1 2 "),
        "{recording}"
    );
    assert_eq!(replayed(&project).step(7), live);
}

#[test]
fn recording_destroys_no_input() {
    let project = project("", "9 press A");
    let path = project.path().join("input.txt");
    let error = project.try_load(|builder| builder.input_file(&path).record_file(&path)).err().unwrap();
    assert!(error.to_string().ends_with("cannot record to it: it is the file that is being replayed"), "{error}");
    project.write("main.as", "class {");
    assert!(project.try_load(|builder| builder.record_file(&path)).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), "9 press A");
}

#[test]
fn the_seed_is_the_hosts_or_the_files_or_the_manifests() {
    let numbers = |manifest: &str, input: &str, host: Option<u64>, first: &str| {
        let project = project(&format!("{first} print(Random::Int(0, 1000000000));"), input).manifest(manifest);
        let path = project.path().join("input.txt");
        let seeded = project.try_load(|it| host.into_iter().fold(it.input_file(path), |it, seed| it.seed(seed)));
        seeded.unwrap().step(1)
    };
    let seven = numbers("seed = 7", "", None, "");
    assert_ne!(seven, numbers("", "", None, ""));
    assert_eq!(seven, numbers("seed = 1", "seed 7", None, ""));
    assert_eq!(seven, numbers("seed = 1", "seed 2", Some(7), ""));
    assert_eq!(seven, numbers("", "", None, "Random::Seed(7);"));
}

#[test]
fn an_input_file_may_be_untidy() {
    let input = "\u{FEFF}# A comment\r\n\r\n  2\tRELEASE keyw # late\r\n1 Press w";
    assert_eq!(prints("text(GetKeyState('W'))", input, 2), ["p-h1", "-r-0"]);
}

#[test]
fn mistakes_are_explained() {
    for (line, cause) in [
        ("1 press Spcae", "unknown key `Spcae`; did you mean `Space`?"),
        ("1 press Mouse1", "unknown mouse button `Mouse1`; there are `MouseLeft`, "),
        ("1 press Gamepad8South", "unknown gamepad button or axis `Gamepad8South`"),
        ("0 press A", "`0` is not a frame"),
        ("1 axis KeyA 1", "`KeyA` is not an axis"),
        ("1 axis GamepadLeftX -32768", "an axis goes from -1 to 1"),
        ("1 axis GamepadLeftX 0,5", "`0,5` is not a finite number; write `0.5`"),
        ("1 mouse 1 2", "cannot read `1 mouse 1 2`"),
        ("seed 2", "an earlier line has `seed 1`"),
    ] {
        let project = project("", &format!("seed 1\n{line}"));
        let error = project.try_load(|it| it.input_file(project.path().join("input.txt"))).err().unwrap().to_string();
        assert!(error.contains(&format!("input.txt:2:1: {cause}")), "{error}");
    }
    let error = Project::new().manifest("[input]\nrun = ['Shift']").error();
    assert_eq!(error, "ophan.toml:5:8: unknown key `Shift`; did you mean `ShiftLeft`?");
    assert!(Project::new().manifest("[input]\nrun = 3").error().contains("`run` must be a list of names"));
    assert!(prints("GetInput('jmup').held", "", 1)[0].ends_with("has no action `jmup`; did you mean `jump`?"));
}
