//! The flags, output and exit codes of `run`, `check` and `dump`.

use std::io::Read;

use crate::{Outcome, command, folder_with, ophan};

fn with_script(script: &str, args: &[&str]) -> Outcome {
    ophan(folder_with(&[("a.as", script)]).path(), args)
}

#[test]
fn run_exits_with_what_its_entry_returns() {
    let script = "int main() { return 3; } void other() { print(join(getCommandLineArgs(), '|')); }";
    assert_eq!(with_script(script, &["run", "a.as"]).code, Some(3));
    let outcome = with_script(script, &["run", "--entry", "other", "a.as", "--", "-x", "two words"]);
    assert_eq!((outcome.code, &*outcome.stdout), (Some(0), "-x|two words"));
    assert_eq!(with_script(script, &["run", "--entry", "absent", "a.as"]).code, Some(65));
}

#[test]
fn an_uncaught_exception_shows_its_stack_after_the_output() {
    let script = "void fail() { throw('no'); }\nvoid main() { print('before'); fail(); }";
    let outcome = with_script(script, &["run", "--format", "short", "a.as"]);
    assert_eq!((outcome.code, &*outcome.stdout), (Some(70), "before"));
    let lines: Vec<_> = outcome.stderr.lines().collect();
    assert!(lines[0].starts_with("a.as:1:") && lines[0].ends_with(": exception: no"), "{lines:#?}");
    assert!(lines[2].contains("main") && lines[2].contains("a.as:2:"), "{lines:#?}");
    let marked = with_script(script, &["run", "a.as"]).stderr;
    assert!(marked.starts_with(lines[0]) && marked.contains("1 | void fail()"), "{marked}");
}

#[test]
fn check_takes_each_file_as_a_module() {
    let folder = folder_with(&[("a.as", "int x;"), ("b.as", "int x;"), ("c.as", "int 5;")]);
    assert_eq!(ophan(folder.path(), &["check", "a.as", "b.as"]).code, Some(0));
    let outcome = ophan(folder.path(), &["check", "--format", "short", "c.as", "gone.as", "a.as"]);
    assert_eq!(outcome.code, Some(1));
    assert!(
        outcome.stderr.starts_with("c.as:1:5: error: expected a name, found `5`\ngone.as: error: "),
        "{outcome:#?}"
    );
}

#[test]
fn syntax_only_needs_no_knowledge_of_the_host() {
    let script = "Array<Node@> nodes; void f() { find<Door>(id); }";
    assert_eq!(with_script(script, &["check", "--syntax-only", "a.as"]).code, Some(0));
    assert_eq!(with_script(script, &["check", "a.as"]).code, Some(1));
}

#[test]
fn diagnostics_are_marked_or_json() {
    assert!(with_script("int 5;", &["check", "a.as"]).stderr.contains("1 | int 5;\n  |     ^"));
    let json = with_script("int 5;", &["check", "--format", "json", "a.as"]).stderr;
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!((&report["file"], &report["line"], &report["column"]), (&"a.as".into(), &1.into(), &5.into()));
}

#[test]
fn dump_shows_every_stage() {
    let script = "int twice(int n) { return n * 2; }";
    for (stage, text) in
        [("tokens", "keyword  return"), ("ast", "(* n 2)"), ("ir", "twice"), ("bytecode", "twice"), ("asm", "ret")]
    {
        let outcome = with_script(script, &["dump", stage, "a.as"]);
        assert!(outcome.code == Some(0) && outcome.stdout.contains(text), "{stage}: {outcome:#?}");
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    for args in
        [&["run"][..], &["run", "--backend", "fast", "a.as"], &["run", "--option", "colour=1", "a.as"], &["play"]]
    {
        assert_eq!(with_script("void main() {}", args).code, Some(2), "{args:?}");
    }
    assert_eq!(with_script("", &["--version"]).stdout, format!("ophan {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn the_heap_has_a_cap() {
    let script = "void main() { array<int8> bytes(4000000); }";
    assert_eq!(with_script(script, &["run", "a.as"]).code, Some(0));
    assert_eq!(with_script(script, &["run", "--max-heap", "1M", "a.as"]).code, Some(70));
}

#[test]
fn a_closed_pipe_ends_an_endless_script_quietly() {
    let folder = folder_with(&[("a.as", "void main() { while (true) try { println('yes'); } catch {} }")]);
    let mut child = command(folder.path(), &["run", "a.as"]).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}
