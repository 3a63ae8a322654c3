//! What holds an untrusted script back.

use ophan::{Engine, EngineBuilder, Result, Source};

use crate::{assert_fails, exception, on_each_backend, run};

#[test]
fn the_budget_cannot_be_caught_even_through_a_callback() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.set_budget(10_000);
        let script = "array<int> a = {1, 2}; try { a.sort(function(x, y) { while (true) {} return true; }); } catch {}";
        assert_eq!(exception(run(&engine, script)), "Instruction budget exhausted");
        engine.set_budget(10_000);
        assert_eq!(run(&engine, "s = 'alive'")?, "alive");
        Ok(())
    });
}

#[test]
fn long_library_work_spends_the_budget() {
    on_each_backend(spend_in_the_library);
}

fn spend_in_the_library(builder: EngineBuilder) -> Result<()> {
    let engine = builder.build()?;
    let module = engine.load(
        "string text; array<int> numbers(100000); dictionary table; grid<int> cells(400, 400);
         void main() { text.resize(1000000); for (int i = 0; i < 5000; i++) table['' + i] = i; }
         void f0() { text + text; }
         void f1() { text.findFirst('x'); }
         void f2() { text.regexFind('x+y'); }
         void f3() { text.split('x'); }
         void f4() { formatInt(1, '', 1000000); }
         void f5() { numbers.find(1); }
         void f6() { numbers.sortAsc(); }
         void f7() { numbers.insertAt(0, 1); }
         void f8() { array<int> copy = numbers; }
         void f9() { table.getKeys(); }
         void f10() { cells.resize(401, 400); }
         void f11() { string copy = text; copy.erase(999999); }
         void f12() { table.exists(text); }
         void f13() { array<int>().reserve(100000); }
         void f14() { try { throw(text); } catch {} }",
    )?;
    module.run("main", |_| {})?;
    for index in 0..=14 {
        engine.set_budget(1000);
        let outcome = module.run(&format!("f{index}"), |_| {});
        assert!(outcome.is_err(), "f{index} was free");
        assert_eq!(exception(outcome), "Instruction budget exhausted");
    }
    Ok(())
}

#[test]
fn comparing_long_strings_in_a_loop_spends_the_budget() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let module = engine.load(
            "string a, b, other = 'x';
             void main() { a.resize(100000); b.resize(100000); other.resize(100000); }
             void alike() { for (int i = 0; i < 10; i++) a == b; }
             void unlike() { for (int i = 0; i < 10; i++) a == other; }",
        )?;
        module.run("main", |_| {})?;
        engine.set_budget(1000);
        module.run("unlike", |_| {})?;
        assert_eq!(exception(module.run("alike", |_| {})), "Instruction budget exhausted");
        Ok(())
    });
}

#[test]
fn coroutines_that_only_multiply_run_out_of_budget() -> Result<()> {
    let engine = Engine::new();
    let module = engine.load("void more(dictionary@) { createCoRoutine(more, null); } void main() { more(null); }")?;
    engine.set_budget(1000);
    assert_eq!(exception(module.run("main", |_| {})), "Instruction budget exhausted");
    Ok(())
}

#[test]
fn every_container_counts_against_the_memory_limit() {
    on_each_backend(fill_the_heap);
}

fn fill_the_heap(builder: EngineBuilder) -> Result<()> {
    let engine = builder.memory_limit(1 << 20).build()?;
    for script in [
        "string t = 'x'; while (true) t += t",
        "array<int> a; while (true) a.insertLast(1)",
        "dictionary d; for (int i = 0;; i++) d.set('' + i, i)",
        "grid<double> g(1000, 1000)",
        "formatFloat(1, '', 0, 2000000)",
        "any@ last; while (true) @last = any(@last)",
    ] {
        assert_eq!(exception(run(&engine, script)), "Out of memory", "{script}");
        assert_eq!(engine.memory_used(), 0, "{script}");
    }
    Ok(())
}

#[test]
fn coroutines_that_fill_the_heap_end_the_run() {
    on_each_backend(|builder| {
        let engine = builder.memory_limit(1 << 20).build()?;
        let module = engine.load(
            "int made;
             void more(dictionary@) { while (true) { createCoRoutine(more, null); made++; yield(); } }
             void main() { createCoRoutine(more, null); }",
        )?;
        assert_eq!(exception(module.run("main", |uncaught| panic!("went on after {uncaught}"))), "Out of memory");
        assert!((100..1000).contains(&module.get::<i32>("made")?));
        module.discard()?;
        assert_eq!(engine.memory_used(), 0);
        Ok(())
    });
}

#[test]
fn weak_references_pay_for_their_links() -> Result<()> {
    let engine = Engine::new();
    let module = engine.load(
        "class Node {} array<Node> nodes(100); array<weakref<Node>> links(100);
         void main() { for (int i = 0; i < 100; i++) @links[i] = nodes[i]; }",
    )?;
    let before = engine.memory_used();
    module.run("main", |_| {})?;
    assert!(engine.memory_used() >= before + 100 * 64);
    Ok(())
}

#[test]
fn a_nested_pattern_compiles_at_the_end_of_the_stack() {
    let pattern = format!("{}{}", "(a".repeat(80), ")*".repeat(80));
    let script = format!(
        "int found = -2;
         class Deep {{ Deep() {{ try {{ array<Deep> next(1); }} catch {{}} if (found == -2) found = 'aa'.regexFind('{pattern}'); }} }}"
    );
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let module = engine.load(&script)?;
        module.class("Deep")?.create()?;
        assert_eq!(module.get::<i32>("found")?, 0);
        Ok(())
    });
}

#[test]
fn depth_and_interruption() {
    on_each_backend(|builder| {
        let engine = builder.depth_limit(50).build()?;
        let module = engine.load("int down(int n) { return n == 0 ? 0 : 1 + down(n - 1); }")?;
        let down = module.function::<(i32,), i32>("down")?;
        assert_eq!((down.call((40,))?, exception(down.call((60,)))), (40, "Stack overflow".into()));

        let (interrupt, (started, has_started)) = (engine.interrupt_handle(), std::sync::mpsc::channel());
        engine.bind(|b| _ = b.function("started", move || started.send(())))?;
        let watchdog = std::thread::spawn(move || has_started.recv().map(|()| interrupt.set(true)));
        assert_eq!(
            exception(run(&engine, "started(); while (true) { try { while (true) {} } catch {} }")),
            "Interrupted"
        );
        watchdog.join().unwrap().unwrap();
        Ok(())
    });
}

#[test]
fn a_module_sees_only_its_api_groups() -> Result<()> {
    let engine = Engine::new();
    engine.bind(|b| {
        b.group("save", |b| _ = b.function("wipe", || {}));
        b.funcdef::<(), ()>("Action");
        b.function("beep", || {}).group("audio");
    })?;
    let source = |body: &str| Source::text("mod", format!("void main() {{ sqrt(2); {body}; }}")).groups(["audio"]);
    assert_fails(engine.load(source("beep()"))?.eval::<()>("wipe()"), "`save`");
    assert_fails(engine.load(source("wipe()")), "`save`");
    assert_fails(engine.load(source("Action@ action = wipe; action()")), "`save`");
    Ok(())
}
