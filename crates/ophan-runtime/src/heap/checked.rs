//! The modes that look for misuse of the heap.
//!
//! In both, each object is an allocation of its own from the system's allocator, which a memory checker sees whatever
//! the program's global one is. A block of a pool stands in for it, so objects are listed, and so collected, in the
//! same order as ever.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use super::pools::{Block, Pool, Pools};
use crate::Header;

/// As a count it sends a release to `destroy`, and as a pointer it leads nowhere.
const POISON: u8 = 0xDE;
/// How much freed memory is kept from being used again.
const QUARANTINE_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct HeapChecks {
    /// Collects whenever an object is made, and poisons memory before and after its use.
    pub is_stressed: bool,
    /// Gives each object's memory back to the system the moment it dies.
    pub is_unpooled: bool,
}

pub(super) struct Checked {
    checks: HeapChecks,
    pub stand_ins: Pools,
    blocks: RefCell<FxHashMap<NonNull<Header>, Block>>,
    quarantine: RefCell<VecDeque<(NonNull<u8>, Layout)>>,
    quarantined_bytes: Cell<usize>,
}

impl Checked {
    pub fn new(checks: HeapChecks) -> Self {
        let (blocks, quarantine, quarantined_bytes) = Default::default();
        Self { checks, stand_ins: Pools::new(), blocks, quarantine, quarantined_bytes }
    }

    /// # Safety
    /// The size must not be zero.
    pub unsafe fn allocate(&self, layout: Layout) -> Option<NonNull<Header>> {
        // SAFETY: the caller's promise.
        let memory = NonNull::new(unsafe { System.alloc(layout) })?;
        // A memory checker knows better what is not initialised.
        if !self.checks.is_unpooled {
            // SAFETY: it is new, and of that size.
            unsafe { memory.write_bytes(POISON, layout.size()) };
        }
        Some(memory.cast())
    }

    /// # Safety
    /// `object` must come from `allocate` with this layout, and is not used again.
    pub unsafe fn free(&self, object: NonNull<Header>, layout: Layout) {
        let memory = object.cast::<u8>();
        // SAFETY: the caller gives the memory up.
        unsafe {
            if self.checks.is_unpooled {
                return System.dealloc(memory.as_ptr(), layout);
            }
            memory.write_bytes(POISON, layout.size());
        }
        self.quarantine.borrow_mut().push_back((memory, layout));
        self.quarantined_bytes.update(|bytes| bytes + layout.size());
        self.shrink_quarantine(QUARANTINE_BYTES);
    }

    fn shrink_quarantine(&self, bytes: usize) {
        while self.quarantined_bytes.get() > bytes
            && let Some((memory, layout)) = self.quarantine.borrow_mut().pop_front()
        {
            self.quarantined_bytes.update(|bytes| bytes - layout.size());
            // SAFETY: `free` filled it, and left it to the quarantine.
            let left = unsafe { std::slice::from_raw_parts(memory.as_ptr(), layout.size()) };
            assert!(left[0] == POISON && left[1..] == left[..left.len() - 1], "a freed object was written to");
            // SAFETY: `allocate` gave it, with this layout.
            unsafe { System.dealloc(memory.as_ptr(), layout) };
        }
    }

    /// # Safety
    /// `block` must be newly taken from `stand_ins`, and `object` be `unlist`ed before it is freed.
    pub unsafe fn list(&self, object: NonNull<Header>, block: Block) {
        // SAFETY: the caller's promise.
        unsafe { block.stand_in_for(object) };
        self.blocks.borrow_mut().insert(object, block);
    }

    /// # Safety
    /// `pool` must be that of the block which the object was listed with.
    pub unsafe fn unlist(&self, object: NonNull<Header>, pool: Pool) {
        let block = self.blocks.borrow_mut().remove(&object).expect("an object is freed once");
        // SAFETY: the caller's promise; it stood in for this object alone.
        unsafe { self.stand_ins.give_back(block, pool) };
    }

    #[cold]
    pub fn block_of(&self, object: NonNull<Header>) -> Block {
        self.blocks.borrow()[&object]
    }
}

impl Drop for Checked {
    fn drop(&mut self) {
        self.shrink_quarantine(0);
    }
}
