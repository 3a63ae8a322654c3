//! How functions move from the VM to machine code.

#[cfg(target_os = "linux")]
mod system;

use std::time::Duration;

use ophan::{Backend, Engine, EngineBuilder, Module, Result};

/// The VM's calls and loops take no native stack, so where a binding finds that shows what is running.
const PROBES: &str = "
    uint64 stackBelow(int calls) { return calls == 0 ? stack() : stackBelow(calls - 1); }
    bool isNative() { return stackBelow(20) != stackBelow(0); }
    void untilNative() { while (!isNative()) {} }
    void untilLoopIsNative() { uint64 first = stack(); while (stack() == first) {} }";
/// Ends a test that would wait for ever.
const PATIENCE: u64 = 1 << 30;

fn engine(builder: EngineBuilder) -> Result<Engine> {
    let engine = builder.build()?;
    let stack = || {
        let marker = 0u8;
        std::hint::black_box(&raw const marker) as u64
    };
    engine.bind(|b| _ = b.function("stack", stack))?;
    engine.set_budget(PATIENCE);
    Ok(engine)
}

fn call(module: &Module, name: &str) -> Result<()> {
    module.function::<(), ()>(name)?.call(())
}

fn is_native(module: &Module) -> Result<bool> {
    module.function::<(), bool>("isNative")?.call(())
}

/// `heat` makes many functions hot at once, and returns long before they can all be compiled.
fn crowd(step: i32) -> String {
    let each = |text: &dyn Fn(i32) -> String| (0..12).map(text).collect::<String>();
    let function = |n| {
        format!(
            "void f{n}() {{ for (int i = 0; i < 2; i++) {{ Box box; box.text = '{step}:{n}'; sum += box.get(); }} }}"
        )
    };
    format!(
        "{PROBES} int sum; funcdef void Work(); class Box {{ string text; int get() {{ return text[0] - 48; }} }} {}
        int heat() {{
            array<Work@> all = {{ {} f0 }};
            sum = 0;
            for (int i = 0; i < 12 * 210; i++) all[i % 12]();
            return sum / (12 * 210 * 2);
        }}",
        each(&function),
        each(&|n| format!("f{n}, ")),
    )
}

fn heat(module: &Module) -> Result<i32> {
    module.function::<(), i32>("heat")?.call(())
}

#[test]
fn hot_functions_and_long_loops_reach_machine_code() -> Result<()> {
    for compiler_thread in [true, false] {
        let engine = engine(Engine::builder().compiler_thread(compiler_thread))?;
        let module = engine.load(PROBES)?;
        assert!(!is_native(&module)?);
        call(&module, "untilNative")?;
        assert!(is_native(&module)?);
        call(&module, "untilLoopIsNative")?;
    }
    Ok(())
}

#[test]
fn a_program_waits_for_the_compiler_instead_of_spending_its_fuel() -> Result<()> {
    let engine = engine(Engine::builder())?;
    let module = engine.load(PROBES)?;
    let fuel = [0; 2].map(|_| {
        let module = engine.load(PROBES).unwrap();
        engine.set_budget(100_000);
        module.run("untilLoopIsNative", |_| {}).unwrap();
        engine.budget()
    });
    assert_eq!(fuel[0], fuel[1]);
    engine.set_budget(100_000);
    module.run("untilNative", |_| {}).map(drop)
}

#[test]
fn a_loop_is_found_whatever_fuel_each_turn_takes() -> Result<()> {
    for calls in 1..8 {
        let engine = engine(Engine::builder().compiler_thread(false).optimize(false))?;
        engine.set_budget(2_000_000);
        let script = format!(
            "void leaf() {{}} void step() {{ for (; false;) leaf(); }}
            void spin() {{ uint64 first = stack(); while (stack() == first) {{ {} }} }}",
            "step();".repeat(calls)
        );
        call(&engine.load(script)?, "spin")?;
    }
    Ok(())
}

#[test]
fn code_that_is_being_compiled_can_be_reloaded_discarded_and_dropped() -> Result<()> {
    let engine = engine(Engine::builder())?;
    let mut module = engine.load(crowd(1))?;
    for step in 2..5 {
        assert_eq!(heat(&module)?, step - 1);
        module.reload(crowd(step))?;
    }
    assert_eq!(heat(&module)?, 4);
    module.discard()?;

    // The jobs are done in order, so this takes delivery of all that went before.
    let module = engine.load(crowd(5))?;
    assert_eq!(heat(&module)?, 5);
    call(&module, "untilNative")?;
    assert_eq!(heat(&module)?, 5);
    assert_eq!(heat(&engine.load(crowd(6))?)?, 6);
    Ok(())
}

#[test]
fn warming_up_goes_on_where_it_stopped_and_changes_no_result() -> Result<()> {
    for backend in [Backend::Auto, Backend::Vm] {
        let engine = engine(Engine::builder().backend(backend).compiler_thread(false))?;
        assert!(engine.warm_up(Duration::ZERO));
        let module = engine.load(crowd(7))?;
        let used = engine.memory_used();
        assert!(!engine.warm_up(Duration::ZERO));
        while !engine.warm_up(Duration::from_micros(200)) {}
        assert!(engine.warm_up(Duration::ZERO));
        assert_eq!(engine.memory_used(), used);
        assert!(!is_native(&module)?);
        assert_eq!(heat(&module)?, 7);
        if backend == Backend::Auto {
            call(&module, "untilNative")?;
        }
    }
    Ok(())
}

#[test]
fn a_task_in_warmed_code_goes_on_after_a_reload() -> Result<()> {
    let script =
        |n| format!("int last() {{ return {n}; }} void rest() {{ yield(); }} int run() {{ rest(); return last(); }}");
    let engine = Engine::new();
    let mut module = engine.load(script(1))?;
    assert!(engine.warm_up(Duration::MAX));
    let mut task = module.function::<(), i32>("run")?.start(())?;
    assert!(task.resume()?.is_pending());
    module.reload(script(2))?;
    assert_eq!(task.resume()?, 2.into());
    Ok(())
}
