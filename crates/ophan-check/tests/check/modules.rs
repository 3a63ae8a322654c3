//! What one module leaves for the next.

use crate::Session;

const SHARED: &str = "
    shared enum Mode { Slow, Fast }
    shared interface Runner { int run(); }
    shared funcdef void Done(Runner@);
    shared class Sprinter : Runner { int pace; int run() { return pace; } }
    shared int race(Runner@ runner, Mode mode = Fast) { return runner.run() * mode; }";

#[test]
fn shared_entities_are_the_same_in_every_module() {
    let mut session = Session::default();
    let (first, second) = (session.accept(SHARED), session.accept(SHARED));
    assert_eq!((first.types, first.functions), (second.types, second.functions));
    assert!(second.bodies.is_empty());
}

#[test]
fn external_entities_come_whole() {
    let mut session = Session::default();
    session.accept(SHARED);
    session.accept(
        "external shared enum Mode; external shared interface Runner; external shared class Sprinter;
        external shared funcdef void Done(Runner@); external shared int race(Runner@, Mode);
        class Champion : Sprinter { int run() override { return pace + Slow; } }
        int main() { Champion a, b; a = b; return race(a); }",
    );
}

#[test]
fn shared_entities_must_be_declared_to_be_seen() {
    let mut session = Session::default();
    session.accept(SHARED);
    session.reject("Sprinter@ first;", "no type named `Sprinter`");
}

#[test]
fn a_redeclaration_must_match() {
    let mut session = Session::default();
    session.accept(SHARED);
    session.reject("shared enum Mode { Crawl }", "differs from the shared type");
    session.reject("shared class Sprinter { float pace; }", "differs from the shared type");
    session.reject("shared class Sprinter { void rest() {} }", "differs from the shared type");
    session.reject("external shared class Sprinter {}", "cannot be defined here");
}

#[test]
fn forgotten_entities_can_be_declared_anew() {
    let mut session = Session::default();
    let first = session.accept(SHARED);
    session.checker.forget_shared(&session.registry, first.id);
    session.accept("shared class Sprinter { float pace; }");
}

#[test]
fn a_failed_module_leaves_nothing() {
    let mut session = Session::default();
    let base = session.accept("shared class Base {}").types[0];
    let before = format!("{:?}", session.registry);
    session.reject("external shared class Base; shared class Heir : Base {} int n = oops;", "named `oops`");
    assert_eq!(format!("{:?}", session.registry), before);
    assert!(session.registry[base].derived.is_empty());
    session.reject("external shared class Heir;", "no earlier module");
}
