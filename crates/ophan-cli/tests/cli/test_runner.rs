//! `ophan test`.

use std::fs;

use crate::{Outcome, folder_with, ophan};

const SUITE: &str = "#include \"shared.as\"
int counter = 0;
[Test] void counts() { assert(++counter == 1); println('quiet'); }
namespace Again { [ Test ] void counts() { assert(++counter == 1); } }
[Test] void compares() { println('ok   <&\\x01'); assert(counter + 2 == 5); }
[Test] void spins() { while (true) {} }
[Test] void throws() { Test::AssertThrows(function() { throw('too big'); }, 'big'); Test::AssertThrows(function() {}); }
[Test] void near() { Test::AssertNear(0.1f, 0.1); Test::AssertNear(Vector3(0, 1, 0), Vector3(0, 1.5f, 0), 0.1); }
[Test] void waits() { createCoRoutine(function(args) { yield(); assert(false); }, null); }
[Test] void takes(int n) {}
class C { [Test] void method() {} }
void unmarked() { assert(false); }";

/// The lines that give a result.
fn results(outcome: &Outcome) -> Vec<&str> {
    outcome.stdout.lines().filter(|line| !line.is_empty() && !line.starts_with(' ')).collect()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in {text}"));
}

#[test]
fn each_test_runs_alone_and_is_reported() {
    let files = [("tests/a.as", SUITE), ("tests/shared.as", "[Test] void once() {}"), ("fragment.as", "not code")];
    let folder = folder_with(&files);
    let outcome = ophan(folder.path(), &["test", "--fuel", "10000", "--junit", "out.xml"]);
    let passed = ["counts", "Again::counts"].map(|name| format!("ok   tests/a.as::{name}"));
    let failed = ["compares", "spins", "throws", "near", "waits", "takes"].map(|it| format!("FAIL tests/a.as::{it}"));
    let rest = ["ok   tests/a.as::once", "FAIL tests/a.as::C::method", "3 passed, 7 failed"].map(String::from);
    assert_eq!(results(&outcome), [&passed[..], &failed, &rest].concat());
    assert_eq!(outcome.code, Some(1));
    assert!(!outcome.stdout.contains("quiet"));
    let reasons =
        ["a.as:5:", "left is 2, right is 5", "budget", "nothing was raised", "Vector3(0.0, 1.5, 0.0), more than 0.1"];
    assert_has(&outcome.stdout, &reasons);
    let xml = fs::read_to_string(folder.path().join("out.xml")).unwrap();
    assert_has(&xml, &["tests=\"10\" failures=\"7\" errors=\"0\"", "&lt;&amp;\\u0001", "right is 5\">"]);
}

#[test]
fn the_exit_code_says_what_happened() {
    let folder =
        folder_with(&[("a.as", SUITE), ("shared.as", "int unused;"), ("bad/b.as", "[Test] void f() { g(); }")]);
    let run = |args: &[&str]| ophan(folder.path(), &[&["test"], args].concat());
    let filtered = run(&["a.as", "--filter", "counts", "--show-output"]);
    assert_eq!((filtered.code, results(&filtered)[2]), (Some(0), "2 passed, 0 failed, 7 filtered out"));
    assert_has(&filtered.stdout, &["     quiet"]);
    assert_eq!(run(&["a.as", "--list", "--filter", "Again"]).stdout, "a.as::Again::counts\n");
    assert_eq!(ophan(folder.path(), &["check", "a.as"]).code, Some(0));
    for (args, code, part) in [
        (&["a.as", "--filter", "zzz"][..], 1, "no test's name contains `zzz`"),
        (&["shared.as"], 1, "found no function"),
        (&["bad"], 65, "`g`"),
        (&["missing"], 2, "cannot read `missing`"),
    ] {
        let outcome = run(args);
        assert_eq!(outcome.code, Some(code), "{outcome:?}");
        assert_has(&(outcome.stdout + &outcome.stderr), &[part]);
    }
}

#[test]
fn a_test_of_a_game_loads_scenes_feeds_input_and_waits() {
    let hero =
        "shared class Hero { int frames = 0, jumps = 0; void Update() { frames++; if (getKeyDown('Space')) jumps++;
        if (getKey('X')) throw('tripped'); } }";
    let tests = "#include \"../hero.as\"
        Hero@ hero() { return GetScript<Hero>(FindEntity('Hero')); }
        [Test] void jumps() { Test::Press('Space'); WaitFrames(3); Test::Release('Space'); WaitFrames();
            Test::Press('Space'); WaitFrames(); assert(hero().jumps == 2 && hero().frames == 6); }
        [Test] void afresh() { assert(hero().frames == 1 && !getKey('Space')); }
        [Test] void travels() { LoadScene('cave'); WaitFrames(); assert(FindEntity('Bat') != 0 && FindEntity('Hero') == 0); }
        [Test] void misses() { WaitSeconds(0.1f); assert(hero().frames == 0); }
        [Test] void trips() { Test::Press('X'); WaitFrames(); }
        [Test] void misspells() { Test::Press('Spaec'); }
        [Test] void lingers() { WaitFrames(99); }";
    let folder = folder_with(&[
        ("ophan.toml", "version = 1\nname = 'g'\nstart_scene = 'main'"),
        ("scenes/main.toml", "version = 1\n[[entity]]\nname = 'Hero'\n[[entity.script]]\nfile = 'hero.as'"),
        ("scenes/cave.toml", "version = 1\n[[entity]]\nname = 'Bat'"),
        ("hero.as", hero),
        ("tests/t.as", tests),
        ("mods/a/mod.toml", "id = 'a'\nversion = '1.0.0'"),
        ("mods/a/t.as", "[Test] void of_a_mod() {}"),
    ]);
    assert_eq!(ophan(folder.path(), &["check", "."]).code, Some(0));
    let outcome = ophan(&folder.path().join("tests"), &["test", "--frames", "20"]);
    assert_eq!(results(&outcome)[..3], ["ok   t.as::jumps", "ok   t.as::afresh", "ok   t.as::travels"], "{outcome:?}");
    let reasons =
        ["left is 7, right is 0", "has failed: hero.as:2:", "`Spaec`", "after 20 frames", "3 passed, 4 failed"];
    assert_has(&outcome.stdout, &reasons);
    let whole = ophan(folder.path(), &["test", "--frames", "20"]);
    assert!(whole.stdout.ends_with("3 passed, 4 failed\n"), "{whole:?}");
}
