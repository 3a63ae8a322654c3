//! Ends the garbage that a trial has found, and all that only it held, a little at a time.

use super::step::{Step, cost, make_room};
use crate::class::Shape;
use crate::heap::Block;
use crate::{Delegate, Object, WeakObject, array};

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    /// Destructors see their cycle intact.
    #[default]
    Destruct,
    /// They may have brought it back to life, so it is listed for another trial.
    Spare,
    Break,
    Free,
}

enum Chore {
    /// Gives up a count. If it is the last, the object's end is taken in pieces too.
    Release(Object),
    /// Takes the handles out of an object, from this place on.
    Empty(Object, usize),
}

#[derive(Default)]
pub(super) struct Disposal {
    /// These counts keep a cycle from collapsing all at once when it is broken.
    pub garbage: Vec<Object>,
    stage: Stage,
    next: usize,
    has_destructed: bool,
    /// Depth first, which is the order of deaths that are not cut short.
    chores: Vec<Chore>,
}

impl Disposal {
    /// Says whether it is through. What has to be tried again is added to `accused`.
    pub fn advance(&mut self, step: &mut Step, accused: &mut Vec<Block>) -> bool {
        while !self.garbage.is_empty() || !self.chores.is_empty() {
            if !step.has_work_left() {
                return false;
            }
            match (self.chores.pop(), self.stage) {
                (Some(Chore::Release(object)), _) => release(object, step, &mut self.chores),
                (Some(Chore::Empty(object, from)), _) => empty(&object, from, step, &mut self.chores),
                (None, Stage::Destruct) => self.run_destructors(step, accused),
                (None, Stage::Spare) => self.spare(step, accused),
                (None, Stage::Break) => self.break_cycles(step),
                (None, Stage::Free) => self.free(step),
            }
        }
        (self.stage, self.has_destructed) = (Stage::Destruct, false);
        true
    }

    /// Goes on with a pass over the garbage until a chore comes up, and says whether the pass is through.
    #[inline]
    fn pass(&mut self, step: &mut Step, mut visit: impl FnMut(&Object, &mut Step, &mut Vec<Chore>)) -> bool {
        while let Some(object) = self.garbage.get(self.next) {
            if !step.has_work_left() || !self.chores.is_empty() {
                return false;
            }
            step.spend(cost::of_entry(self.garbage.len()));
            self.next += 1;
            visit(object, step, &mut self.chores);
        }
        self.next = 0;
        true
    }

    fn run_destructors(&mut self, step: &mut Step, accused: &mut Vec<Block>) {
        let mut has_run = self.has_destructed;
        if self.pass(step, |object, step, _| has_run |= destruct(object, step)) {
            self.stage = if has_run { Stage::Spare } else { Stage::Break };
            make_room(accused, if has_run { self.garbage.len() } else { 0 });
        }
        self.has_destructed = has_run;
    }

    fn spare(&mut self, step: &mut Step, accused: &mut Vec<Block>) {
        if self.pass(step, |object, step, _| accused.push(step.runtime.heap.block_of(object))) {
            self.stage = Stage::Free;
        }
    }

    fn break_cycles(&mut self, step: &mut Step) {
        // A delegate is younger than its target, so its cycles are broken elsewhere, and it stays callable.
        let break_one = |object: &Object, step: &mut Step, chores: &mut Vec<Chore>| {
            if Delegate::of(object).is_none() {
                empty(object, 0, step, chores);
            }
        };
        if self.pass(step, break_one) {
            self.stage = Stage::Free;
        }
    }

    fn free(&mut self, step: &mut Step) {
        while step.has_work_left()
            && self.chores.is_empty()
            && let Some(object) = self.garbage.pop()
        {
            step.spend(cost::FREE);
            if self.has_destructed || Delegate::of(&object).is_some() {
                release(object, step, &mut self.chores);
            }
        }
    }
}

fn release(object: Object, step: &mut Step, chores: &mut Vec<Chore>) {
    step.spend(cost::FREE);
    if object.is_unique() {
        WeakObject::expire(object.header());
        if destruct(&object, step) {
            chores.push(Chore::Release(object));
        } else {
            empty(&object, 0, step, chores);
        }
    }
}

#[inline(always)]
fn empty(object: &Object, from: usize, step: &mut Step, chores: &mut Vec<Chore>) {
    if let Some(buffer) = array::take_long_buffer(object, step.limits.slice) {
        return chores.push(Chore::Release(buffer));
    }
    let first = chores.len();
    let rest = step.trace(object, from, cost::COUNT, |handle| {
        if let Some(last) = handle.take().filter(Object::is_unique) {
            chores.push(Chore::Release(last));
        }
    });
    match rest {
        Some(rest) => chores.push(Chore::Empty(object.clone(), rest)),
        None if from > 0 => array::note_emptied(object),
        None => {}
    }
    // Fields die last to first, and elements first to last.
    if chores.len() > first + 1 && !matches!(object.class().shape, Shape::Fields { .. }) {
        chores[first..].reverse();
    }
}

#[inline]
fn destruct(object: &Object, step: &mut Step) -> bool {
    let has_run = object.class().has_destructors && object.runtime().run_destructors(object);
    if has_run {
        step.spend(cost::DESTRUCTOR);
    }
    has_run
}
