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

    #[inline]
    fn includes(object: &Object) -> bool {
        object.header().has(Flag::OnTrial)
    }
}

impl Accused {
    /// Goes on with a pass that keeps only some, and says whether it is through.
    #[inline]
    fn retain(&mut self, step: &mut Step, mut keeps: impl FnMut(Block, Object, &mut Step) -> bool) -> bool {
        while let Some(&block) = self.blocks.get(self.next) {
            if !step.has_work_left() {
                return false;
            }
            step.spend(cost::LOOK);
            self.next += 1;
            if block.occupant().is_some_and(|object| keeps(block, object, step)) {
                self.blocks[self.kept] = block;
                self.kept += 1;
            }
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
    /// What counting will cost, and from then on, what marking may still.
    work: usize,
}

impl Trial {
    /// The list to fill before a trial is opened. It is empty when the last one has closed.
    pub fn accused(&mut self) -> &mut Vec<Block> {
        &mut self.accused.blocks
    }

    pub fn open(&mut self, work_at_once: usize, lists_acquitted: bool) {
        (self.stage, self.work) = (Stage::Enrol, 0);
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
            match next {
                Stage::Enrol => self.work = 0,
                Stage::Sift => watch.begin_round(self.accused.blocks.len()),
                Stage::Sort { is_verdict: true } => make_room(garbage, self.accused.blocks.len()),
                _ => {}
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
            Stage::Wait => {
                let waited = self.work.min(step.work_left());
                step.spend(waited);
                self.work -= waited;
                (self.work == 0).then_some(Stage::Sort { is_verdict: false })
            }
            Stage::Sort { is_verdict } => self.sort(step, is_verdict.then_some(garbage), acquitted),
        }
    }

    fn enrol(&mut self, step: &mut Step) -> Option<Stage> {
        let is_enrolled = self.accused.retain(step, |_, object, step| {
            let (header, places) = (object.header(), object.trace_part(0..0, |_| {}));
            step.spend(places.single / cost::COUNT);
            self.work += cost::LOOK + cost::VISIT + cost::COUNT * (places.single + places.listed);
            header.seen.set(0);
            header.set(Flag::Marked, false);
            header.set(Flag::OnTrial, object.count() < MOST_HANDLES_ON_TRIAL / 2);
            header.has(Flag::OnTrial)
        });
        if !is_enrolled {
            return None;
        }
        if self.work > self.work_at_once && !step.runtime.collector.watch.is_futile() {
            return Some(Stage::Watch);
        }
        self.sieve.begin(&mut self.accused, step.runtime);
        step.at_once(|step| _ = self.sieve.advance(&mut self.accused, step));
        self.accused.next = 0;
        Some(Stage::Sort { is_verdict: true })
    }

    fn watch(&mut self, step: &mut Step) -> Option<Stage> {
        let is_watched = self.accused.retain(step, |_, object, _| {
            let is_member = Accused::includes(&object);
            object.header().set_watched(is_member);
            is_member
        });
        is_watched.then(|| {
            self.sieve.begin(&mut self.accused, step.runtime);
            self.work *= cost::MARK / cost::COUNT;
            Stage::Sift
        })
    }

    fn sift(&mut self, step: &mut Step) -> Option<Stage> {
        if !self.sieve.count(&mut self.accused, step) {
            return None;
        }
        let (watch, start) = (&step.runtime.collector.watch, step.done());
        // What the script has touched is marked from, like all else that it holds.
        watch.swap_touched(&mut self.sieve.marked);
        let is_through = self.sieve.advance(&mut self.accused, step);
        watch.swap_touched(&mut self.sieve.marked);
        self.work = self.work.saturating_sub(step.done() - start);
        is_through.then(|| {
            self.accused.next = 0;
            if self.sieve.has_found_any || watch.was_touched() { Stage::Wait } else { Stage::Sort { is_verdict: true } }
        })
    }

    /// Without a verdict, those that are not marked stay accused.
    fn sort(
        &mut self,
        step: &mut Step,
        mut garbage: Option<&mut Vec<Object>>,
        acquitted: &mut Vec<Block>,
    ) -> Option<Stage> {
        let is_sorted = self.accused.retain(step, |block, object, _| {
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
