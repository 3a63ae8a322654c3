//! The manuals and the examples say what the code does.

use std::fs;
use std::path::{Path, PathBuf};

use ophan::{Engine, Result, enum_type};

#[path = "../../examples/containers.rs"]
mod containers;
#[path = "../../examples/frames.rs"]
mod frames;
#[path = "../../examples/quat.rs"]
mod quat;

const INTRODUCTION: &str = "# The standard library

This page is generated from the bindings: run the tests with `OPHAN_BLESS=1` to bring it up to date.
Every value type can be copied and assigned. An overload without a description shares that of the one before it.

";

fn manual(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name)
}

fn read(name: &str) -> String {
    fs::read_to_string(manual(name)).unwrap().replace('\r', "")
}

#[test]
fn the_library_reference_is_current() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("{INTRODUCTION}{}", Engine::builder().grant_folder(folder.path()).build()?.reference());
    if std::env::var_os("OPHAN_BLESS").is_some() {
        fs::write(manual("library.md"), &text).unwrap();
    }
    assert!(read("library.md") == text, "docs/library.md is out of date: run this test with OPHAN_BLESS=1");
    Ok(())
}

#[test]
fn the_manual_and_the_readme_show_the_first_example() {
    let example = include_str!("../../examples/first.rs").replace('\r', "");
    assert!(read("embedding.md").contains(&example));
    assert!(read("../README.md").contains(&example));
}

#[test]
fn the_examples_run() -> Result<()> {
    containers::main().and(frames::main()).and(quat::main())
}

#[test]
fn declarations_are_written_for_editors() -> Result<()> {
    enum Side {
        Left,
    }
    enum_type!(Side { Left });

    let engine = Engine::new();
    engine.bind(|b| {
        b.namespace("Game", |b| {
            b.enumeration::<Side>("Side").doc("Which way.");
            b.constant("LIVES", 3i32);
            b.function("turn", |_: Side, _: &mut f32| true).params(["side", "angle"]).doc("Turns.");
        });
    })?;
    let text = engine.predefined();
    for part in [
        "namespace Game {\n    // Which way.\n    enum Side {\n        Left = 0,\n    }\n}\n",
        "    const int LIVES = 3;\n    // Turns.\n    bool turn(Game::Side side, float&out angle);\n",
        "class array<T> {\n",
        "    array(uint length) explicit;\n",
    ] {
        assert!(text.contains(part), "{part:?} is not in {text}");
    }
    Ok(())
}
