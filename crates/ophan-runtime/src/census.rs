//! Walks the pools to find whose code the objects in them still need.

use ophan_types::ModuleId;
use rustc_hash::FxHashSet;

use crate::collector::occupant;
use crate::{Delegate, Runtime};

impl Runtime {
    /// The modules that have a live object of one of their classes, or a live handle to one of their functions.
    pub fn modules_in_use(&self) -> FxHashSet<ModuleId> {
        let (registry, tracked, others) =
            (self.registry(), self.heap.tracked_pages.borrow(), self.heap.other_pages.borrow());
        let mut modules = FxHashSet::default();
        for object in tracked.iter().chain(others.iter()).flat_map(|page| page.blocks()).filter_map(occupant) {
            modules.extend(object.class().type_id().and_then(|id| registry[id].module));
            // A global function keeps one count of its handle, and we hold another.
            if let Some(delegate) = Delegate::of(&object)
                && (delegate.target().is_some() || object.header().count.get() > 2)
            {
                modules.extend(registry[delegate.function().id()].module);
            }
        }
        modules
    }
}
