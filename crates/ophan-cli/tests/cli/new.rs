//! `ophan new`, and the flags of `ophan play` that keep something from one run for the next.

use std::fs;

use crate::{folder_with, ophan};

#[test]
fn a_new_game_can_be_won_and_lost() {
    let folder = folder_with(&[]);
    let made = ophan(folder.path(), &["new", "coins"]);
    assert!(made.stdout.contains("ophan play coins --headless --input coins"), "{made:?}");

    let won = ophan(folder.path(), &["play", "coins", "--headless", "--input", "coins/demo.txt"]);
    assert_eq!((won.code, &*won.stderr), (Some(0), ""), "{won:?}");
    assert!(won.stdout.contains("Got High coin: 3 of 3\n[info] You win!") && !won.stdout.contains("[warn]"), "{won:?}");

    let scene = folder.path().join("coins/scenes/main.toml");
    fs::write(&scene, fs::read_to_string(&scene).unwrap().replace("seconds = 30", "seconds = 1")).unwrap();
    assert!(ophan(folder.path(), &["play", "coins", "--headless"]).stdout.ends_with("[info] Time is up.\n"));
}

#[cfg(unix)]
#[test]
fn a_name_is_only_text() {
    let (folder, name) = (folder_with(&[]), "Zoë's \"$(game)\" \\n\nseed = 3");
    let made = ophan(folder.path(), &["new", name]);
    assert!(made.stdout.contains("play 'Zoë'\\''s \"$(game)\""), "{made:?}");
    assert_eq!(ophan_game::Game::builder().load(folder.path().join(name)).unwrap().name(), name);
}

#[test]
fn nothing_is_overwritten() {
    let folder = folder_with(&[("taken/notes.txt", "mine"), ("file", "mine")]);
    for name in ["taken", "file", "file/under"] {
        let refused = ophan(folder.path(), &["new", name]);
        assert!(refused.code == Some(74) && refused.stderr.contains(name), "{refused:?}");
    }
    assert_eq!(fs::read_dir(folder.path().join("taken")).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(folder.path().join("file")).unwrap(), "mine");

    fs::create_dir(folder.path().join("empty")).unwrap();
    assert_eq!(ophan(&folder.path().join("empty"), &["new", "."]).code, Some(0));
    assert!(fs::read_to_string(folder.path().join("empty/ophan.toml")).unwrap().contains("name = \"empty\""));
}

#[test]
fn play_takes_a_seed_a_recording_and_a_save() {
    let script = "class Main { void Start() {
        Save::Set('runs', Save::Get('runs', 0) + 1); print(Save::Get('runs', 0), Random::Int(0, 1000000));
    } }";
    let folder = folder_with(&[
        ("game/ophan.toml", "version = 1\nstart_scene = 'main'\n[[script]]\nfile = 'main.as'"),
        ("game/scenes/main.toml", "version = 1"),
        ("game/main.as", script),
    ]);
    let play =
        |flags: &[&str]| ophan(folder.path(), &[&["play", "game", "--headless", "--frames", "1"], flags].concat());

    let first = play(&["--seed", "7", "--record", "run.txt", "--save", "save.toml"]).stdout;
    assert_ne!(first, play(&[]).stdout);
    assert_eq!(play(&["--input", "run.txt"]).stdout, first);
    assert_eq!(play(&["--input", "run.txt", "--save", "save.toml"]).stdout, first.replace("] 1 ", "] 2 "));
}
