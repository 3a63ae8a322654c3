//! `ophan graph`, and graphs among the other languages.

use crate::{folder_with, ophan, repository};

const MANIFEST: &str = "version = 1\nname = 'test'\nstart_scene = 'main'";
const DOUBLER: &str = r#"{"version": 1, "name": "Doubler",
"variables": [{"name": "x", "type": "int", "role": "input"}, {"name": "twice", "type": "int", "role": "output"}],
"nodes": [
  {"id": 1, "type": "Event/Entry"},
  {"id": 2, "type": "Variable/Set", "variable": "twice"},
  {"id": 3, "type": "Math/Multiply", "values": {"b": 2}},
  {"id": 4, "type": "Variable/Get", "variable": "x"}],
"links": [["1.Next", "2.In"], ["4.value", "3.a"], ["3.result", "2.value"]]}"#;

#[test]
fn a_graph_is_checked_and_compiled_without_a_project() {
    let folder = folder_with(&[("good.graph", DOUBLER), ("bad.graph", &DOUBLER.replace("3.a", "3.c"))]);
    let good = ophan(folder.path(), &["graph", "check", "good.graph"]);
    let warning = "[warn] good.graph:5:3: node 2 (Variable/Set), pin `Next`: unwired flow output: the path ends here\n";
    assert_eq!((good.code, good.stderr.as_str()), (Some(0), warning));
    assert!(ophan(folder.path(), &["graph", "compile", "good.graph"]).stdout.contains("        twice = x * 2;\n"));
    for args in [&["graph", "check"][..], &["graph", "compile", "bad.graph"]] {
        let bad = ophan(folder.path(), args);
        assert!(bad.code == Some(1) && bad.stdout.is_empty(), "{bad:?}");
        assert!(bad.stderr.contains("bad.graph:6:3: node 3 (Math/Multiply), pin `c`: unknown pin"), "{bad:?}");
    }
}

#[test]
fn the_nodes_of_a_project_are_listed() {
    let listed = ophan(repository(), &["graph", "nodes", "examples/village", "--find", "dialogue/"]).stdout;
    assert!(listed.starts_with("Dialogue/Ask (In, speaker?: string, question?: string) -> (Yes, No)\n"), "{listed}");
}

#[test]
fn the_example_plays() {
    let village = repository().join("examples/village");
    assert_eq!(ophan(&village, &["graph", "check"]).code, Some(0));
    let played = ophan(&village, &["play", ".", "--headless", "--frames", "400", "--input", "visit.txt"]);
    let story = [
        "Welcome to Alder.",
        "Elder: Will you fetch 3 apples? (Y/N)",
        "Elder: Thank you!",
        "Apples: 1 of 3",
        "Apples: 2 of 3",
        "Apples: 3 of 3",
        "The quest pays 50 gold.",
        "The guard has walked a round.",
    ];
    assert_eq!(played.stdout.lines().collect::<Vec<_>>(), story.map(|line| format!("[info] {line}")), "{played:?}");
}

#[test]
#[cfg(all(feature = "lua", feature = "js"))]
fn lua_and_javascript_work_an_updater() {
    let lua = "local me = rustic.get_entity
        return { Start = function() rustic.graph_set_input(me(), 'x', 4); rustic.graph_start(me()) end,
            Update = function() print(rustic.graph_is_running(me()), rustic.graph_get_output(me(), 'twice')) end }";
    let js = "const me = rustic.get_entity;
        globalThis.behavior = { Start() { rustic.graph_set_input(me(), 'x', 5); rustic.graph_start(me()); },
            Update() { print(rustic.graph_is_running(me()), rustic.graph_get_output(me(), 'twice')); } };";
    let entity = |file| {
        format!(
            "[[entity]]\nname = 'E'\nscript = [{{ file = '{file}' }}, {{ file = 'a.graph', autostart = false, order = 1 }}]\n"
        )
    };
    let scene = format!("version = 1\n{}{}", entity("a.lua"), entity("a.js"));
    let files =
        [("ophan.toml", MANIFEST), ("scenes/main.toml", &scene), ("a.graph", DOUBLER), ("a.lua", lua), ("a.js", js)];
    let played = ophan(folder_with(&files).path(), &["play", ".", "--headless", "--frames", "2"]);
    assert_eq!(played.stdout, "[info] true 0\n[info] true 0\n[info] false 8\n[info] false 10\n", "{played:?}");
}
