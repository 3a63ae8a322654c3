//! What a new build copies from the one before. In a debug build, each copy is also compared with a fresh tree.

use ophan_check::Earlier;
use ophan_syntax::{NoIncludes, SourceMap};
use ophan_types::ModuleId;

use crate::Session;

/// How many bodies are copied after `from` is replaced by `to`, or else the first error.
fn copied(old: &str, from: &str, to: &str) -> Result<usize, String> {
    assert!(old.contains(from), "{from}");
    let (mut session, mut sources) = (Session::default(), SourceMap::new());
    let module = session.accept(old);
    let declarations = session.registry.declarations_of(&[module.id].into_iter().collect());
    session.checker.withdraw(&session.registry, &declarations);
    let body_of = &|id| module.bodies.iter().find(|(each, _)| *each == id).map(|(_, body)| body);
    let earlier = Earlier { module: &module, sources: &session.sources, declarations: &declarations, body_of };

    let file = sources.add("hall.as", old.replace(from, to));
    let mut parsed = ophan_syntax::parse_deferring(&mut sources, &[file], &session.options.syntax, &mut NoIncludes);
    let (checker, registry, options) = (&mut session.checker, &mut session.registry, &session.options);
    let (new, diagnostics) = checker.check_after(Some(earlier), registry, &mut parsed, &sources, ModuleId(9), options);
    new.map(|new| new.heirs.len()).ok_or_else(|| diagnostics[0].message.clone())
}

const CHAIN: &str = "
    const int Base = 2;
    const int Limit = Base * 3;
    int clamped(int n, int most = Limit) { return n > most ? most : n; }
    int caller() { return clamped(9); }
    int outer() { return caller(); }
    int apart() { return 7; }";

#[test]
fn an_edited_body_affects_no_other() {
    assert_eq!(copied(CHAIN, "n > most", "n >= most"), Ok(3));
    assert_eq!(copied(CHAIN, "const int Base", "\n// Moved down.\nconst int Base"), Ok(4));
}

#[test]
fn an_edited_interface_affects_all_that_reach_it_through_interfaces() {
    assert_eq!(copied(CHAIN, "Base = 2", "Base = 4"), Ok(2));
    assert_eq!(copied(CHAIN, "int caller", "int8 caller"), Ok(2));
    assert_eq!(copied(CHAIN, "int n, ", "int n, int m, ").map_err(|error| error.contains("clamped")), Err(true));
}

#[test]
fn a_new_declaration_can_take_a_call_over() {
    assert_eq!(copied(CHAIN, "int apart", "int caller(int n) { return n; } int apart"), Ok(2));
    let nested = "int speed = 1; namespace Car { int other; int read() { return speed; } }";
    assert_eq!(copied(nested, "int other;", "int other; float more;"), Ok(1));
    assert_eq!(copied(nested, "int other;", "int other; int get_speed() property { return 2; }"), Ok(0));
    assert_eq!(copied(nested, "int other;", "int other; enum Gauge { speed }"), Ok(0));
}

#[test]
fn a_class_is_reached_without_being_named() {
    let text = "
        class Lock { int code; }
        class Door { Lock@ lock; }
        Door@ front;
        int read() { return front.lock.code; }
        int apart() { return 7; }";
    assert_eq!(copied(text, "int code;", "int tries; int code;"), Ok(1));
    assert_eq!(copied(text, "int code;", "private int code;").map_err(|error| error.contains("private")), Err(true));
    // Each class has a default constructor, a copy constructor and an `opAssign`.
    assert_eq!(copied(text, "7", "8"), Ok(7));
}

#[test]
fn what_depends_on_more_than_its_text_is_checked_again() {
    let after_an_edit = |text: &str| copied(&format!("int edited = 1;\n{text}"), "edited = 1", "edited = 2");
    assert_eq!(after_an_edit("int f() { return 1; }"), Ok(1));
    assert_eq!(after_an_edit("int f() {\n#if FAST\nreturn 1;\n#endif\nreturn 2; }"), Ok(0));
    assert_eq!(after_an_edit("int warns(float x) { return 1.5; }"), Ok(0));
    assert_eq!(after_an_edit("funcdef void Step(); void f() { Step@ step = function() {}; }"), Ok(0));
    assert_eq!(after_an_edit("funcdef void Step(); void f() { if (@f is null) return; }"), Ok(0));
    assert_eq!(after_an_edit("funcdef void Step(); void f() {} auto step = true ? @f : null;"), Ok(0));
    assert_eq!(after_an_edit("funcdef void Call(Done@); funcdef void Done(); void f() { Call@ call; }"), Ok(0));
    // Only its `opAssign` is copied.
    assert_eq!(after_an_edit("mixin class Aged { int age = 3; } class Oak : Aged {}"), Ok(1));
    assert_eq!(after_an_edit("shared int f() { return 1; }"), Ok(0));
}

#[test]
fn spacing_can_change_what_an_interface_means() {
    let text = "int a, b, c, d; bool both(bool x, bool y) { return x && y; }
        bool ok(bool v = both(a < b, c > (d))) { return v; } bool ask() { return ok(); }";
    assert!(copied(text, "a < b, c > (d)", "a<b, c>(d)").is_err());
}
