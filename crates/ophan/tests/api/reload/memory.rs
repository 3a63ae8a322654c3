//! A long run of reloads takes no more memory than a short one.
//!
//! It is measured from outside the engine, in a process of its own, so that nothing can be left out of the count.

#![cfg(target_os = "linux")]

use std::process::Command;

use ophan::{Backend, Engine, Result, ScriptObject, Source};

const RELOADS: usize = 1000;
const WARM_UP: usize = 100;
/// Making machine code is slow in a debug build.
const RUN_EVERY: usize = 10;

/// Each build has its own shape, names and strings, and a kilobyte of text.
fn build(n: usize) -> String {
    let (padding, extra) =
        ("x".repeat(1000), if n.is_multiple_of(2) { format!("int extra{n} = {n};") } else { String::new() });
    format!(
        "shared interface Named {{ string name(); }} shared enum Kind {{ Kind{n} }} funcdef void Tick(); array<Node@> all;
         shared class Node : Named {{ {extra} int ticks; Node@ self; string name() {{ return '{n} {padding}'; }} }}
         void tick(Node@ node) {{ node.ticks++; @node.self = node; all = {{node}}; Tick@ t = Tick(all.reverse); t(); node.name(); }}"
    )
}

/// The bytes that are resident, and those that are mapped as machine code.
fn footprint() -> [usize; 2] {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let resident = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let code = maps
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>())
        .filter(|it| it.len() == 5 && it[1] == "r-xp");
    let size = |range: &str| range.split('-').map(|end| usize::from_str_radix(end, 16).unwrap()).reduce(|a, b| b - a);
    [resident.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10, code.filter_map(|it| size(it[0])).sum()]
}

#[test]
#[ignore = "the next test runs it, alone"]
fn reload_many_times() -> Result<()> {
    let engine = Engine::builder().backend(Backend::Jit).build()?;
    let mut module = engine.load(build(0))?;
    let (node, mut early) = (module.class("Node")?.create()?, ([0; 2], 0));
    for n in 1..=RELOADS {
        module.reload(Source::from(build(n)))?;
        if n.is_multiple_of(RUN_EVERY) {
            assert!(module.reload(build(n) + "int broken = 1 / int(all.length() * 0);").is_err());
            module.function::<(&ScriptObject,), ()>("tick")?.call((&node,))?;
        }
        if n == WARM_UP {
            early = (footprint(), engine.memory_used());
        }
    }
    let ([resident, code], ([early_resident, early_code], early_heap)) = (footprint(), early);
    println!("resident {early_resident} -> {resident}, machine code {early_code} -> {code}");
    assert_eq!(
        (node.get::<i32>("ticks")?, engine.memory_used(), code),
        ((RELOADS / RUN_EVERY) as i32, early_heap, early_code)
    );
    assert_eq!(code > 0, cfg!(feature = "jit"));
    assert!(resident < early_resident + (256 << 10));
    Ok(())
}

#[test]
fn a_thousand_reloads_leave_memory_flat() {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.args(["--ignored", "--exact", "reload::memory::reload_many_times"]).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("1 passed"), "{text}");
}

#[test]
fn frequent_reloads_do_not_keep_garbage_alive() -> Result<()> {
    let script = "class Node { Node@ next; } array<Node> live(30000);
        void litter() { for (int i = 0; i < 5000; i++) { Node ring; @ring.next = ring; } }";
    let engine = Engine::new();
    let mut module = engine.load(script)?;
    let live = engine.memory_used();
    for _ in 0..12 {
        module.function::<(), ()>("litter")?.call(())?;
        module.reload(script)?;
    }
    assert!(engine.memory_used() < live + live / 4, "{live} grew to {}", engine.memory_used());
    Ok(())
}
