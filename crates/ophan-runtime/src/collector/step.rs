//! The measure of the collector's work. It counts what is done and reads no clock, so every run collects alike.

use std::ops::Range;

use super::pace::Limits;
use super::sieve::Members;
use crate::class::Shape;
use crate::{Object, Runtime};

/// In about the ratio of their times, in a heap that is larger than the caches.
pub(super) mod cost {
    /// Of a block, in a pass through many that lie side by side or are in the cache.
    pub const LOOK: usize = 2;
    /// Of a block that may lie anywhere.
    pub const FETCH: usize = 12;
    /// Of an object whose handles are asked for.
    pub const VISIT: usize = 2;
    /// Of a handle that is counted or taken.
    pub const COUNT: usize = 4;
    /// Of a handle that is marked through. Each has to wait for the one before it.
    pub const MARK: usize = 2 * COUNT;
    pub const FREE: usize = 8;
    pub const DESTRUCTOR: usize = 32;

    /// Of each block in a list of this length.
    pub fn of_entry(length: usize) -> usize {
        if length > 32 << 10 { FETCH } else { LOOK / 2 }
    }
}

/// One stretch of collecting, between two stretches of the script.
pub(super) struct Step<'a> {
    pub runtime: &'a Runtime,
    pub limits: &'static Limits,
    allowed: usize,
    done: usize,
}

impl<'a> Step<'a> {
    pub fn new(runtime: &'a Runtime, allowed: usize) -> Self {
        Self { runtime, limits: runtime.collector.limits, allowed, done: 0 }
    }

    pub fn unlimited(runtime: &'a Runtime) -> Self {
        Self::new(runtime, usize::MAX)
    }

    #[inline]
    pub fn done(&self) -> usize {
        self.done
    }

    pub fn overrun(&self) -> usize {
        self.done.saturating_sub(self.allowed)
    }

    pub fn work_left(&self) -> usize {
        self.allowed.saturating_sub(self.done)
    }

    #[inline]
    pub fn has_work_left(&self) -> bool {
        self.done < self.allowed
    }

    #[inline]
    pub fn spend(&mut self, work: usize) {
        self.done += work;
    }

    /// Pays for as many of these items as it can, at `cost` each, and gives those.
    #[inline]
    pub fn take_part(&mut self, items: Range<usize>, cost: usize) -> Range<usize> {
        let count = items.len().min(self.work_left().div_ceil(cost));
        self.spend(count * cost);
        items.start..items.start + count
    }

    /// Allows `work` that much, even if less is left, as no script may run in the middle of it.
    pub fn at_once<R>(&mut self, allowed: usize, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.allowed, self.done.saturating_add(allowed));
        let result = work(self);
        self.allowed = outer;
        result
    }

    /// Shows `visit` one slice of the handles that `object` holds. Gives where the next starts, if there is one.
    #[inline(always)]
    pub fn trace(
        &mut self,
        object: &Object,
        from: usize,
        cost: usize,
        visit: impl FnMut(&mut Option<Object>),
    ) -> Option<usize> {
        let end = from + self.limits.slice;
        let places = object.trace_part(from..end, visit);
        self.spend(cost::VISIT + cost * (places.single + places.listed.min(end).saturating_sub(from)));
        (places.listed > end).then_some(end)
    }

    /// As `trace`, for the objects that are among the members.
    #[inline(always)]
    pub fn follow<M: Members>(
        &mut self,
        object: &Object,
        from: usize,
        cost: usize,
        mut visit: impl FnMut(&Object),
    ) -> Option<usize> {
        // Only a bound type can hold an object of another engine.
        let (runtime, is_bound) = (self.runtime, matches!(object.class().shape, Shape::Host(_)));
        self.trace(object, from, cost, |handle| {
            if let Some(held) = handle
                && M::includes(held)
                && (!is_bound || std::ptr::eq(held.runtime(), runtime))
            {
                visit(held);
            }
        })
    }
}

/// Lets an empty list take `count` entries without ever being copied, which would be a long pause of its own.
pub(super) fn make_room<T>(list: &mut Vec<T>, count: usize) {
    debug_assert!(list.is_empty());
    if list.capacity() < count {
        *list = Vec::with_capacity(count + count / 2);
    }
}
