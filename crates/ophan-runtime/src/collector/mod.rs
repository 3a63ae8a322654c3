//! Collects garbage cycles, in steps of bounded work that the growth of the heap pays for.
//!
//! A [`trial`] finds the garbage among any set of objects, and its [`disposal`] only ever nulls handles: counts alone
//! free memory. A small heap goes on trial whole. A large one first goes through the [`sieve`] while the script runs
//! on. That may err, but only in whom it sends to trial. The suspects are tried in batches, and last of all those
//! that got off are tried together, since a batch may have held only a part of their cycle.
//!
//! Objects are remembered by their blocks, without a count that would delay their death.

mod disposal;
mod pace;
mod sieve;
mod step;
mod trial;
mod watch;

use std::cell::{Cell, RefCell};

use self::disposal::Disposal;
use self::pace::{BATCH_SPEED, Limits, Pace};
use self::sieve::{Members, Sieve};
use self::step::{Step, cost, make_room};
use self::trial::Trial;
use self::watch::Watch;
use crate::heap::{Block, Walk};
use crate::object::Flag;
use crate::{HeapChecks, Object, Runtime};

pub(crate) struct Collector {
    limits: &'static Limits,
    due_at: Cell<usize>,
    /// The size of the heap after it was last collected whole, or the least that a reload has found since.
    clean_size: Cell<usize>,
    /// How often memory has run out since a collection last helped.
    refusals: Cell<u64>,
    pub watch: Watch,
    /// Borrowed while collecting, which keeps destructors from starting another collection.
    collection: RefCell<Collection>,
}

impl Collector {
    pub fn new(checks: HeapChecks) -> Self {
        let limits = if checks.is_stressed { &Limits::STRESSED } else { &Limits::USUAL };
        let (clean_size, refusals, watch, collection) = Default::default();
        Self {
            limits,
            due_at: Cell::new(limits.due_at(0, limits.least_growth)),
            clean_size,
            refusals,
            watch,
            collection,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    Sift,
    TryBatches,
    TryRest,
}

#[derive(Default)]
struct Collection {
    phase: Phase,
    pace: Pace,
    walk: Walk,
    sieve: Sieve,
    trial: Trial,
    disposal: Disposal,
    /// Those that got off in their batch.
    doubtful: Vec<Block>,
}

impl Runtime {
    #[inline]
    pub(crate) fn collect_if_due(&self) {
        if self.heap.used() >= self.collector.due_at.get() {
            self.collect_step();
        }
    }

    #[cold]
    fn collect_step(&self) {
        let Ok(mut collection) = self.collector.collection.try_borrow_mut() else { return };
        let growth = self.pause(|| self.tidying(|| collection.take_step(self)));
        self.collector.due_at.set(self.collector.limits.due_at(self.heap.used(), growth));
    }

    /// Collects all garbage now.
    pub fn collect_garbage(&self) {
        let Ok(mut collection) = self.collector.collection.try_borrow_mut() else { return };
        let step = &mut Step::unlimited(self);
        self.tidying(|| collection.close_case(step));
        // Garbage can hold more garbage through an object that is not tracked, and destructors can make more.
        loop {
            let before = self.heap.used();
            collection.accuse_all(self, usize::MAX);
            self.tidying(|| collection.close_case(step));
            if self.heap.used() >= before {
                break;
            }
        }
        *collection = Collection::default();
        self.collector.clean_size.set(self.heap.used());
        self.collector.due_at.set(self.collector.limits.due_at(self.heap.used(), collection.pace.rest(self)));
    }

    /// Ends the garbage that has been found, so that no walk over the heap meets an object that is half taken apart.
    ///
    /// A heap that has grown is collected whole. Garbage costs more to move than to find, and moving it undoes the
    /// collection that is under way, so with frequent reloads none would ever be freed.
    pub(crate) fn collect_for_migration(&self) {
        let (used, clean_size) = (self.heap.used(), &self.collector.clean_size);
        clean_size.set(clean_size.get().min(used));
        if used - clean_size.get() > (used / 8).max(self.collector.limits.least_growth / 8) {
            self.collect_garbage();
        } else if let Ok(mut collection) = self.collector.collection.try_borrow_mut() {
            self.tidying(|| collection.close_case(&mut Step::unlimited(self)));
        }
    }

    /// For when memory has run out. It tries ever more rarely if a script keeps asking for what it cannot have.
    pub(crate) fn collect_for_room(&self) {
        let (refusals, before) = (&self.collector.refusals, self.heap.used());
        refusals.set(refusals.get() + 1);
        if refusals.get().is_power_of_two() {
            self.pause(|| self.collect_garbage());
        }
        if self.heap.used() < before {
            refusals.set(0);
        }
    }

    /// Runs `work` while no collection, and so no destructor of garbage, can start.
    pub(crate) fn without_collecting<R>(&self, work: impl FnOnce() -> R) -> R {
        let _collection = self.collector.collection.try_borrow_mut();
        work()
    }

    pub(crate) fn is_collecting(&self) -> bool {
        self.collector.collection.try_borrow().is_err()
    }

    /// For when a pool of collectable objects is empty. A collection that keeps its pages from a trim is hurried on.
    pub(crate) fn trim_tracked_pages(&self) {
        let Ok(collection) = self.collector.collection.try_borrow() else { return };
        if collection.phase == Phase::Idle {
            collection.trim(self);
        } else if self.heap.pools().needs_trim(true, self.heap.used()) {
            self.collector.due_at.set(0);
        }
    }
}

impl Collection {
    /// Gives the growth of the heap after which the next step is due.
    fn take_step(&mut self, runtime: &Runtime) -> usize {
        let limits = runtime.collector.limits;
        let mut least_work = 0;
        if self.phase == Phase::Idle {
            if self.trim(runtime) {
                return limits.step_growth;
            }
            self.pace.begin(runtime);
            if limits.is_small(runtime) {
                least_work = limits.small_heap_work;
                self.accuse_all(runtime, least_work / 4);
            } else {
                self.phase = Phase::Sift;
                self.sieve.begin(&mut self.walk, runtime);
            }
        }
        let mut step = self.pace.next_step(runtime, least_work, self.phase == Phase::TryBatches);
        while self.phase != Phase::Idle && step.has_work_left() {
            self.advance(&mut step);
        }
        self.pace.record(&step);
        if self.phase != Phase::Idle {
            return limits.step_growth;
        }
        runtime.collector.watch.end_collection();
        self.pace.rest(runtime)
    }

    /// Says whether there was a need.
    fn trim(&self, runtime: &Runtime) -> bool {
        let pools = runtime.heap.pools();
        let is_due = self.phase == Phase::Idle && pools.needs_trim(true, runtime.heap.used());
        if is_due {
            // SAFETY: an idle collector remembers no block, and no other walk lasts while objects are made.
            unsafe { pools.trim(true) };
        }
        is_due
    }

    fn advance(&mut self, step: &mut Step) {
        if !self.close_case(step) {
            return;
        }
        let pools = step.runtime.heap.pools();
        let phase = self.phase;
        match phase {
            Phase::Sift if self.sieve.count(&mut self.walk, step) && self.sieve.mark(&mut self.walk, step) => {
                self.phase = Phase::TryBatches;
                self.walk = pools.walk(true);
                make_room(&mut self.doubtful, pools.tracked_blocks());
            }
            Phase::TryBatches if !self.accuse_batch(step) => {
                self.phase = Phase::TryRest;
                std::mem::swap(self.trial.accused(), &mut self.doubtful);
                self.trial.open(step.limits.trial_work, false);
            }
            Phase::TryRest => self.phase = Phase::Idle,
            _ => {}
        }
    }

    /// Goes on with the trial that is open and with its garbage, and says whether both are over.
    fn close_case(&mut self, step: &mut Step) -> bool {
        while self.trial.advance(step, &mut self.disposal.garbage, &mut self.doubtful)
            && self.disposal.advance(step, self.trial.accused())
        {
            if self.trial.accused().is_empty() {
                return true;
            }
            self.trial.reopen();
        }
        false
    }

    fn accuse_all(&mut self, runtime: &Runtime, work_at_once: usize) {
        self.phase = Phase::TryRest;
        let (pools, accused) = (runtime.heap.pools(), self.trial.accused());
        accused.reserve(pools.tracked_blocks());
        pools.blocks(true).for_each(|block| accused.push(block));
        self.trial.open(work_at_once, false);
    }

    /// Opens a trial of the next suspects, with those that they lead to. Says whether the walk had any blocks left.
    fn accuse_batch(&mut self, step: &mut Step) -> bool {
        // Clears `seen`, so each object is taken once.
        let is_suspect = |object: &Object| object.header().seen.take() > 0 && !object.header().has(Flag::Marked);
        let (heap, batch, start) = (&step.runtime.heap, self.trial.accused(), step.done());
        let mut followed = 0;
        while step.done() - start < step.limits.trial_work / 2 {
            if let Some(block) = batch.get(followed) {
                followed += 1;
                let Some(object) = block.occupant() else { continue };
                step.follow::<Walk>(&object, 0, cost::COUNT, |held| {
                    batch.extend(is_suspect(held).then(|| heap.block_of(held)));
                });
            } else if step.done() - start < step.limits.trial_work / 8
                && let Some(block) = Members::next(&mut self.walk, heap)
            {
                // Unlike the rest of a batch's work, this finds nothing in the cache.
                step.spend(cost::LOOK * BATCH_SPEED);
                match block.occupant() {
                    Some(object) if is_suspect(&object) => batch.push(block),
                    Some(object) => object.header().set(Flag::Marked, false),
                    None => {}
                }
            } else {
                break;
            }
        }
        let has_walked = step.done() > start;
        if !batch.is_empty() {
            self.trial.open(step.limits.trial_work, true);
        }
        has_walked
    }
}
