//! Engines on threads of their own, and on threads with little stack.

use std::sync::Barrier;
use std::thread;

use ophan::{Backend, Callback, Engine, EngineBuilder, Error, Result};

use crate::{exception, on_each_backend};

#[test]
fn eight_engines_run_side_by_side() {
    const SCRIPT: &str = "
        int ended;
        class Node { Node@ other; string name; ~Node() { ended++; } }
        int work(int seed) {
            dictionary kept;
            for (int i = 0; i < 3000; i++) {
                Node a, b; @a.other = b; @b.other = a; a.name = 'n' + (i % (seed + 1));
                kept.set(a.name, @a);
                if (i == 1000) meet();
            }
            return kept.getSize();
        }";
    let barrier = std::sync::Arc::new(Barrier::new(8));
    let play = |seed: i32| -> Result<_> {
        let backend = if seed % 2 == 0 && cfg!(feature = "jit") { Backend::Auto } else { Backend::Vm };
        let (engine, barrier) = (Engine::builder().backend(backend).build()?, barrier.clone());
        engine.bind(|b| _ = b.function("meet", move || _ = barrier.wait()))?;
        let module = engine.load(SCRIPT)?;
        let keys = module.function::<(i32,), i32>("work")?.call((seed,))?;
        engine.collect_garbage();
        Ok((keys, module.get::<i32>("ended")?, engine.shut_down()))
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|seed| (seed, scope.spawn(move || play(seed)))).collect();
        threads.into_iter().for_each(|(seed, thread)| assert_eq!(thread.join().unwrap().unwrap(), (seed + 1, 6000, 0)));
    });
}

fn on_a_small_stack(test: impl Fn(EngineBuilder) -> Result<()> + Send + 'static) {
    thread::Builder::new().stack_size(256 << 10).spawn(|| on_each_backend(test)).unwrap().join().unwrap();
}

#[test]
fn endless_recursion_on_a_small_stack_is_an_exception() {
    on_a_small_stack(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            b.funcdef::<(), ()>("Action");
            b.function("through", |action: Callback<(), ()>| action.call(()));
        })?;
        let module = engine.load(
            "int down(int n) { return 1 + down(n + 1); }
             void plain() { down(0); }
             void host() { through(host); }
             void sorting() { array<int> a = {2, 1}; a.sort(function(x, y) { sorting(); return x < y; }); }
             class Rank { int opCmp(const Rank &in) const { ranking(); return 0; } }
             void ranking() { array<Rank> a(2); a.sortAsc(); }
             class Tree { array<Tree@> parts; bool opEquals(const Tree &in other) const { return parts == other.parts; } }
             void comparing() { Tree a, b; a.parts.insertLast(a); b.parts.insertLast(b); a == b; }
             class Nest { Nest() { array<Nest> inner(1); } }
             void constructing() { Nest nest; }
             class Copy { dictionary kept; Copy() {} Copy(const Copy &in other) { kept.set('it', other); } }
             void copying() { Copy a; Copy b(a); }",
        )?;
        for name in ["plain", "host", "sorting", "ranking", "comparing", "constructing", "copying"] {
            assert_eq!(exception(module.function::<(), ()>(name)?.call(())), "Stack overflow", "{name}");
            assert_eq!(module.eval::<i32>("6 * 7")?, 42);
        }
        assert_eq!(engine.shut_down(), 0);
        Ok(())
    });
}

#[test]
fn long_chains_end_on_a_small_stack() {
    on_a_small_stack(|builder| {
        let engine = builder.build()?;
        let module = engine.load(
            "const int length = 5000;
             int ended;
             class Quiet { Quiet@ next; ~Quiet() { ended++; } }
             void quiet() { Quiet@ head; for (int i = 0; i < length; i++) { Quiet n; @n.next = head; @head = n; } }
             class Eager { Eager@ next; ~Eager() { ended++; @next = null; } }
             void eager() { Eager@ head; for (int i = 0; i < length; i++) { Eager n; @n.next = head; @head = n; } }
             class Breeder { ~Breeder() { if (++ended < length) { Breeder child; } } }
             void breeding() { Breeder first; }
             class Boxed { any box; dictionary table; ~Boxed() { ended++; } }
             void boxed() {
                 Boxed@ head;
                 for (int i = 0; i < length; i++) {
                     Boxed n; if (i % 2 == 0) n.box.store(@head); else n.table.set('next', @head); @head = n;
                 }
             }
             void ring() {
                 Quiet first; Quiet@ head = first;
                 for (int i = 1; i < length; i++) { Quiet n; @n.next = head; @head = n; }
                 @first.next = head;
             }",
        )?;
        for name in ["quiet", "eager", "breeding", "boxed", "ring"] {
            module.eval::<()>(&format!("ended = 0; {name}()"))?;
            engine.collect_garbage();
            assert_eq!(module.get::<i32>("ended")?, 5000, "{name}");
        }
        assert_eq!(engine.shut_down(), 0);
        Ok(())
    });
}

#[test]
fn deep_nesting_on_a_small_stack_runs_or_is_refused() {
    on_a_small_stack(|builder| {
        let engine = builder.build()?;
        // What stands before the nest, what opens a level, the middle, what closes a level, and what stands after.
        for [before, open, middle, close, after] in [
            ["return ", "(", "one", ")", ";"],
            ["return ", "- - ", "one", "", ";"],
            ["return ", "same(", "one", ")", ";"],
            ["return ", "", "one", " * one", ";"],
            ["return ", "one < 0 ? 0 : ", "one", "", ";"],
            ["", "{ ", "return one;", " }", ""],
            ["", "if (one > 0) ", "return one;", "", "return 0;"],
            ["", "try { ", "return one;", " } catch {}", "return 0;"],
            ["", "array<", "int", ">", " nest; return one;"],
        ] {
            for depth in [20, 150, 20_000] {
                let body = [before, &open.repeat(depth), middle, &close.repeat(depth), after].concat();
                match engine.load(format!("int one = 1; int same(int n) {{ return n; }} int f() {{ {body} }}")) {
                    Ok(module) => assert_eq!(module.function::<(), i32>("f")?.call(())?, 1, "{depth} of {open}{close}"),
                    Err(error) => assert!(depth > 20 && matches!(error, Error::Compile(_)), "{open}{close}: {error}"),
                }
            }
        }
        Ok(())
    });
}
