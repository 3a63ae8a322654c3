//! The prompt, and assertions that show their values.

use ophan::{Engine, Repl, Result};

use crate::{assert_fails, exception, on_each_backend, run};

#[test]
fn the_prompt_keeps_declarations_and_shows_values() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let mut repl = Repl::new(&engine);
        for (input, shown) in [
            ("1 + 2", "3"),
            ("int x = 20", ""),
            ("x++; int y = x * 2; y // comment", "42"),
            ("y;", ""),
            ("bool odd(int n) { return n > 0 && even(n - 1); } bool even(int n = 4) { return !odd(n); }", ""),
            ("string x = 'again'; x", "\"again\""),
            ("class A { int f() { return 1; } } int call(A@ a) { return a.f(); } call(A())", "1"),
            ("class B : A { float w = 0.1f; int f() { return 2; } } call(B())", "2"),
            ("B()", "B {w = 0.1}"),
            ("int call(A@ a) { return -1; } int call(int a, int b = 3) { return b; } call(B()) + call(0)", "2"),
            ("enum E { P } typedef int64 big", ""),
            ("enum E { Q, P } namespace N { big n = P; } using namespace N; n", "1"),
            ("for (int i = 0; i < 3; i++) y--; if (y > 0) y = 1; else y = 2; do y++; while (y < 5); y", "5"),
            ("array<E> all = {P, Q}; all", "{P, Q}"),
            ("null", "null"),
            ("even", "@even"),
            ("", ""),
        ] {
            assert_eq!(repl.enter(input)?.unwrap_or_default(), shown, "{input}");
        }
        assert_fails(repl.enter("int z = 1 / (y - 5)"), "Divide by zero");
        assert_fails(repl.enter("z"), "`z`");
        assert_fails(repl.enter("void f() { int a = ; }"), "1:20");
        assert_eq!(repl.enter("y")?.unwrap(), "5");
        Ok(())
    });
}

#[test]
fn the_prompt_waits_for_what_is_unfinished() {
    let engine = Engine::new();
    let repl = Repl::new(&engine);
    for text in
        ["void f() {", "int f(int x)", "class A", "if (a)", "1 +", "f(1,", "/* a", "\"\"\"a", "try {}", "a; else"]
    {
        assert!(repl.is_unfinished(text), "{text}");
    }
    for text in ["", "x", "f(1)", "x++", "a[0]", "class A {}", "'open", "1)", "do x++; while (a)", "funcdef void F()"] {
        assert!(!repl.is_unfinished(text), "{text}");
    }
}

#[test]
fn a_snippet_sees_typedefs_and_used_namespaces() -> Result<()> {
    let engine = Engine::new();
    let module = engine.load("typedef double real; namespace A { int half = 1; } using namespace A;")?;
    assert_eq!(module.eval::<f64>("real(half) / 2")?, 0.5);
    assert_fails(engine.eval::<f64>("real(1)"), "`real`");
    Ok(())
}

#[test]
fn an_assertion_shows_both_values_and_evaluates_each_once() {
    on_each_backend(|builder| {
        let engine = builder.explain_assertions(true).build()?;
        for (statements, values) in [
            ("assert(2 + 2 == 5)", ": left is 4, right is 5"),
            ("int n = 0; assert(n++ == 0); assert((n++ > 7))", ": left is 1, right is 7"),
            ("s = 'a'; assert(s.length() == 1 && s + 'b' == 'c')", ": left is \"ab\", right is \"c\""),
            ("array<int> a = {1}, b = {2}; assert(a == b)", ": left is {1}, right is {2}"),
            ("array<int>@ a; assert(a !is null && a[0] == 1)", ": left is null, right is null"),
            ("complex c(1, 2); assert(c != c)", ": left is complex(1.0, 2.0), right is complex(1.0, 2.0)"),
            ("assert(!s.isEmpty())", ""),
        ] {
            assert_eq!(exception(run(&engine, statements)), format!("Assertion failed{values}"));
        }
        assert_fails(run(&engine, "assert(s == nothing)"), "`nothing`");
        Ok(())
    });
}
