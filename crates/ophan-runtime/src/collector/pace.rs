//! When the collector takes a step, and how much it does in one.
//!
//! The work of a collection is spread evenly over the growth that the heap is allowed meanwhile, and the next begins
//! when that is used up. So a frame pays in proportion to what it allocates, however large the heap is.

use super::step::Step;
use crate::Runtime;

/// The least that a collection is expected to cost for each block.
const WORK_PER_BLOCK: usize = 24;
/// The work on a batch is this much faster than the rest, since it goes over the same few objects again and again.
pub(super) const BATCH_SPEED: usize = 3;
/// Rather than work faster, a collection runs late. Only at twice its allowed growth does it begin to hurry.
const MOST_WORK_PER_BYTE: f64 = 1.25;
/// A heap below this size mostly stays in the cache, so it may be worked on faster in proportion, up to four times.
const CACHED_BYTES: f64 = (16 << 20) as f64;
/// How much faster it may go for an account that is near its limit.
const MOST_CROWDING: f64 = 4.0;
const MOST_BYTES_PAID_FOR: usize = 32 << 10;

pub(super) struct Limits {
    /// Of the heap, in bytes, from one collection of a small heap to the next.
    pub least_growth: usize,
    /// From one step to the next. With zero, each new object brings one.
    pub step_growth: usize,
    least_step_work: usize,
    /// The most handles of one container that are gone through at once.
    pub slice: usize,
    /// A trial that takes longer to count is spread over steps.
    pub trial_work: usize,
    small_heap_blocks: usize,
    /// What the first step may do in a small heap, where all is in the cache.
    pub small_heap_work: usize,
}

impl Limits {
    pub const USUAL: Self = Self {
        least_growth: 512 << 10,
        step_growth: 8 << 10,
        least_step_work: 1 << 10,
        slice: 256,
        trial_work: 16 << 10,
        small_heap_blocks: 20 << 10,
        small_heap_work: 1 << 20,
    };

    /// So small that a short script takes every way through the collector.
    pub const STRESSED: Self = Self {
        least_growth: 4 << 10,
        step_growth: 0,
        least_step_work: 128,
        slice: 4,
        trial_work: 256,
        small_heap_blocks: 4 << 10,
        small_heap_work: 8 << 10,
    };

    pub fn is_small(&self, runtime: &Runtime) -> bool {
        runtime.heap.pools().tracked_blocks() <= self.small_heap_blocks
    }

    pub fn due_at(&self, used: usize, growth: usize) -> usize {
        if self.step_growth == 0 { 0 } else { used.saturating_add(growth.max(self.step_growth)) }
    }
}

/// How a collection has gone so far.
#[derive(Default)]
pub(super) struct Pace {
    allowed_growth: usize,
    growth: usize,
    /// The size of the heap at the start, less what has been freed. Garbage that is made meanwhile does not count.
    survivors: Option<usize>,
    expected_work: usize,
    work: usize,
    /// That of the last step.
    speed: usize,
    /// What steps have done beyond their share.
    advance: usize,
    /// The size of the heap when a step last began or ended.
    used: usize,
}

impl Pace {
    pub fn begin(&mut self, runtime: &Runtime) {
        let heap = &runtime.heap;
        let live = self.survivors.unwrap_or(usize::MAX).min(heap.used());
        // Pages take time to walk even if they are empty, and to fill them takes no memory.
        let allowed_growth = live.max(heap.pools().tracked_bytes() / 4);
        *self = Self {
            allowed_growth: allowed_growth.max(8 * runtime.collector.limits.least_growth),
            expected_work: self.work.max(heap.pools().tracked_blocks() * WORK_PER_BLOCK),
            used: heap.used(),
            survivors: Some(heap.used()),
            ..Self::default()
        };
    }

    pub fn next_step<'a>(&mut self, runtime: &'a Runtime, least_work: usize, is_in_batches: bool) -> Step<'a> {
        let (limits, used) = (runtime.collector.limits, runtime.heap.used());
        let growth = used.saturating_sub(self.used).max(limits.step_growth);
        let allowed_growth = self.allowed_growth as f64;
        let lateness = (self.growth as f64 / allowed_growth / 2.0).max(1.0);
        let crowding = (allowed_growth / (runtime.heap.headroom() / 2 + 1) as f64).clamp(1.0, MOST_CROWDING);
        let fastest = MOST_WORK_PER_BYTE * (CACHED_BYTES / allowed_growth).clamp(1.0, 4.0);
        let rate = (self.expected_work as f64 / allowed_growth).min(fastest) * lateness * crowding;
        // A large allocation pays as a small one, unless so many have come that garbage piles up.
        let paid = if lateness > 1.0 { growth } else { growth.min(MOST_BYTES_PAID_FOR) };
        self.speed = if is_in_batches { BATCH_SPEED } else { 1 };
        let share = ((rate * paid as f64) as usize).saturating_mul(self.speed);
        let share = share.max(limits.least_step_work).max(least_work);
        let allowed = share.saturating_sub(self.advance);
        self.advance = self.advance.saturating_sub(share);
        self.growth += growth;
        self.used = used;
        Step::new(runtime, allowed)
    }

    pub fn record(&mut self, step: &Step) {
        let used = step.runtime.heap.used();
        self.work += step.done() / self.speed;
        self.advance += step.overrun();
        let freed = std::mem::replace(&mut self.used, used).saturating_sub(used);
        self.survivors = self.survivors.map(|bytes| bytes.saturating_sub(freed));
    }

    /// The growth from the end of this collection to the start of the next.
    pub fn rest(&self, runtime: &Runtime) -> usize {
        let (limits, heap) = (runtime.collector.limits, &runtime.heap);
        let growth = if limits.is_small(runtime) {
            heap.used().max(limits.least_growth)
        } else {
            self.allowed_growth.saturating_sub(self.growth)
        };
        growth.min(heap.headroom() / 2)
    }
}
