//! Encodings, line endings and the preprocessor.

use ophan_syntax::Options;

use crate::Outcome;

#[test]
fn every_way_of_saving_a_file_gives_the_same_lines() {
    let text = "// é\nstring s = \"\"\"\nx\n\"\"\";\nint 5;";
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
    let variants: [Vec<u8>; 7] = [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', "\r\r\n").into(),
        text.chars().map(|character| character as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in variants {
        let outcome = Outcome::of(bytes);
        assert_eq!(outcome.messages(), ["5: expected a name, found `5`"]);
        assert_eq!(ophan_syntax::dump::ast(&outcome.parsed.ast), "variable string s = \"x\\n\"\n");
    }
}

#[test]
fn a_string_in_latin_1_becomes_utf_8_but_an_escape_is_exact() {
    let outcome = Outcome::of(b"string s = '\xe9\\xe9';");
    assert_eq!(outcome.messages(), ["1: this string is not valid UTF-8, so it is read as Latin-1"]);
    assert_eq!(ophan_syntax::dump::ast(&outcome.parsed.ast).trim_end(), r#"variable string s = "\xc3\xa9\xe9""#);
}

#[test]
fn conditionals_choose_text() {
    let source = "#!/usr/bin/env ophan
        #define LOCAL
        #if !GIVEN || MISSING
          it's $ not even tokens
          #if GIVEN
          #include \"missing\"
          #else
          #nonsense
          #endif
        #elif GIVEN && (LOCAL || MISSING) // a comment
          int a;
        #else
          int b;
        #endif
        #undef LOCAL
        #ifndef LOCAL
          int c;
        #endif
        #ifdef LOCAL int d; #endif
        #pragma  optimise off ";
    let outcome = Outcome::with(source, &Options { defines: vec!["GIVEN".into()], ..Options::default() });
    assert_eq!(outcome.tree(), "variable int a\nvariable int c");
    assert_eq!(outcome.parsed.pragmas[0].text, "optimise off");
}

#[test]
fn broken_directives_are_reported() {
    let source = "#endif\n#define N 4\n#include <a>\n#region x\n#if A &&\n#else\n#else\n";
    let expected = [
        "1: `#endif` has no `#if`",
        "2: `#define` takes a name alone: there are no macros",
        "3: expected a path in quotes after `include`",
        "4: unknown directive `#region`",
        "5: `#if` has no `#endif`",
        "5: expected a name after `&&`",
        "7: `#else` comes after `#else`",
    ];
    assert_eq!(Outcome::of(source).messages(), expected);
}

#[test]
fn includes_are_found_however_they_are_spelt_and_read_once() {
    let files: [(&str, &[u8]); 4] = [
        (
            "game/main.as",
            b"#include \"parts\\a\";\n#include '/b.as'\n#include \"./main.as\"\n#if FROM_A\nint m;\n#endif",
        ),
        ("game/parts/a.as", b"#include \"../main.as\"\n#include \"b\"\n#define FROM_A\nint a;"),
        ("library/b.as", b"int b;"),
        ("game/b.as", b"int hidden_by_the_search_path;"),
    ];
    assert_eq!(Outcome::of_files(&files, &Options::default()).tree(), "variable int m\nvariable int a\nvariable int b");
    assert_eq!(Outcome::of("\n#include \"gone.as\"").messages(), ["2: cannot include `gone.as`: no such file"]);
}
