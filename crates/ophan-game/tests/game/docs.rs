//! The reference of the Script API and the examples say what the code does.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use ophan::Engine;
use ophan_game::Game;

const INTRODUCTION: &str = "# The Script API

What a game's scripts have besides the [standard library](library.md). A `uint` is always an entity, and a group is a
permission that a [mod](mods.md) must ask for. [Lua and JavaScript](languages.md) have the same functions.

This page is generated from the bindings: run the tests with `OPHAN_BLESS=1` to bring it up to date.
";

#[path = "../../examples/drive.rs"]
mod drive;
#[path = "../../examples/own_world.rs"]
mod own_world;

#[test]
fn the_reference_is_current() {
    let (library, game) = (Engine::new().reference(), Game::builder().empty().unwrap());
    let (standard, mut text) = (library.lines().collect::<HashSet<_>>(), INTRODUCTION.to_owned());
    for section in game.engine().reference().split("\n## ") {
        let (head, items) = section.split_at(section.find("\n- ").unwrap_or(section.len()));
        let own: Vec<_> = items.lines().filter(|item| !standard.contains(item)).collect();
        if !own.is_empty() {
            text += &format!("\n## {}\n\n{}\n", head.trim_start_matches("## ").trim_end(), own.join("\n"));
        }
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/api.md");
    if std::env::var_os("OPHAN_BLESS").is_some() {
        fs::write(&path, &text).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().replace('\r', "") == text;
    assert!(is_current, "docs/api.md is out of date: run this test with OPHAN_BLESS=1");
}

#[test]
fn every_function_is_documented() {
    let bindings = Game::builder().empty().unwrap().engine().bindings();
    let own = bindings.functions().iter().filter(|function| !function.is_standard());
    let has_doc = |name| own.clone().any(|overload| overload.name() == name && !overload.doc().is_empty());
    let lacking = own.clone().filter(|it| !has_doc(it.name()) || it.parameters().iter().any(|it| it.name().is_empty()));
    assert_eq!(lacking.map(|function| function.name()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_examples_run() {
    drive::main().and(own_world::main()).unwrap();
}
