//! Long chains compile, and what is past a limit is refused with one error.

use ophan_check::{MAX_DEFAULT_ARGUMENT_DEPTH, MAX_INHERITANCE_DEPTH, MAX_OVERLOADS, MAX_PARAMETERS};

use crate::Session;

const LONG: usize = 10_000;

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

#[test]
fn flat_chains() {
    let sum = repeat(LONG, |_| " + n".into());
    let branches = repeat(LONG, |i| format!("if (n == {i}) return {i}; else "));
    let cases = repeat(LONG, |i| format!("case {i}: "));
    let locals = repeat(LONG, |i| format!("int v{} = v{i};", i + 1));
    Session::default().accept(&format!(
        "int sum(int n) {{ return 0{sum}; }} int pick(int n) {{ {branches} return 0; }}
        void jump(int n) {{ switch (n) {{ {cases} }} }} void many(int v0) {{ {locals} }}"
    ));
}

#[test]
fn constants_that_each_need_the_next() {
    let mut session = Session::default();
    let chain = repeat(LONG, |i| format!("const auto c{i} = c{} + 1;", i + 1));
    let module = session.accept(&format!("{chain} const int c{LONG} = 0;"));
    assert_eq!(session.registry[module.globals[LONG].0].constant, Some(LONG as u64));
    session.reject(&format!("{chain} const int c{LONG} = c0;"), "depends on itself");
}

#[test]
fn classes_that_each_contain_the_next() {
    let chain = repeat(LONG, |i| format!("class C{i} {{ C{} next; }}", i + 1));
    Session::default().accept(&format!("{chain} class C{LONG} {{}} void copy(C0 a) {{ C0 b = a; }}"));
}

#[test]
fn inheritance_depth() {
    let line = |depth| repeat(depth - 1, |i| format!("class C{} : C{i} {{}}", i + 1)) + "class C0 {}";
    Session::default().accept(&line(MAX_INHERITANCE_DEPTH));
    Session::default().reject(&line(MAX_INHERITANCE_DEPTH + 1), "levels deep");
}

#[test]
fn default_arguments_that_need_others() {
    let chain = |depth, default: fn(usize) -> String| {
        let functions = repeat(depth, |i| format!("int f{}(int n = {}) {{ return n; }}", i + 1, default(i)));
        format!("int f0() {{ return 0; }} {functions} int n = f{depth}();")
    };
    let mut session = Session::default();
    session.accept(&chain(MAX_DEFAULT_ARGUMENT_DEPTH, |i| format!("f{i}()")));
    session.reject(&chain(MAX_DEFAULT_ARGUMENT_DEPTH + 1, |i| format!("f{i}()")), "too many");
    session.reject(&chain(40, |i| format!("f{i}() + f{i}()")), "too many");
    session.reject("int f(int n = f()) { return n; } int n = f();", "needs itself");
}

#[test]
fn parameters() {
    let function = |count| format!("void f(int first{}) {{}}", repeat(count - 1, |i| format!(", int p{i}")));
    Session::default().accept(&function(MAX_PARAMETERS));
    Session::default().reject(&function(MAX_PARAMETERS + 1), "at most");
}

#[test]
fn overloads() {
    let overloads = repeat(MAX_OVERLOADS + 1, |i| format!("enum E{i} {{}} void f(E{i}) {{}}"));
    Session::default().reject(&overloads, "overloads");
}
