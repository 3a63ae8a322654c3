//! Reading each body only when it is checked changes nothing that is reported.

use ophan_syntax::{NoIncludes, SourceMap};
use ophan_types::ModuleId;

use crate::Session;

#[test]
fn the_diagnostics_are_those_of_reading_all_at_once() {
    let deep = format!("int f() {{ return 1{} + missing; }}", " + 1".repeat(300));
    let cases = [
        ("a later body is broken", "int f() { return missing; }\nvoid g() { int; }".into(), 2),
        ("an unused mixin's body is broken", "mixin class M { void f() { ) } }\nvoid g() {}".into(), 1),
        ("a body that is declared twice is broken", "void f() {}\nvoid f() { ( }".into(), 2),
        ("a body warns", r#"void f() { string path = "a\qb"; missing(); }"#.into(), 2),
        ("a brace is missing", "void f() { if (true) {\n}\nvoid g() {}".into(), 1),
        ("a body is deep", deep, 1),
        ("a body is broken after whole batches", many_functions() + "void last() { ] }", 1),
    ];
    for (name, text, count) in cases {
        let (mut session, mut sources) = (Session::default(), SourceMap::new());
        let file = sources.add("hall.as", &*text);
        let mut whole = ophan_syntax::parse(&mut sources, &[file], &session.options.syntax, &mut NoIncludes);
        let Session { checker, registry, options, .. } = &mut session;
        let (_, expected) = checker.check(registry, &mut whole, &sources, ModuleId(1), options);
        assert_eq!(expected.len(), count, "{name}: {expected:?}");
        assert_eq!(Session::default().check(&text).1, expected, "{name}");
    }
}

fn many_functions() -> String {
    (0..100).map(|index| format!("int f{index}() {{ return {index}; }}\n")).collect()
}
