//! One mistake gives one error, in each of its forms.

use crate::Outcome;

/// Each line that ends in `// MESSAGE` has an error that contains it, and no other line has one.
#[track_caller]
fn assert_errors(source: &str) {
    let expected = (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, text.split_once("// ")?.1)));
    let (expected, found) = (expected.collect::<Vec<(u32, &str)>>(), Outcome::of(source));
    let matches = found.reports.len() == expected.len()
        && found
            .reports
            .iter()
            .zip(&expected)
            .all(|(at, (line, text))| at.primary.line == *line && at.message.contains(text));
    assert!(matches, "expected {expected:#?}, found {:#?}", found.messages());
}

#[test]
fn statements_recover() {
    assert_errors(
        r#"void f() {
            int a = 1
            int b; // expected `;`
            g(1, {2, +}, 3); // expected an expression
            if (a ==) { // expected an expression
                c = 1f; // found `f`
            } else {
                T &r = a; // cannot be a reference
            }
            for (int i = 0; i < ; i++) a++; // expected an expression
            while (a { b(); } // expected `)`
            if (a) int c; // cannot be declared here
            switch (a) { case 1: int d; } // directly in a `case`
            print("open); // no closing quote
            a = b $ c; // unexpected character `$`
            x = 99999999999999999999; // too large
            s = "\q"; // invalid escape
            try {} catch (e) {} // expected `{`
        }"#,
    );
}

#[test]
fn declarations_recover() {
    assert_errors(
        "class A {
            public int a; // found `public`
            auto b = 1; // `auto` is not allowed
            void f(int, 3) { return; } // expected a type
            void g { h(); } // expected `get` or `set`
            int c[4]; // expected `;`
            void ok() {}
        }
        interface I { int field; } // expected `(`
        enum E { One Two } // expected `,` or `}`
        final void f() {} // does not apply
        typedef A B; // a primitive type
        class@ C {} // expected a name
        int last = ; // expected an expression",
    );
}

#[test]
fn braces_that_do_not_pair_up_cause_no_cascade() {
    assert_errors("void early() { if (a) b(); } c(); // expected a name\n d(); }");
    assert_errors("class A\n int a; // expected `{`\n int b() const {}\n}");
    assert_errors("class A {\n  void f() {\n  void g() {}\n}\nclass B {} // expected `}`\nvoid main() {}");
    assert_errors("void f({ // expected a type\n) {}\nvoid g() {}");
    assert_errors("class A {\n  B b // expected `;`\n  C c;\n}");
}

#[test]
fn a_missing_brace_is_one_error_that_points_at_the_likely_cause() {
    let outcome = Outcome::of("void f() {\n    if (a) {\n        b();\n}\nvoid g() {}\nvoid h() {}");
    let expected = "error: expected `}`, found the end of the file
 --> main.as:6:12
  |
6 | void h() {}
  |            ^
  |
 ::: main.as:2:12
  |
2 |     if (a) {
  |            - this is not closed";
    assert_eq!(outcome.reports.iter().map(|report| report.marked(false)).collect::<Vec<_>>(), [expected]);
}

#[test]
fn a_report_has_three_forms() {
    let outcome = Outcome::of(b"/* \xe9 */ float x = 1f;");
    let report = &outcome.reports[0];
    assert_eq!(report.to_string(), "main.as:1:20: error: expected `;`, found `f`");
    let marked = "error: expected `;`, found `f`
 --> main.as:1:20
  |
1 | /* é */ float x = 1f;
  |                    ^
  |
  = help: a `float` needs a point, as in `1.0f`";
    assert_eq!(report.marked(false), marked);
    let json = r#"{"severity":"error","message":"expected `;`, found `f`","file":"main.as","line":1,"column":20,"#;
    assert!(report.json().starts_with(json), "{}", report.json());
}

#[test]
fn a_huge_line_is_cut_but_keeps_its_column() {
    let marked = Outcome::of(format!("{0}int 5;{0}", "int x;".repeat(10_000))).reports[0].marked(false);
    assert!(marked.contains("main.as:1:60005") && marked.contains("int 5;") && marked.len() < 600, "{marked}");
}

#[test]
fn no_damage_to_a_script_makes_the_parser_panic_or_hang() {
    let source = r#"#if !A
        [m] shared class A : B { A(int a = f<T>(1)) {} int p { get const { return a ? b : c; } } }
        #endif
        namespace n { enum E : int { X = 1 } import void f() from "m"; }
        void f(T@[] &in) { for (auto i = {1}; ;) switch (i) { case 1: do g(function(x) { "é\n"; }); while (a >> b); } }"#;
    let source = source.as_bytes();
    assert!(!Outcome::of(source).parsed.has_errors());
    for cut in 0..source.len() {
        for gap in [1, 2, 5, 17, source.len()] {
            let damaged = [&source[..cut], source.get(cut + gap..).unwrap_or_default()].concat();
            assert!(Outcome::of(damaged).reports.iter().all(|report| report.marked(false).contains("main.as")));
        }
    }
}
