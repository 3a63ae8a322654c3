//! Frees a discarded module's code, once no frame, object or function handle needs it.

use ophan_runtime::Runtime;
use ophan_types::{FuncId, ModuleId, Registry};
use rustc_hash::FxHashSet;

use super::Tiers;

/// The module whose end frees a function's code. Shared code has none, as other modules may come to use it.
pub(super) fn owner(registry: &Registry, function: FuncId) -> Option<ModuleId> {
    let def = &registry[function];
    def.module.filter(|_| !def.traits.is_shared)
}

impl Tiers {
    pub fn discard(&self, runtime: &Runtime, module: ModuleId) {
        self.discarded.borrow_mut().push(module);
        self.free_unused_code(runtime);
    }

    /// Looks again at the discarded modules that were still needed. It waits for a time when no script is running.
    pub fn free_unused_code(&self, runtime: &Runtime) {
        if runtime.is_running() || self.discarded.borrow().is_empty() {
            return;
        }
        let registry = runtime.registry();
        let mut needed = runtime.modules_in_use();
        needed.extend(self.vm.suspended_functions().into_iter().filter_map(|id| registry[id].module));
        let unused: FxHashSet<_> =
            self.discarded.borrow_mut().extract_if(.., |module| !needed.contains(module)).collect();
        if unused.is_empty() {
            return;
        }
        let goes = |id: FuncId| owner(&registry, id).is_some_and(|module| unused.contains(&module));
        self.forms.borrow_mut().extract_if(|&id, _| goes(id)).for_each(|(id, _)| runtime.function(id).forget_code());
        self.bodies.borrow_mut().retain(|&id, _| !goes(id));
        unused.into_iter().for_each(|module| self.machine_code.free(module));
    }
}
