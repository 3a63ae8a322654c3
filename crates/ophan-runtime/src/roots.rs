//! The table through which a host holds script objects, so that the runtime can always find and replace them.

use rustc_hash::FxHashSet;

use crate::{Object, Runtime};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RootId(u32);

#[derive(Default)]
pub(crate) struct Roots {
    pub objects: Vec<Option<Object>>,
    free: Vec<RootId>,
    /// Those that a reload has emptied, as it had no successor for their object.
    pub lost: FxHashSet<usize>,
}

impl Runtime {
    pub fn add_root(&self, object: Object) -> RootId {
        let mut roots = self.roots.borrow_mut();
        let id = roots.free.pop().unwrap_or_else(|| {
            roots.objects.push(None);
            RootId(roots.objects.len() as u32 - 1)
        });
        roots.objects[id.0 as usize] = Some(object);
        id
    }

    pub fn is_root_lost(&self, id: RootId) -> bool {
        self.roots.borrow().lost.contains(&(id.0 as usize))
    }

    /// `None` once it is lost, or the runtime has shut down.
    #[inline]
    pub fn root(&self, id: RootId) -> Option<Object> {
        self.roots.borrow().objects.get(id.0 as usize)?.clone()
    }

    pub fn remove_root(&self, id: RootId) {
        let mut roots = self.roots.borrow_mut();
        let object = roots.objects.get_mut(id.0 as usize).and_then(Option::take);
        if object.is_some() || roots.lost.remove(&(id.0 as usize)) {
            roots.free.push(id);
        }
        // Its destructor may use the table.
        drop(roots);
        drop(object);
    }

    pub(crate) fn release_roots(&self) {
        let count = self.roots.borrow().objects.len();
        for index in 0..count {
            let object = self.roots.borrow_mut().objects[index].take();
            drop(object);
        }
    }
}
