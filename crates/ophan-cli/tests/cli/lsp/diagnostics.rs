//! Diagnostics as the text changes, and quick fixes.

use std::fs;

use serde_json::{Value, json};

use super::client::Client;
use super::damage::scripts;
use crate::ophan;

const NONE: [&str; 0] = [];

#[test]
fn diagnostics_come_and_go_and_move_with_the_text() {
    let mut client = Client::start(&[]);
    let text = |body: &str| format!("void first() {{{body}}}\nint second() {{ return missing; }}\nNothing third;");
    let moved = |lines: usize| {
        let unknown = "there is no variable, function or type named `missing`";
        vec![format!("{}:22 {unknown}", lines + 1), format!("{}:0 there is no type named `Nothing`", lines + 2)]
    };
    assert_eq!(client.set("main.as", &text("")).diagnostics("main.as"), moved(0));
    assert_eq!(client.set("main.as", &text("\n\n")).diagnostics("main.as"), moved(2));
    assert_eq!(
        client.set("main.as", &text("\nint n = ;\n")).diagnostics("main.as")[0],
        "1:8 expected an expression, found `;`"
    );
    assert_eq!(client.set("main.as", "").diagnostics("main.as"), NONE);
}

#[test]
fn positions_count_utf16_units_with_any_line_ending() {
    let mut client = Client::start(&[]);
    for (name, start, ending) in [("a b.as", "", "\n"), ("é.as", "", "\r\n"), ("marked.as", "\u{feff}", "\r\n")] {
        let text = |name: &str| {
            format!("{start}int count; // é{ending}void f() {{{ending}print(\"é😀\" + {name}); }}{ending}")
        };
        assert!(client.set(name, &text("total")).diagnostics(name)[0].starts_with("2:14 there is no"));
        assert_eq!(client.set(name, &text("cou‸nt")).diagnostics(name), NONE);
        assert!(client.definition().ends_with(&format!(":0:{}", 4 + start.chars().count())));
    }
}

#[test]
fn an_included_file_is_checked_in_the_module_that_includes_it() {
    let main = "#include \"part.as\"\nint lives;\nvoid main() { hurt(); }";
    let mut client = Client::start(&[("main.as", main), ("part.as", "void hurt() { lives--; }")]);
    assert_eq!(client.set("part.as", "void hurt() { lives--; }").diagnostics("part.as"), NONE);
    client.set("part.as", "void hurt(int by) { lives -= by; }");
    assert_eq!(client.diagnostics("main.as"), ["2:14 cannot call `hurt`: the argument for `by` is missing"]);
    client.close("part.as");
    assert_eq!(client.diagnostics("main.as"), NONE);
}

#[test]
fn an_include_is_found_once_it_is_opened_or_saved() {
    let mut client = Client::start(&[]);
    let main = "#include \"new.as\"\nint m = n;";
    assert!(client.set("main.as", main).diagnostics("main.as")[0].contains("cannot include `new.as`"));
    client.set("new.as", "int n;");
    assert_eq!(client.diagnostics("main.as"), NONE);
    client.close("new.as");
    assert_eq!(client.diagnostics("main.as").len(), 1);
    client.save("new.as", b"\xEF\xBB\xBF// caf\xE9\r\nint n;");
    client
        .notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": client.uri("new.as"), "type": 1 }] }));
    assert_eq!(client.diagnostics("main.as"), NONE);
}

#[test]
fn a_suggestion_is_a_quick_fix() {
    let mut client = Client::start(&[]);
    client.set("main.as", "namespace A { int lives; }\nvoid f() { A::livse++; }");
    let range =
        |start, end| json!({ "start": { "line": 1, "character": start }, "end": { "line": 1, "character": end } });
    let fixes = client.ask("codeAction", json!({ "range": range(12, 12), "context": { "diagnostics": [] } }));
    assert_eq!(
        fixes[0]["edit"]["changes"][client.uri("main.as")],
        json!([{ "range": range(14, 19), "newText": "lives" }])
    );
    assert_eq!(client.ask("codeAction", json!({ "range": range(0, 1), "context": { "diagnostics": [] } })), json!([]));
}

#[test]
fn a_large_module_is_rechecked_where_an_edit_reaches_it() {
    let filler = format!("/*{}*/", " ".repeat(1000));
    let others: String = (0..300).map(|n| format!("int f{n}() {{ {filler} return {n}; }}\n")).collect();
    let text = |result: &str, rest: &str| format!("{result} get() {{}}\n{others}void user() {{ get(); }}\n{rest}");
    let mut client = Client::start(&[]);
    assert_eq!(client.set("main.as", &text("void", "class A { int n; }")).diagnostics("main.as"), NONE);
    let renamed = text("void", "class A { int n; }").replacen("get", "got", 1);
    assert!(client.set("main.as", &renamed).diagnostics("main.as")[0].starts_with("301:14 there is no"));
    let typed = renamed.replace("int n; }", "int n; } int m = A().‸");
    assert_eq!(client.set("main.as", &typed).labels(), ["n"]);
    let labels = client.set("main.as", &typed.replace('‸', "").replace("return 7;", "return f29‸;")).labels();
    assert!(labels.contains(&"f299".into()));

    // A comment that opens between two bodies ends inside the second.
    assert_eq!(client.set("main.as", &text("void", "")).diagnostics("main.as"), NONE);
    let commented = text("void", "").replace("int f7(", "/*int f7(");
    assert!(client.set("main.as", &commented).diagnostics("main.as")[0].contains("found the keyword `return`"));
}

/// Checking each body on its own must find what the compiler finds.
#[test]
fn the_diagnostics_of_the_test_scripts_are_the_compilers() {
    let mut client = Client::start(&[]);
    let mut compared = 0;
    for path in scripts("errors") {
        let text = fs::read_to_string(path).unwrap();
        client.save("main.as", &text);
        let flags = ["check", "--format", "json", "--option", "allow_empty_modules", "main.as"];
        let reports = ophan(client.folder.path(), &flags).stderr;
        let line = |it: Value| {
            format!(
                "{}:{} {}",
                it["line"].as_u64().unwrap() - 1,
                it["column"].as_u64().unwrap() - 1,
                it["message"].as_str().unwrap()
            )
        };
        let mut expected: Vec<_> = reports.lines().map(|report| line(serde_json::from_str(report).unwrap())).collect();
        let found = client.set("main.as", &text).diagnostics("main.as");
        let mut found: Vec<_> = found.iter().map(|it| it.lines().next().unwrap().to_owned()).collect();
        expected.sort();
        found.sort();
        assert_eq!(found, expected, "{text}");
        compared += found.len();
    }
    assert!(compared > 100);
}
