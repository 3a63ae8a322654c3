//! Collects garbage cycles.
//!
//! A *trial* takes any set of objects and, in one go, subtracts the handles that they hold to each other from
//! their counts. What is left came from outside the set, so whatever that does not reach is garbage. A trial is
//! right for every set, needs no roots and no barrier, and only ever nulls handles: counts alone free memory.
//!
//! A small heap goes on trial whole. A large one is first sifted in bounded steps that do the same sums while the
//! script runs on. That may err, but only in whom it sends to trial.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use crate::class::Shape;
use crate::heap::Page;
use crate::object::Flag;
use crate::{Delegate, Header, Object, Runtime, WeakObject};

/// The least growth of the heap, in bytes, from the end of one collection to the start of the next.
const LEAST_GROWTH: usize = 512 << 10;
/// The growth from one step to the next.
const STEP_GROWTH: usize = 64 << 10;
/// The objects that one step looks at.
const STEP_WORK: usize = 24 << 10;

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    /// Counts the handles that each object gets from the heap.
    Count,
    /// Marks from the objects that have more than those.
    Mark,
    /// Tries the rest.
    Try,
}

/// Blocks are remembered without a count, which would delay an object's death, so each may be free by now.
#[derive(Default)]
struct Sieve {
    phase: Phase,
    next_page: usize,
    marked: Vec<NonNull<Header>>,
    /// Those that got off, perhaps only because garbage that was tried later held them.
    acquitted: Vec<NonNull<Header>>,
}

pub(crate) struct Collector {
    due_at: Cell<usize>,
    /// How often memory has run out since a collection last helped.
    refusals: Cell<u64>,
    /// Borrowed while collecting, which keeps destructors from starting another collection.
    sieve: RefCell<Sieve>,
}

impl Default for Collector {
    fn default() -> Self {
        Self { due_at: Cell::new(LEAST_GROWTH), refusals: Cell::new(0), sieve: RefCell::default() }
    }
}

impl Runtime {
    #[inline]
    pub(crate) fn collect_if_due(&self) {
        if self.heap.used.get() >= self.collector.due_at.get() {
            self.collect_step();
        }
    }

    /// Collects all garbage now.
    pub fn collect_garbage(&self) {
        let Ok(mut sieve) = self.collector.sieve.try_borrow_mut() else { return };
        *sieve = Sieve::default();
        // Garbage can hold more garbage through an object that is not tracked, and destructors can make more.
        loop {
            let before = self.heap.used.get();
            self.try_everything();
            if self.heap.used.get() >= before {
                break;
            }
        }
        self.schedule(Phase::Idle);
    }

    /// For when memory has run out. It tries ever more rarely if a script keeps asking for what it cannot have.
    pub(crate) fn collect_for_room(&self) {
        let (refusals, before) = (&self.collector.refusals, self.heap.used.get());
        refusals.set(refusals.get() + 1);
        if refusals.get().is_power_of_two() {
            self.collect_garbage();
        }
        if self.heap.used.get() < before {
            refusals.set(0);
        }
    }

    /// Runs `work` while no collection, and so no destructor of garbage, can start.
    pub(crate) fn without_collecting<R>(&self, work: impl FnOnce() -> R) -> R {
        let _sieve = self.collector.sieve.try_borrow_mut();
        work()
    }

    pub(crate) fn is_collecting(&self) -> bool {
        self.collector.sieve.try_borrow().is_err()
    }

    /// Whether the collector remembers no block.
    pub(crate) fn is_collector_idle(&self) -> bool {
        self.collector.sieve.try_borrow().is_ok_and(|sieve| sieve.phase == Phase::Idle)
    }

    #[cold]
    fn collect_step(&self) {
        let Ok(mut sieve) = self.collector.sieve.try_borrow_mut() else { return };
        // A large allocation pays for as many steps as the small ones that would add up to it.
        let overdue = self.heap.used.get() - self.collector.due_at.get();
        for _ in 0..=overdue / STEP_GROWTH {
            match sieve.phase {
                Phase::Idle if self.is_small() => self.try_everything(),
                Phase::Idle => sieve.phase = Phase::Count,
                Phase::Count => self.count_step(&mut sieve),
                Phase::Mark => self.mark_step(&mut sieve),
                Phase::Try => self.try_step(&mut sieve),
            }
            if sieve.phase == Phase::Idle {
                break;
            }
        }
        self.schedule(sieve.phase);
    }

    fn schedule(&self, phase: Phase) {
        let used = self.heap.used.get();
        let growth = if phase == Phase::Idle { used.max(LEAST_GROWTH).min(self.heap.headroom() / 2) } else { 0 };
        self.collector.due_at.set(used.saturating_add(growth.max(STEP_GROWTH)));
    }

    fn is_small(&self) -> bool {
        self.heap.tracked_pages.borrow().iter().map(|page| page.blocks).sum::<usize>() <= STEP_WORK
    }

    fn next_page(&self, sieve: &mut Sieve) -> Option<Page> {
        let page = self.heap.tracked_pages.borrow().get(sieve.next_page).copied();
        sieve.next_page = if page.is_some() { sieve.next_page + 1 } else { 0 };
        page
    }

    /// Shows `visit` each collectable object that `object` holds.
    fn for_each_held(&self, object: &Object, mut visit: impl FnMut(&Object)) {
        object.trace(|handle| {
            if let Some(held) = handle
                && held.class().pool.is_tracked()
                && std::ptr::eq(held.runtime(), self)
            {
                visit(held);
            }
        });
    }

    fn count_step(&self, sieve: &mut Sieve) {
        let mut work = 0;
        while work < STEP_WORK {
            let Some(page) = self.next_page(sieve) else { return sieve.phase = Phase::Mark };
            work += page.blocks;
            for object in page.blocks().filter_map(occupant) {
                self.for_each_held(&object, |held| held.header().seen.update(|seen| seen.saturating_add(1)));
            }
        }
    }

    fn mark_step(&self, sieve: &mut Sieve) {
        let mut work = 0;
        while work < STEP_WORK {
            if let Some(block) = sieve.marked.pop() {
                work += 1;
                if let Some(object) = occupant(block) {
                    self.for_each_held(&object, |held| mark(held, &mut sieve.marked));
                }
                continue;
            }
            let Some(page) = self.next_page(sieve) else { return sieve.phase = Phase::Try };
            work += page.blocks;
            for object in page.blocks().filter_map(occupant) {
                let (count, seen) = (object.header().count.get() - 1, object.header().seen.get());
                if seen != u16::MAX && count > u32::from(seen) {
                    mark(&object, &mut sieve.marked);
                }
            }
        }
    }

    fn try_step(&self, sieve: &mut Sieve) {
        // Clears `seen`, so each object is taken once.
        let is_suspect = |object: &Object| object.header().seen.take() > 0 && !object.header().has(Flag::Marked);
        let mut suspects = Vec::new();
        let mut work = 0;
        while work < STEP_WORK {
            let Some(page) = self.next_page(sieve) else {
                sieve.phase = Phase::Idle;
                break;
            };
            work += page.blocks;
            for object in page.blocks().filter_map(occupant) {
                if is_suspect(&object) {
                    suspects.push(object);
                } else {
                    object.header().set(Flag::Marked, false);
                }
            }
        }
        // A cycle must be tried whole.
        let mut next = 0;
        while let Some(object) = suspects.get(next).cloned() {
            next += 1;
            self.for_each_held(&object, |held| suspects.extend(is_suspect(held).then(|| held.clone())));
        }
        self.collect_among(suspects, |object| sieve.acquitted.push(object.pointer()));
        if sieve.phase == Phase::Idle {
            self.collect_among(sieve.acquitted.drain(..).filter_map(occupant).collect(), |_| {});
        }
    }

    fn try_everything(&self) {
        let everything: Vec<_> =
            self.heap.tracked_pages.borrow().iter().flat_map(|page| page.blocks()).filter_map(occupant).collect();
        everything.iter().for_each(|object| object.header().seen.set(0));
        self.collect_among(everything, |_| {});
    }

    fn collect_among(&self, suspects: Vec<Object>, acquit: impl FnMut(&Object)) {
        let mut garbage = self.trial(suspects, acquit);
        for object in garbage.iter().filter(|object| object.header().has(Flag::HasWeak)) {
            WeakObject::expire(object.header());
        }
        // Destructors see their cycle intact, and may bring it back to life.
        if garbage.iter().filter(|object| self.run_destructors(object)).count() > 0 {
            garbage = self.trial(garbage, |_| {});
        }
        let mut taken = Vec::new();
        // A delegate is younger than its target, so its cycles are broken elsewhere, and it stays callable.
        for object in garbage.iter().filter(|object| Delegate::of(object).is_none()) {
            object.trace(|handle| taken.extend(handle.take()));
            taken.clear();
        }
    }

    /// Gives those of `suspects` that nothing else can reach, and shows the others to `acquit`.
    fn trial(&self, mut suspects: Vec<Object>, mut acquit: impl FnMut(&Object)) -> Vec<Object> {
        suspects.retain(|object| {
            let is_new = !object.header().has(Flag::OnTrial);
            object.header().set(Flag::OnTrial, true);
            object.header().set(Flag::Marked, false);
            is_new
        });
        // A host's `trace` may do anything, and answer differently each time, so it is asked once, beforehand.
        let mut reported = FxHashMap::<_, Vec<_>>::default();
        self.dying.postponed(|| {
            for object in suspects.iter().filter(|object| matches!(object.class().shape, Shape::Host(_))) {
                self.for_each_held(object, |held| {
                    if held.header().has(Flag::OnTrial) {
                        reported.entry(object.pointer()).or_default().push(held.pointer());
                    }
                });
            }
        });

        // No other code runs from here until the counts are whole again.
        let for_each_fellow = |object: &Object, visit: &mut dyn FnMut(&Object)| match object.class().shape {
            Shape::Host(_) => {
                for &held in reported.get(&object.pointer()).into_iter().flatten() {
                    // SAFETY: it is on trial, so `suspects` keeps it alive.
                    visit(&ManuallyDrop::new(unsafe { Object::from_header(held) }));
                }
            }
            _ => object.trace(|held| held.iter().filter(|held| held.header().has(Flag::OnTrial)).for_each(&mut *visit)),
        };
        let add_to_counts = |amount: i32| {
            let mut add = |held: &Object| held.header().count.update(|count| count.wrapping_add_signed(amount));
            suspects.iter().for_each(|object| for_each_fellow(object, &mut add));
        };
        add_to_counts(-1);
        let mut alive = Vec::new();
        for object in suspects.iter().filter(|object| !object.is_unique()) {
            mark(object, &mut alive);
            while let Some(next) = alive.pop() {
                // SAFETY: as above.
                let next = ManuallyDrop::new(unsafe { Object::from_header(next) });
                for_each_fellow(&next, &mut |held| mark(held, &mut alive));
            }
        }
        add_to_counts(1);

        suspects.iter().for_each(|object| object.header().set(Flag::OnTrial, false));
        suspects.retain(|object| {
            let is_alive = object.header().has(Flag::Marked);
            object.header().set(Flag::Marked, false);
            if is_alive {
                acquit(object);
            }
            !is_alive
        });
        self.dying.finish_waiting();
        suspects
    }
}

#[inline]
fn mark(object: &Object, marked: &mut Vec<NonNull<Header>>) {
    if !object.header().has(Flag::Marked) {
        object.header().set(Flag::Marked, true);
        marked.push(object.pointer());
    }
}

/// The live object in a block of a page, if there is one.
pub(crate) fn occupant(block: NonNull<Header>) -> Option<Object> {
    // SAFETY: no page is freed while the collector is at work, and a block that is free or dying starts with a count of zero.
    unsafe { if block.cast::<u32>().read() == 0 { None } else { Object::retain_bits(block.as_ptr() as u64) } }
}
