//! The profiler's counts, and how its times add up.

use ophan::{Engine, Profile, Result};

use crate::on_each_backend;

fn calls(profile: &Profile) -> Vec<(&str, u64)> {
    let mut calls: Vec<_> = profile.functions().into_iter().map(|cost| (&*cost.name, cost.calls)).collect();
    calls.sort_unstable();
    calls
}

fn paths(profile: &Profile) -> Vec<String> {
    let mut folded = Vec::new();
    profile.write_folded(&mut folded).unwrap();
    String::from_utf8(folded).unwrap().lines().map(|line| line.rsplit_once(' ').unwrap().0.into()).collect()
}

#[test]
fn every_call_counts_even_if_it_is_inlined_or_raises() {
    on_each_backend(|builder| {
        let engine = builder.profile(true).build()?;
        let script = "int tiny(int x) { return 6 / x; } int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
            void main() { for (int i = 0; i < 3; i++) try { tiny(i); } catch {} fib(10); }";
        engine.load(script)?.run("main", |_| {})?;
        let profiler = engine.profiler().unwrap();
        let profile = profiler.take();
        assert_eq!(calls(&profile), [("fib", 177), ("main", 1), ("tiny", 3)]);
        let (main, all) = ("main (script:2)", profile.functions().iter().map(|cost| cost.own).sum());
        assert_eq!(paths(&profile), [main.into(), format!("{main};tiny (script:1)"), format!("{main};fib (script:1)")]);
        assert!(profile.functions().iter().all(|it| it.total == if it.name == "main" { all } else { it.own }));
        assert_eq!(profile.files(), [("script".into(), all)]);
        assert_eq!(calls(&profiler.take()), []);
        Ok(())
    });
}

#[test]
fn a_coroutine_has_a_stack_of_its_own() -> Result<()> {
    let engine = Engine::builder().profile(true).build()?;
    let script = "void step() {} void other(dictionary@) { yield(); step(); yield(); yield(); }
        void main() { createCoRoutine(other, null); yield(); yield(); }";
    engine.load(script)?.run("main", |_| {})?;
    let profiler = engine.profiler().unwrap();
    profiler.measure("update", "a;b.lua", || engine.eval::<i32>("1"))?;
    let paths = paths(&profiler.take());
    assert_eq!(paths[..3], ["main (script:2)", "other (script:1)", "other (script:1);step (script:1)"]);
    assert!(paths[4].starts_with("update (a_b.lua);"), "{paths:?}");
    Ok(())
}

#[test]
fn mutual_recursion_makes_a_bounded_tree() -> Result<()> {
    let engine = Engine::builder().profile(true).build()?;
    engine
        .load("void a(int n) { if (n > 0) b(n - 1); } void b(int n) { a(n); } void main() { a(500); }")?
        .run("main", |_| {})?;
    let profile = engine.profiler().unwrap().take();
    assert_eq!(calls(&profile), [("a", 501), ("b", 500), ("main", 1)]);
    assert!(paths(&profile).len() < 100);
    assert!(Engine::new().profiler().is_none());
    Ok(())
}
