//! Frees all that is left of a discarded module, once no frame, object, value or later module needs it.

#![allow(unsafe_code)]

use std::rc::Rc;

use ophan_types::ModuleId;
use rustc_hash::FxHashSet;

use crate::engine::Core;
use crate::module::Compiled;

impl Core {
    /// Looks at the discarded modules that are left. It waits for a time when no script is running.
    pub(crate) fn reclaim(&self) {
        if !self.runtime.is_at_rest() || self.discarded.borrow().is_empty() {
            return;
        }
        let (unused, lasting) = self.take_unused();
        if unused.is_empty() && lasting.is_empty() {
            return;
        }
        let gone = self.runtime.registry().declarations_of(&unused);
        self.tiers.free_code(&self.runtime, &gone, &unused, &lasting);
        // SAFETY: nothing uses these modules, and their code is gone. So is that of all modules that used them, and
        // imports were unbound, and the host's handles told, when they were discarded.
        unsafe { self.runtime.unlink(&gone) };
        let mut modules = self.modules.borrow_mut();
        unused.iter().for_each(|id| modules[id.index()] = self.vacant_module.clone());
        drop(modules);
        let user_data: Vec<_> =
            self.bound.borrow_mut().user_data.extract_if(|(id, _), _| gone.types.contains(id)).collect();
        drop(user_data);
    }

    /// Those that can go whole, and those whose declarations stay: the host may hold their `shared` classes, and a
    /// debugger may name anything.
    fn take_unused(&self) -> (FxHashSet<ModuleId>, FxHashSet<ModuleId>) {
        let (registry, modules) = (self.runtime.registry(), self.modules.borrow());
        let mut needed = self.runtime.modules_in_use();
        let called = self.jobs.all().into_iter().map(|job| job.function.get());
        needed.extend(registry.modules_behind([], called.chain(self.tiers.suspended_functions())));
        let (mut unused, mut lasting) = (FxHashSet::default(), FxHashSet::default());
        let mut discarded = self.discarded.borrow_mut();
        // A module uses only earlier ones, so this frees the users first.
        discarded.sort_unstable_by(|a, b| b.cmp(a));
        discarded.retain(|&id| {
            let module: &Rc<Compiled> = &modules[id.index()];
            let is_needed = needed.contains(&id) || module.users.get() > 0;
            if is_needed {
                return true;
            } else if module.shares && !module.is_retired.get() || self.tracker.is_some() {
                lasting.insert(id);
            } else {
                module.uses.iter().for_each(|used| modules[used.index()].users.update(|users| users - 1));
                unused.insert(id);
            }
            false
        });
        (unused, lasting)
    }
}
