//! Frees the code of discarded modules, and the string literals that only it mentioned.

use ophan_runtime::Runtime;
use ophan_types::{Declarations, FuncId, ModuleId, Registry};
use rustc_hash::FxHashSet;

use super::Tiers;

/// Code that is freed together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Batch {
    module: Option<ModuleId>,
    /// Other modules may use it, so it goes only with the module's declarations.
    is_shared: bool,
}

impl Batch {
    pub fn of(registry: &Registry, function: FuncId) -> Self {
        let def = &registry[function];
        let module = registry.modules_behind([], [function]).into_iter().max();
        Self { module, is_shared: def.traits.is_shared || def.module != module }
    }
}

impl Tiers {
    /// The functions that tasks are in the middle of.
    pub fn suspended_functions(&self) -> Vec<FuncId> {
        self.vm.suspended_functions()
    }

    /// `gone` are the declarations of the `unused` modules. The `lasting` ones keep theirs, and their shared code. No
    /// script may be running, and none of these modules may be in use.
    pub fn free_code(
        &self,
        runtime: &Runtime,
        gone: &Declarations,
        unused: &FxHashSet<ModuleId>,
        lasting: &FxHashSet<ModuleId>,
    ) {
        let registry = runtime.registry();
        let is_private = |batch: Batch| !batch.is_shared && batch.module.is_some_and(|id| lasting.contains(&id));
        let goes =
            |id: FuncId| gone.functions.contains(&id) || !lasting.is_empty() && is_private(Batch::of(&registry, id));
        let mut forms = self.forms.borrow_mut();
        let mut ir = Vec::new();
        for (id, old) in forms.extract_if(|&id, _| goes(id)) {
            ir.extend(old.ir);
            self.machine_code.cancel(id);
            runtime.function(id).forget_code();
        }
        self.confinement.borrow_mut().forget(unused);
        // Freeing the trees and the IR of a large module would be a tenth of its reload.
        let bodies = self.bodies.borrow_mut().remove(goes);
        self.machine_code.dispose((bodies, ir, self.callees.take()));
        self.machine_code.free(|batch| is_private(batch) || batch.module.is_some_and(|id| unused.contains(&id)));
        let mentioned: FxHashSet<&[u8]> =
            forms.values().flat_map(|forms| &forms.literals).map(|text| &**text).collect();
        // SAFETY: all code is made from IR whose literals `build_ir` has noted.
        unsafe { runtime.retain_literals(|text| mentioned.contains(text)) };
    }
}
