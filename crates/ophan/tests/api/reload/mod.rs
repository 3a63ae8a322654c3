//! Reloading a module, with its state.

mod atomic;
mod edits;
mod memory;
mod modules;
mod state;
mod tasks;

use ophan::{Engine, Module, Reloaded, Result};

use crate::on_each_backend;

/// Loads `old`, runs `before` in it, reloads it as `new`, and checks each expression, which must be true.
fn after_reload(old: &str, before: &str, new: &str, checks: &[&str], losses: &[&str]) {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        let mut module = engine.load(old)?;
        module.eval::<()>(before)?;
        let reloaded = module.reload(new)?;
        for check in checks {
            assert!(module.eval::<bool>(check)?, "{check}");
        }
        assert_eq!(lost(&reloaded), losses);
        assert_frees_all(&engine, &module)
    });
}

fn lost(reloaded: &Reloaded) -> Vec<&str> {
    reloaded.losses().iter().map(|loss| loss.name()).collect()
}

/// No count was lost or gained on the way.
fn assert_frees_all(engine: &Engine, module: &Module) -> Result<()> {
    module.discard()?;
    engine.collect_garbage();
    assert_eq!(engine.memory_used(), 0);
    Ok(())
}
