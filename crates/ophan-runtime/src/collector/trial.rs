//! Finds the garbage among any set of objects, and is never wrong.
//!
//! A small set goes through the sieve at once. A large one does so in steps, under [`watch`](super::watch). If a round
//! then finds that the script can reach some of it, those go free and the rest is tried again. A round in which none
//! is held from outside and none is touched proves that the script could reach none.

use super::sieve::{Members, Sieve};
use super::step::{Step, cost, make_room};
use super::watch::Duty;
use crate::heap::{Block, Heap};
use crate::object::{Flag, MOST_HANDLES_ON_TRIAL};
use crate::{Object, WeakObject};

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Closed,
    Enrol,
    Watch,
    Sift,
    /// Which objects a script touches depends on the optimiser, and with that the order of marking. What gets marked
    /// does not, so a round that finds any takes as long as it could have, and ends alike in every mode.
    Wait,
    Sort {
        is_verdict: bool,
    },
}

/// Distinct blocks. An object that has come to one since it was enrolled is no member.
#[derive(Default)]
struct Accused {
    blocks: Vec<Block>,
    next: usize,
    /// How many a pass has kept so far.
    kept: usize,
}

impl Members for Accused {
    fn rewind(&mut self, _: &Heap) -> usize {
        self.next = 0;
        self.blocks.len()
    }

    #[inline]
    fn next(&mut self, _: &Heap) -> Option<Block> {
        self.next += 1;
        self.blocks.get(self.next - 1).copied()
    }

    fn cost(&self) -> usize {
        cost::of_entry(self.blocks.len())
    }

    #[inline]
    fn includes(object: &Object) -> bool {
        object.header().has(Flag::OnTrial)
    }
}

impl Accused {
    /// Goes on with a pass that keeps only some, and says whether it is through.
    #[inline]
    fn retain(&mut self, step: &mut Step, mut keeps: impl FnMut(Block, Object) -> bool) -> bool {
        let (part, mut kept) = (step.take_part(self.next..self.blocks.len(), self.cost()), self.kept);
        self.next = part.end;
        for index in part {
            let block = self.blocks[index];
            if block.occupant().is_some_and(|object| keeps(block, object)) {
                self.blocks[kept] = block;
                kept += 1;
            }
        }
        self.kept = kept;
        if self.next < self.blocks.len() {
            return false;
        }
        self.blocks.truncate(self.kept);
        (self.next, self.kept) = (0, 0);
        true
    }
}

#[derive(Default)]
pub(super) struct Trial {
    stage: Stage,
    accused: Accused,
    sieve: Sieve,
    /// The most that counting may cost for the sieve to run at once.
    work_at_once: usize,
    /// Whether those that go free are listed for another trial.
    lists_acquitted: bool,
    /// The most that marking can still cost in this round.
    marking_left: usize,
}

impl Trial {
    /// The list to fill before a trial is opened. It is empty when the last one has closed.
    pub fn accused(&mut self) -> &mut Vec<Block> {
        &mut self.accused.blocks
    }

    pub fn open(&mut self, work_at_once: usize, lists_acquitted: bool) {
        self.stage = Stage::Enrol;
        (self.work_at_once, self.lists_acquitted) = (work_at_once, lists_acquitted);
    }

    /// For garbage whose destructors have run.
    pub fn reopen(&mut self) {
        self.open(self.work_at_once, false);
    }

    /// Says whether the trial has closed. No weak reference leads to the garbage any more.
    pub fn advance(&mut self, step: &mut Step, garbage: &mut Vec<Object>, acquitted: &mut Vec<Block>) -> bool {
        let watch = &step.runtime.collector.watch;
        watch.set_duty(Duty::None);
        while let Some(next) = self.finish_stage(step, garbage, acquitted) {
            self.stage = next;
            if next == (Stage::Sort { is_verdict: true }) {
                make_room(garbage, self.accused.blocks.len());
            }
        }
        watch.set_duty(match self.stage {
            Stage::Sift => Duty::Listen,
            Stage::Sort { is_verdict: true } => Duty::Hide,
            _ => Duty::None,
        });
        self.stage == Stage::Closed
    }

    /// Gives the next stage, if there is one and the step got that far.
    fn finish_stage(
        &mut self,
        step: &mut Step,
        garbage: &mut Vec<Object>,
        acquitted: &mut Vec<Block>,
    ) -> Option<Stage> {
        match self.stage {
            Stage::Closed => None,
            Stage::Enrol => self.enrol(step),
            Stage::Watch => self.watch(step),
            Stage::Sift => self.sift(step),
            Stage::Wait => self.wait(step),
            Stage::Sort { is_verdict } => self.sort(step, is_verdict.then_some(garbage), acquitted),
        }
    }

    fn enrol(&mut self, step: &mut Step) -> Option<Stage> {
        let is_enrolled = self.accused.retain(step, |_, object| {
            let (header, is_member) = (object.header(), object.count() < MOST_HANDLES_ON_TRIAL / 2);
            header.seen.set(0);
            header.set(Flag::Marked, false);
            header.set(Flag::OnTrial, is_member);
            is_member
        });
        if !is_enrolled {
            return None;
        }
        let work = if step.runtime.collector.watch.is_futile() { usize::MAX } else { self.work_at_once };
        self.sieve.begin(&mut self.accused, step.runtime);
        let is_through = step.at_once(work, |step| self.sieve.count(&mut self.accused, step))
            && step.at_once(usize::MAX, |step| self.sieve.mark(&mut self.accused, step));
        self.accused.next = 0;
        Some(if is_through { Stage::Sort { is_verdict: true } } else { Stage::Watch })
    }

    fn watch(&mut self, step: &mut Step) -> Option<Stage> {
        let is_watched = self.accused.retain(step, |_, object| {
            object.header().seen.set(0);
            object.header().set_watched(true);
            Accused::includes(&object)
        });
        is_watched.then(|| {
            self.sieve.begin(&mut self.accused, step.runtime);
            step.runtime.collector.watch.begin_round(self.accused.blocks.len());
            self.marking_left = 0;
            Stage::Sift
        })
    }

    fn sift(&mut self, step: &mut Step) -> Option<Stage> {
        let (watch, start) = (&step.runtime.collector.watch, step.done());
        let is_counted = self.sieve.count(&mut self.accused, step);
        let counted_at = step.done();
        self.marking_left += (counted_at - start) * (cost::MARK / cost::COUNT);
        // What the script has touched is marked from, like all else that it holds.
        watch.swap_touched(&mut self.sieve.marked);
        let is_through = is_counted && self.sieve.mark(&mut self.accused, step);
        watch.swap_touched(&mut self.sieve.marked);
        self.marking_left = self.marking_left.saturating_sub(step.done() - counted_at);
        is_through.then(|| {
            self.accused.next = 0;
            if self.sieve.has_found_any || watch.was_touched() { Stage::Wait } else { Stage::Sort { is_verdict: true } }
        })
    }

    fn wait(&mut self, step: &mut Step) -> Option<Stage> {
        let waited = self.marking_left.min(step.work_left());
        step.spend(waited);
        self.marking_left -= waited;
        (self.marking_left == 0).then_some(Stage::Sort { is_verdict: false })
    }

    /// Without a verdict, those that are not marked stay accused.
    fn sort(
        &mut self,
        step: &mut Step,
        mut garbage: Option<&mut Vec<Object>>,
        acquitted: &mut Vec<Block>,
    ) -> Option<Stage> {
        let is_sorted = self.accused.retain(step, |block, object| {
            let header = object.header();
            if !Accused::includes(&object) {
                return false;
            }
            let is_alive = header.has(Flag::Marked);
            header.set_watched(false);
            header.set(Flag::OnTrial, false);
            header.set(Flag::Marked, false);
            header.seen.set(0);
            match &mut garbage {
                _ if is_alive => acquitted.extend(self.lists_acquitted.then_some(block)),
                None => return true,
                Some(garbage) => {
                    WeakObject::expire(header);
                    garbage.push(object);
                }
            }
            false
        });
        is_sorted.then_some(if garbage.is_some() { Stage::Closed } else { Stage::Enrol })
    }
}
