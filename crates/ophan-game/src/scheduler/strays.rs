//! The destructors that the collector or a reload runs in the middle of another owner's callback, or of none.

use std::rc::Rc;

use super::{Failure, Host, Owner};

impl Host {
    /// Makes each such destructor of a mod's, and each of the game's inside that mod, a callback of its own owner.
    pub(crate) fn keep_strays_apart(&self, owner: &Rc<Owner>) {
        let Some(rights) = &owner.of_mod else { return };
        let (core, owner) = (Rc::downgrade(&self.0), Rc::downgrade(owner));
        rights.sandbox.wrap_stray_destructors(move |is_the_mods, destructors| {
            let (Some(host), Some(owner)) = (core.upgrade().map(Self), owner.upgrade()) else { return destructors() };
            host.run_stray(if is_the_mods { &owner } else { &host.0.game }, destructors);
        });
    }

    fn run_stray(&self, owner: &Rc<Owner>, destructors: &mut dyn FnMut()) {
        if owner.is_stopped() {
            return;
        }
        let Some(engine) = self.0.engine.upgrade() else { return destructors() };
        let (budget, running, bystander) = (engine.budget(), self.0.running.take(), self.0.agenda.bystander.take());
        let outcome = self.run_as(owner, None, || {
            destructors();
            let spent = || Failure::new(format!("{}: a destructor has exhausted its budget", owner.folder()));
            if engine.budget() == 0 { Err(spent()) } else { Ok(()) }
        });
        engine.set_budget(budget);
        self.0.running.set(running);
        self.0.agenda.bystander.replace(bystander);
        outcome.unwrap_or_else(|failure| self.stop_mod(owner, &failure));
    }
}
