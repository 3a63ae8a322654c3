//! Ends the garbage that a trial has found, and all that only it held, a little at a time.

use super::step::{Step, cost, make_room};
use crate::class::Shape;
use crate::heap::Block;
use crate::{Delegate, Object, WeakObject};

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Begin,
    /// Destructors see their cycle intact. They may bring it back to life, so it is then let go, and tried again.
    Destruct,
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
            step.spend(cost::LOOK);
            match self.chores.pop() {
                Some(Chore::Release(object)) => self.release(object, step),
                Some(Chore::Empty(object, from)) => self.empty(object, from, step),
                None => self.take_next(step, accused),
            }
        }
        self.stage = Stage::Begin;
        true
    }

    #[inline]
    fn take_next(&mut self, step: &mut Step, accused: &mut Vec<Block>) {
        let next = self.garbage.get(self.next);
        self.next += 1;
        match (self.stage, next) {
            (Stage::Begin, _) => (self.stage, self.next, self.has_destructed) = (Stage::Destruct, 0, false),
            (Stage::Destruct, Some(object)) => self.has_destructed |= destruct(object, step),
            (Stage::Destruct, None) if self.has_destructed => {
                make_room(accused, self.garbage.len());
                (self.stage, self.next) = (Stage::Spare, 0);
            }
            (Stage::Destruct, None) => (self.stage, self.next) = (Stage::Break, 0),
            (Stage::Spare, Some(object)) => accused.push(step.runtime.heap.block_of(object)),
            // A delegate is younger than its target, so its cycles are broken elsewhere, and it stays callable.
            (Stage::Break, Some(object)) if Delegate::of(object).is_some() => {}
            (Stage::Break, Some(object)) => self.empty(object.clone(), 0, step),
            (Stage::Spare | Stage::Break, None) => self.stage = Stage::Free,
            (Stage::Free, _) => match self.garbage.pop() {
                Some(object) if self.has_destructed || Delegate::of(&object).is_some() => self.release(object, step),
                _emptied => step.spend(cost::FREE),
            },
        }
    }

    fn release(&mut self, object: Object, step: &mut Step) {
        if !object.is_unique() {
            return;
        }
        WeakObject::expire(object.header());
        if destruct(&object, step) {
            self.chores.push(Chore::Release(object));
        } else {
            step.spend(cost::FREE);
            self.empty(object, 0, step);
        }
    }

    #[inline]
    fn empty(&mut self, object: Object, from: usize, step: &mut Step) {
        let (first, chores) = (self.chores.len(), &mut self.chores);
        let rest = step.trace(&object, from, cost::COUNT, |handle| {
            if let Some(last) = handle.take().filter(Object::is_unique) {
                chores.push(Chore::Release(last));
            }
        });
        // Fields die last to first, and elements first to last.
        if !matches!(object.class().shape, Shape::Fields { .. }) {
            chores.extend(rest.map(|rest| Chore::Empty(object, rest)));
            chores[first..].reverse();
        }
    }
}

#[inline]
fn destruct(object: &Object, step: &mut Step) -> bool {
    let has_run = object.class().has_destructors() && object.runtime().run_destructors(object);
    step.spend(if has_run { cost::DESTRUCTOR } else { 0 });
    has_run
}
