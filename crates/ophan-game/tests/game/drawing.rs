//! The list of what scripts draw.

use ophan::Vector3;
use ophan_game::{Color, Drawing, Vector2};

use crate::harness::Project;

#[test]
fn each_frame_has_its_own_list() {
    let script = "class Main {
        void Start() {
            DrawText('Zoë', 1, 2, 30);
            DrawProgressBar(1, 2, 3, 4, 7);
            DrawRectangle(0, 0, GetScreenSize().x, GetScreenSize().y, Color::Red);
            DebugDrawLine(Vector3::Zero, Vector3::Up, Color::Red);
            DrawText('nowhere', sqrt(-1), 0, 30);
        }
        void Update() { DebugDrawSphere(Vector3::Up, 2, Color::Red); }
    }";
    let mut played = Project::with_script(script, "").load();
    played.step(1);
    let (red, up, corner) = (Color::new(1.0, 0.0, 0.0, 1.0), Vector3::new(0.0, 1.0, 0.0), Vector2::new(1.0, 2.0));
    let is_expected = |(index, drawing): (usize, &Drawing)| match (index, drawing.clone()) {
        (0, Drawing::Text { text, position, size, color, .. }) => {
            (&*text, position, size, color) == ("Zoë", corner, 30.0, Color::WHITE)
        }
        (1, Drawing::ProgressBar { position, size, value, .. }) => {
            (position, size.x, size.y, value) == (corner, 3.0, 4.0, 1.0)
        }
        (2, Drawing::Rectangle { size, color, .. }) => (size, color) == (Vector2::new(1280.0, 720.0), red),
        (3, Drawing::Line { start, end, color, .. }) => (start, end, color) == (Vector3::default(), up, red),
        (4, Drawing::Sphere { center, radius, color, .. }) => (center, radius, color) == (up, 2.0, red),
        _ => false,
    };
    let drawings = played.game.drawings().to_vec();
    assert!(drawings.len() == 5 && drawings.iter().enumerate().all(is_expected), "{drawings:?}");
    played.step(1);
    assert!(matches!(played.game.drawings()[..], [Drawing::Sphere { .. }]));
}

#[test]
fn the_host_sees_the_cursor_lock() {
    let mut played =
        Project::with_script("class Main { void Update() { SetCursorLocked(!IsCursorLocked()); } }", "").load();
    for expected in [true, false] {
        played.step(1);
        assert_eq!(played.game.is_cursor_locked(), expected);
    }
}

#[test]
fn a_mod_cannot_use_up_the_games_share() {
    let draw = "class Main { void Start() { string text; text.resize(33 << 20); DrawText(text, 0, 0, 1); } }";
    let manifest = "id = 'wide'\nversion = '1.0.0'\npermissions = ['ui']\n[[script]]\nfile = 'main.as'";
    let project = Project::with_script(draw, "").file("mods/wide/mod.toml", manifest).file("mods/wide/main.as", draw);
    let limits = "fuel = 100_000_000\nmemory = 200_000_000";
    let mut played = project.manifest(&format!("[limits]\n{limits}\n[mods.limits]\n{limits}")).load();
    assert_eq!((played.step(1), played.game.drawings().len()), (Vec::new(), 2));
}

#[test]
fn the_list_cannot_fill_the_memory() {
    let script = "string text; text.resize(10 << 20); while (true) DrawText(text, 0, 0, 1);";
    let console = Project::starting(script, "").manifest("[limits]\nfuel = 100_000_000").play(1);
    assert!(console[0].ends_with("This frame's drawings take more than 64 MiB"), "{console:?}");
}
