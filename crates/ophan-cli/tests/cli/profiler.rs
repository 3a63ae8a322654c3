//! `--profile`.

use std::fs;

use crate::{MODES, folder_with, ophan};

/// The calls in the table's row for a function.
fn calls(table: &str, function: &str) -> u64 {
    let mut rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    rows.find(|row| row.get(4) == Some(&function)).unwrap_or_else(|| panic!("{table}"))[0].parse().unwrap()
}

#[test]
fn a_script_gets_a_table_and_folded_stacks() {
    let script = "int leaf(int i) { return i & 1; }
        int main() { int sum = 0; for (int i = 0; i < 40000; i++) sum += leaf(i); println('' + sum); return 3; }";
    let folder = folder_with(&[("main.as", script)]);
    for mode in MODES {
        let outcome = ophan(folder.path(), &[&["run", "--profile=out.folded", "main.as"], mode].concat());
        assert_eq!((outcome.code, &*outcome.stdout), (Some(3), "20000\n"));
        assert_eq!([calls(&outcome.stderr, "main"), calls(&outcome.stderr, "leaf")], [1, 40000]);
        let folded = fs::read_to_string(folder.path().join("out.folded")).unwrap();
        let (path, time) = folded.lines().last().unwrap().rsplit_once(' ').unwrap();
        assert!(path == "main (main.as:2);leaf (main.as:1)" && time.parse::<u64>().is_ok(), "{folded}");
    }
    let outcome = ophan(folder.path(), &["run", "--profile=no/such/folder", "main.as"]);
    assert!(outcome.code == Some(74) && outcome.stderr.contains("cannot write"), "{outcome:?}");
    assert_eq!(calls(&ophan(folder.path(), &["run", "--profile", "main.as"]).stderr, "main"), 1);
}

#[test]
fn a_game_also_gets_the_cost_of_each_script() {
    let folder = folder_with(&[
        ("ophan.toml", "version = 1\nname = 'g'\nstart_scene = 'main'\n[[script]]\nfile = 'a.as'"),
        ("scenes/main.toml", "version = 1"),
        ("a.as", "class A { void Update() {} void OnDestroy() {} }"),
    ]);
    let outcome = ophan(folder.path(), &["play", ".", "--headless", "--frames", "7", "--profile"]);
    assert_eq!([calls(&outcome.stderr, "A::Update"), calls(&outcome.stderr, "A::OnDestroy")], [7, 1]);
    assert!(outcome.stderr.split_once("ms a frame").unwrap().1.contains("  a.as"), "{outcome:?}");
}
