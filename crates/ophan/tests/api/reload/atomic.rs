//! A reload that fails leaves the old code and its state as they were.

use std::cell::RefCell;
use std::rc::Rc;

use ophan::{Engine, Module, Result};

use super::assert_frees_all;
use crate::{assert_fails, on_each_backend};

const REST: &str =
    "enum Mood { Calm, Angry } int ended; C c; dictionary table; weakref<C> weak; grid<C@> cells(1, 1); int n;";

#[test]
fn a_compile_error_or_an_exception_in_an_initialiser_changes_nothing() {
    let class = |fields: &str| {
        format!("class C {{ {fields} int hp; ~C() {{ ended++; }} }} int fail() {{ n++; c.hp++; return 1 / ended; }}")
    };
    let reordered = REST.replace("Calm, Angry", "Angry, Calm");
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let mut module = engine.load(class("") + REST)?;
        module.eval::<()>("c.hp = 3; table = {{'m', Angry}}; @table['c'] = c; @weak = c; @cells[0, 0] = c; n = 1;")?;
        let (held, fail) = (module.get::<ophan::ScriptObject>("c")?, module.function::<(), i32>("fail")?);
        assert_fails(module.reload(class("int;") + REST), "expected");
        assert_fails(module.reload(class("int x = fail();") + &reordered), "Divide by zero");
        assert_fails(module.reload(class("string s;") + &reordered + "int late = fail();"), "Divide by zero");
        drop(engine.reload(std::slice::from_ref(&module), |_| Ok((class("int y;") + REST).into()))?);
        assert!(module.eval::<bool>("c.hp == 3 && n == 1 && ended == 0 && int(table['m']) == 1")?);
        assert!(module.eval::<bool>("cast<C>(table['c']) is c && weak.get() is c && cells[0, 0] is c")?);
        assert_eq!(held, module.get("c")?);
        assert_fails(fail.call(()), "Divide by zero");
        module.reload(class("int x = 2;") + REST)?;
        assert_eq!((held.get::<i32>("hp")?, held.get::<i32>("x")?), (4, 2));
        drop(held);
        assert_frees_all(&engine, &module)
    });
}

#[test]
fn running_out_of_memory_or_fuel_changes_nothing() -> Result<()> {
    let engine = Engine::new();
    let script = |fields: &str| {
        format!("class C {{ {fields} int n = 1; }} array<C> all(1000); int spin() {{ while (true) {{}} return 0; }}")
    };
    let mut module = engine.load(script(""))?;
    let used = engine.memory_used();
    engine.set_memory_limit(used + 4096);
    assert_fails(module.reload(script("int x;")), "Out of memory");
    engine.set_memory_limit(1 << 20);
    engine.set_budget(1000);
    assert_fails(module.reload(script("int x = spin();")), "budget");
    assert_eq!((engine.memory_used(), module.eval::<i32>("all[999].n")?), (used, 1));
    Ok(())
}

#[test]
fn a_script_cannot_have_itself_reloaded_and_reloads_do_not_nest() -> Result<()> {
    let (engine, slot) = (Engine::new(), Rc::new(RefCell::new(None::<Module>)));
    let current = slot.clone();
    engine.bind(|b| {
        _ = b.function("reload", move || current.take().map_or(Ok(()), |mut it| it.reload("int n;").map(drop)))
    })?;
    let mut module = engine.load("int n; void go() { reload(); }")?;
    slot.replace(Some(module.clone()));
    assert_fails(module.eval::<()>("go()"), "while a script is running");
    let pending = engine.reload(std::slice::from_ref(&module), |_| Ok("int n;".into()))?;
    assert_fails(module.reload("int n;"), "another reload");
    module.discard()?;
    assert_fails(pending.apply(), "discarded");
    Ok(())
}
