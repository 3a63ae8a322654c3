//! Walks the pools to find whose declarations the objects in them still need.

use std::ptr;

use ophan_types::ModuleId;
use rustc_hash::FxHashSet;

use crate::heap::Block;
use crate::{Delegate, Object, Runtime};

impl Runtime {
    /// Shows `visit`, which may not allocate, each live object but the larger strings and buffers.
    pub(crate) fn for_each_object(&self, visit: impl FnMut(Object)) {
        let pools = self.heap.pools();
        pools.blocks(true).chain(pools.blocks(false)).filter_map(Block::occupant).for_each(visit);
    }

    /// The modules that have a live object or value of one of their types, or a live handle to one of their functions.
    pub fn modules_in_use(&self) -> FxHashSet<ModuleId> {
        let (registry, cell_types, globals) = (self.registry(), self.cell_types(), self.global_cells());
        let own_cells: FxHashSet<_> = globals.values().map(Object::bits).collect();
        let mut types: FxHashSet<_> = self.pinned_types().into_iter().collect();
        let mut functions = FxHashSet::default();
        self.for_each_object(|object| {
            if let Some(id) = object.class().type_id() {
                types.insert(id);
            } else if let Some(delegate) = Delegate::of(&object) {
                // A global function keeps one count of its handle, and we hold another.
                if ptr::eq(object.class(), &self.builtin().delegate) || object.count() > 2 {
                    functions.insert(delegate.function().id());
                }
            } else if !own_cells.contains(&object.bits()) {
                types.extend(cell_types.get(&ptr::from_ref(object.class())).map(|ty| ty.id));
            }
        });
        let mut modules = registry.modules_behind(types, functions);
        let is_used = |cell: &Object| {
            let mut is_used = !cell.is_unique();
            cell.trace(|held| is_used |= held.is_some());
            is_used
        };
        modules.extend(globals.iter().filter(|(_, cell)| is_used(cell)).filter_map(|(&id, _)| registry[id].module));
        modules
    }
}
