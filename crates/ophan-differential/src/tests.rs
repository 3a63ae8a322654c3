//! What every mode must do alike: generated programs, very large functions, and the limits.

use std::task::Poll;
use std::time::Duration;

use ophan::{Backend, Engine, EngineBuilder};

use crate::modes::{Mode, OPTIMISED, PLAIN};
use crate::{Choices, damage, front_end, noise, programs, reload};

const MODES: [Mode; 5] = [PLAIN, (Backend::Jit, false), OPTIMISED[0], OPTIMISED[1], OPTIMISED[2]];

fn builders() -> impl Iterator<Item = EngineBuilder> {
    MODES.into_iter().map(|(backend, optimize)| Engine::builder().backend(backend).optimize(optimize))
}

fn call_main(engine: &Engine, script: &str) -> ophan::Result<i32> {
    engine.load(script)?.function::<(), i32>("main")?.call(())
}

fn assert_gives(script: &str, expected: i32) {
    for builder in builders() {
        assert_eq!(call_main(&builder.build().unwrap(), script).unwrap(), expected);
    }
}

fn assert_raises(result: ophan::Result<i32>, message: &str) {
    let error = result.expect_err("it should raise").to_string();
    assert!(error.contains(message), "{error}");
}

fn repeat(count: i32, piece: impl Fn(i32) -> String) -> String {
    (0..count).map(piece).collect()
}

#[test]
fn generated_programs_agree() {
    (0..8).for_each(|seed| programs::check_in(&noise(seed, 2048), &MODES[1..]));
}

/// Machine code is slow to make in a debug build, so most seeds go without.
#[test]
fn the_optimiser_changes_no_generated_program() {
    (8..32).for_each(|seed| programs::check_in(&noise(seed, 2048), &[(Backend::Vm, true)]));
}

#[test]
fn generated_programs_survive_reloads() {
    (0..4).for_each(|seed| reload::check(&noise(seed, 1024)));
}

/// Each script test of the language, and what one edit makes of it.
fn damaged_scripts() -> impl Iterator<Item = (Vec<u8>, Vec<u8>)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/scripts/language")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    paths.sort();
    paths.into_iter().map(|path| std::fs::read(path).unwrap()).map(|text| {
        let damaged = damage(&text, &text, &mut Choices::new(&noise(text.len() as u64, 32)));
        (text, damaged)
    })
}

#[test]
fn a_damaged_script_is_refused_or_runs_alike() {
    damaged_scripts().for_each(|(_, damaged)| front_end::check(&damaged));
}

#[test]
fn a_script_survives_being_reloaded_as_a_damaged_one() {
    damaged_scripts()
        .step_by(3)
        .for_each(|(text, damaged)| reload::check(&[b"//\n", &*text, b"\x0C", &damaged].concat()));
}

#[test]
fn a_loop_whose_body_is_beyond_a_short_jump() {
    let body = repeat(12_000, |n| format!("if (g > {n}) g -= step;"));
    let script = format!("int g = 50000, step = 1; int run() {{ for (int i = 0; i < 2; i++) {{ {body} }} return g; }}");
    assert_gives(&(script + "int main() { return run(); }"), 26_000);
}

#[test]
fn more_variables_than_get_registers() {
    let declare = repeat(700, |n| format!("string s{n} = \"x\"; int i{n} = {n};"));
    let change = repeat(700, |n| format!("s{n} += \"y\"; i{n}++;"));
    let sum = repeat(700, |n| format!("sum += s{n}.length() + i{n} - {n};"));
    assert_gives(
        &format!("int main() {{ {declare} for (int i = 0; i < 2; i++) {{ {change} }} int sum; {sum} return sum; }}"),
        3500,
    );
}

#[test]
fn fields_beyond_a_short_offset() {
    let fields = repeat(9000, |n| format!("double f{n};"));
    assert_gives(
        &format!("class Big {{ {fields} }} int main() {{ Big b; b.f8999 = 7; b.f807 = 1; return int(b.f8999); }}"),
        7,
    );
}

#[test]
fn variables_that_change_places_in_a_loop() {
    let rotate = "int main() { int a = 1, b = 2, c = 3;
        for (int i = 0; i < 100001; i++) { int t = a; a = b; b = c; c = t; }
        return 100 * a + 10 * b + c; }";
    assert_gives(rotate, 312);
}

#[test]
fn the_depth_limit_counts_inlined_calls() {
    let script = "int depth; void dive() { depth++; dive(); } int main() { try { dive(); } catch {} return depth; }";
    for builder in builders() {
        assert_eq!(call_main(&builder.depth_limit(100).build().unwrap(), script).unwrap(), 99);
    }
}

#[test]
fn a_small_native_stack_gives_exceptions() {
    let scripts = [
        "int dive(int n) { return dive(n + 1) + 1; } int main() { return dive(0); }",
        "void dive() { array<int> a = {2, 1}; a.sort(function(a, b) { dive(); return true; }); } int main() { dive(); return 0; }",
    ];
    let run = move || {
        for (builder, script) in scripts.into_iter().flat_map(|script| builders().map(move |builder| (builder, script)))
        {
            assert_raises(call_main(&builder.build().unwrap(), script), "Stack overflow");
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

const ENDLESS: &str = "int main() { while (true) { try { while (true) {} } catch {} } return 0; }";

#[test]
fn a_spent_budget_cannot_be_caught_and_the_engine_goes_on() {
    for builder in builders() {
        let engine = builder.build().unwrap();
        engine.set_budget(200_000);
        assert_raises(call_main(&engine, ENDLESS), "budget exhausted");
        engine.set_budget(11);
        assert_eq!(call_main(&engine, "int main() { int n; while (n < 10) n++; return n; }").unwrap(), 10);
        assert_eq!(engine.budget(), 0);
    }
}

#[test]
fn another_thread_can_interrupt() {
    for builder in builders() {
        let engine = builder.build().unwrap();
        let handle = engine.interrupt_handle();
        let interrupter = std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(50));
            handle.set(true);
        });
        assert_raises(call_main(&engine, ENDLESS), "Interrupted");
        interrupter.join().unwrap();
    }
}

/// The heap is too large to be tried whole, and the script rewires it between the collector's steps.
#[test]
fn the_collector_sifts_a_large_heap_that_keeps_changing() {
    let script = "
        class Ring { Ring@ other; Ring@ older; int mark; }
        Ring@ ring(int mark) { Ring a, b; @a.other = b; @b.other = a; a.mark = b.mark = mark; return a; }
        int main() {
            array<Ring@> kept(20000);
            for (uint i = 0; i < kept.length(); i++) @kept[i] = ring(i);
            Ring@ chain;
            for (uint turn = 0; turn < 300000; turn++) {
                uint i = turn * 7919 % kept.length();
                if (kept[i].other.other.mark != int(i)) return -1;
                @kept[i] = turn % 2 == 0 ? ring(i) : kept[i].other;
                Ring@ link = ring(0);
                if (turn % 1000 != 0) @link.older = chain;
                @chain = link;
            }
            return 1;
        }";
    let used = [Backend::Vm, Backend::Jit].map(|backend| {
        let engine = Engine::builder().backend(backend).build().unwrap();
        assert_eq!(call_main(&engine, script).unwrap(), 1);
        engine.memory_used()
    });
    // It keeps 2 MiB, and makes 43.
    assert!(used[0] < 12 << 20, "{used:?}");
    assert_eq!(used[0], used[1]);
}

#[test]
fn a_task_is_suspended_whenever_its_turn_is_over() {
    let script = "int add(int from) { int sum; for (int i = from; i < from + 100; i++) sum += i % 7; return sum; }
        int main() { int sum; for (int i = 0; i < 1000; i++) sum += add(100 * i); return sum; }";
    for builder in builders() {
        let engine = builder.time_slicing(true).build().unwrap();
        let main = engine.load(script).unwrap().function::<(), i32>("main").unwrap();
        let expected = main.call(()).unwrap();
        let mut task = main.start(()).unwrap();
        let polls: Vec<_> = std::iter::repeat_with(|| task.resume_for(9999).unwrap()).take(11).collect();
        // It takes 102,001 units, and is suspended at the first one that is over.
        assert!(polls[..10].iter().all(Poll::is_pending));
        assert_eq!(polls[10], Poll::Ready(expected));
    }
}

#[test]
fn whatever_grows_for_ever_runs_out_of_memory() {
    for growth in ["text += \"more\";", "numbers.insertLast(1);", "Link link; @link.next = head; @head = link;"] {
        let script = format!(
            "class Link {{ Link@ next; }}
            int main() {{ string text; array<int> numbers; Link@ head; while (true) {{ {growth} }} return 0; }}"
        );
        assert_raises(call_main(&Engine::builder().memory_limit(6 << 20).build().unwrap(), &script), "Out of memory");
    }
}

#[test]
fn pages_that_one_size_gave_up_serve_another() {
    let script = "int main() {
        array<string> kept(100), passing(160000);
        for (int size = 400; size < 480; size += 16) {
            for (uint i = 0; i < passing.length(); i++) passing[i].resize(size);
            kept[size % 100] = passing[size];
            kept[size % 100][0] = size / 16;
            passing = array<string>(passing.length());
        }
        return kept[0][0] + kept[16][0] + kept[64][0];
    }";
    assert_eq!(call_main(&Engine::new(), script).unwrap(), 25 + 26 + 29);
}

#[test]
fn chains_of_ten_thousand_and_nesting_of_256_run() {
    let chain = |link: &str| link.repeat(10_000);
    let nest = |open: &str, inside: &str, close: &str| format!("{}{inside}{}", open.repeat(256), close.repeat(256));
    let bodies = [
        (format!("return 0{};", chain(" + one")), 10_000),
        (format!("return (\"\"{}).length();", chain(" + one")), 10_000),
        (format!("return Step(){}.count;", chain(".next()")), 10_000),
        (format!("return one == 1{} ? 1 : 0;", chain(" && one > 0")), 1),
        (repeat(10_000, |n| format!("if (one == {}) return {n}; else ", 10_000 - n)) + "return -1;", 9999),
        (format!("return {};", nest("(one + ", "0", ")")), 256),
        (nest("for (int i = 0; i < one; i++) { ", "return 7;", "}") + "return 0;", 7),
    ];
    for (body, expected) in bodies {
        let class = "class Step { int count; Step@ next() { count++; return this; } }";
        let script = format!("int one = 1; {class} int main() {{ {body} }}");
        assert_eq!(call_main(&Engine::builder().backend(Backend::Vm).build().unwrap(), &script).unwrap(), expected);
    }
}

#[test]
fn a_source_of_64_mib_runs() {
    let padding = format!("// {}\n", "x".repeat(1020));
    let script = padding.repeat(32 << 10) + &format!("int main() {{ return \"{}\".length(); }}", "y".repeat(32 << 20));
    assert_eq!(call_main(&Engine::new(), &script).unwrap(), 32 << 20);
}

/// In a debug build, the checker compares each body that it copies with a fresh one.
#[test]
fn a_script_that_has_only_moved_compiles_as_before() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/scripts");
    let folders = std::fs::read_dir(root).unwrap().filter_map(|entry| entry.unwrap().path().read_dir().ok());
    let mut compiled = 0;
    for text in folders.flatten().filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok()) {
        let engine = Engine::new();
        let Ok(module) = engine.compile(&text) else { continue };
        let moved = format!("// Moved.\n{text}");
        let reload = engine.reload(std::slice::from_ref(&module), |_| Ok((&moved).into())).unwrap();
        assert_eq!(reload.modules()[0].1.warnings().len(), module.warnings().len(), "{text}");
        compiled += 1;
    }
    assert!(compiled > 100, "{compiled}");
}
