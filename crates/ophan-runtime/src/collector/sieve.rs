//! Marks the members of a set that something outside it can reach.
//!
//! It counts the handles that each member gets from the others. One that has more than those is held from outside,
//! and so is all that it leads to. That takes no roots, and is exact if no script runs in between.

use rustc_hash::FxHashMap;

use super::step::{Step, cost, make_room};
use crate::heap::{Block, Heap, Walk};
use crate::object::Flag;
use crate::{Object, Runtime};

/// So much of a header's `seen` is moved to a table whenever it is full.
const CARRY: u16 = 1 << 15;

/// A set of objects, and a place in it.
pub(super) trait Members {
    /// Goes back to the first, and gives how many blocks there are.
    fn rewind(&mut self, heap: &Heap) -> usize;

    fn next(&mut self, heap: &Heap) -> Option<Block>;

    /// What it costs to look at one.
    fn cost(&self) -> usize;

    fn includes(object: &Object) -> bool;

    #[inline]
    fn at(block: Block) -> Option<Object> {
        block.occupant().filter(Self::includes)
    }
}

/// All collectable objects.
impl Members for Walk {
    fn rewind(&mut self, heap: &Heap) -> usize {
        *self = heap.pools().walk(true);
        heap.pools().tracked_blocks()
    }

    #[inline]
    fn next(&mut self, heap: &Heap) -> Option<Block> {
        Walk::next(self, heap.pools())
    }

    fn cost(&self) -> usize {
        cost::LOOK
    }

    #[inline]
    fn includes(object: &Object) -> bool {
        object.class().pool.is_tracked()
    }
}

#[derive(Default)]
pub(super) struct Sieve {
    is_counted: bool,
    /// Whether any member is held from outside.
    pub has_found_any: bool,
    /// Those whose handles are yet to be followed.
    pub marked: Vec<Block>,
    /// Containers, each with where its next slice starts.
    unfinished: Vec<(Block, usize)>,
    carried: FxHashMap<u64, u32>,
}

impl Sieve {
    /// No member may be marked, or have been seen.
    pub fn begin(&mut self, members: &mut impl Members, runtime: &Runtime) {
        (self.is_counted, self.has_found_any) = (false, false);
        make_room(&mut self.marked, members.rewind(&runtime.heap));
        self.unfinished.clear();
        self.carried.clear();
    }

    /// Says whether it is through.
    pub fn count<M: Members>(&mut self, members: &mut M, step: &mut Step) -> bool {
        let (heap, look) = (&step.runtime.heap, members.cost());
        while !self.is_counted && step.has_work_left() {
            let Some((block, from)) = self.unfinished.pop().or_else(|| Some((members.next(heap)?, 0))) else {
                members.rewind(heap);
                self.is_counted = true;
                break;
            };
            step.spend(look);
            if let Some(object) = M::at(block)
                && let Some(rest) = step.follow::<M>(&object, from, cost::COUNT, |held| self.see(held))
            {
                self.unfinished.push((block, rest));
            }
        }
        self.is_counted
    }

    /// Follows `count`, and says whether it is through.
    pub fn mark<M: Members>(&mut self, members: &mut M, step: &mut Step) -> bool {
        let (heap, look) = (&step.runtime.heap, members.cost());
        while step.has_work_left() {
            if let Some((block, from)) = self.marked.pop().map(|block| (block, 0)).or_else(|| self.unfinished.pop()) {
                step.spend(cost::LOOK);
                if let Some(object) = M::at(block)
                    && let Some(rest) =
                        step.follow::<M>(&object, from, cost::MARK, |held| mark(held, heap, &mut self.marked))
                {
                    self.unfinished.push((block, rest));
                }
                continue;
            }
            let Some(block) = members.next(heap) else { return true };
            step.spend(look);
            // One count is our own.
            if let Some(object) = M::at(block)
                && object.count() - 1 > self.seen(&object)
            {
                self.has_found_any = true;
                mark(&object, heap, &mut self.marked);
            }
        }
        false
    }

    #[inline]
    fn see(&mut self, object: &Object) {
        let seen = &object.header().seen;
        seen.set(seen.get().checked_add(1).unwrap_or_else(|| self.carry(object)));
    }

    #[cold]
    fn carry(&mut self, object: &Object) -> u16 {
        let carried = self.carried.entry(object.bits()).or_default();
        *carried = carried.saturating_add(CARRY.into());
        CARRY
    }

    #[inline]
    fn seen(&self, object: &Object) -> u32 {
        let seen = object.header().seen.get();
        let carried = if seen < CARRY { None } else { self.carried.get(&object.bits()) };
        carried.map_or(0, |&carried| carried).saturating_add(seen.into())
    }
}

#[inline]
pub(super) fn mark(object: &Object, heap: &Heap, marked: &mut Vec<Block>) {
    if !object.header().has(Flag::Marked) {
        object.header().set(Flag::Marked, true);
        marked.push(heap.block_of(object));
    }
}
