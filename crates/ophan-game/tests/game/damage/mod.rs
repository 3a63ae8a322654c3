//! Damaged files and generated graphs. The targets `graph` and `readers` in `fuzz/` try far more of them.

mod graph;
mod readers;

use ophan_differential::{Choices, damage, noise};

/// A file of the examples as it is, and then after each of a few edits.
fn damaged(path: &str, count: u64) -> impl Iterator<Item = Vec<u8>> {
    let text = std::fs::read(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let edited: Vec<_> = (0..count).map(|seed| damage(&text, &text, &mut Choices::new(&noise(seed, 32)))).collect();
    [text].into_iter().chain(edited)
}

#[test]
fn a_graph_that_validates_compiles() {
    let game = graph::game();
    let generated = (0..30).filter(|&seed| graph::check(&game, &noise(seed, 200))).count();
    let edited = damaged("examples/village/graphs/patrol.graph", 100).filter(|text| graph::check(&game, text)).count();
    assert!(generated > 20 && edited > 5, "only {generated} and {edited} were valid");
}

#[test]
fn a_damaged_file_is_refused_or_plays() {
    let mut readers = readers::Readers::new();
    let files = [
        "examples/henhouse/prefabs/fleck.toml",
        "crates/ophan-cli/starter/ophan.toml",
        "examples/henhouse/mods/golden-egg/mod.toml",
        "crates/ophan-cli/starter/demo.txt",
        "tests/scripts/language/foreach.as",
    ];
    let inputs = (b'0'..).zip(files).flat_map(|(kind, path)| damaged(path, 8).map(move |it| [vec![kind], it].concat()));
    let accepted = inputs.filter(|input| readers.check(input)).count();
    assert!((8..40).contains(&accepted), "{accepted} of 45 were accepted");
}
