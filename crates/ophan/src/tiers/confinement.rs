//! Which sandbox each function belongs to, and so whether its code starts with a gate.

use ophan_runtime::sandbox::Tenancy;
use ophan_syntax::FileId;
use ophan_types::{FuncId, ModuleId, Registry};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Bodies, Tiers};

/// For each module that has one: its sandbox, and the files that it includes from outside that.
#[derive(Default)]
pub(super) struct Confinement(FxHashMap<ModuleId, (Tenancy, Box<[FileId]>)>);

impl Confinement {
    pub fn tenancy_of(&self, registry: &Registry, bodies: &Bodies, function: FuncId) -> Option<Tenancy> {
        let def = &registry[function];
        let (tenancy, foreign_files) = self.0.get(&def.module?)?;
        // Such code is the same for all who include its file, whichever of them happens to be compiled first.
        let is_common =
            def.traits.is_shared && bodies.body(function).is_some_and(|body| foreign_files.contains(&body.span.file));
        (!is_common).then_some(*tenancy)
    }

    pub fn forget(&mut self, modules: &FxHashSet<ModuleId>) {
        self.0.retain(|module, _| !modules.contains(module));
    }
}

impl Tiers {
    /// For a module of which nothing has run yet.
    pub fn confine(&self, module: ModuleId, tenancy: Tenancy, foreign_files: Box<[FileId]>) {
        self.confinement.borrow_mut().0.insert(module, (tenancy, foreign_files));
    }

    pub fn tenancy_of(&self, registry: &Registry, function: FuncId) -> Option<Tenancy> {
        self.confinement.borrow().tenancy_of(registry, &self.bodies.borrow(), function)
    }
}
