//! Notices when a script touches an object whose trial is spread over steps.
//!
//! A release already tests the count that it leaves. The top bit makes a watched object's look negative, so each of
//! its releases comes here, and no other object pays. A script that holds one either lets go of it or still has its
//! count when the sieve looks, so it cannot hide by moving from one to the next.

use std::cell::{Cell, RefCell};

use super::sieve::mark;
use super::step::make_room;
use crate::Object;
use crate::heap::Block;
use crate::object::Flag;

/// What is done for a trial while the script runs.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Duty {
    #[default]
    None,
    /// Marks those that are touched.
    Listen,
    /// The verdict is in, so weak references no longer find those that are not marked.
    Hide,
}

#[derive(Default)]
pub(crate) struct Watch {
    duty: Cell<Duty>,
    touched: RefCell<Vec<Block>>,
    was_touched: Cell<bool>,
    /// Whether a weak reference has led to a watched object in this collection, and in the last.
    was_revived: [Cell<bool>; 2],
}

impl Watch {
    /// For a release of a watched object. That may have been its last.
    pub fn notice(&self, object: &Object) {
        if self.duty.get() == Duty::Listen {
            object.header().set_watched(false);
            self.was_touched.set(true);
            mark(object, &object.runtime().heap, &mut self.touched.borrow_mut());
        }
    }

    /// Whether a weak reference may find this object, which is on trial.
    #[cold]
    pub fn lets_revive(&self, object: &Object) -> bool {
        let is_marked = object.header().has(Flag::Marked);
        if self.duty.get() == Duty::Listen && !is_marked {
            self.was_revived[0].set(true);
            self.notice(object);
        }
        is_marked || self.duty.get() != Duty::Hide
    }

    /// A script that keeps asking a weak reference would keep its garbage alive through any number of rounds.
    pub(super) fn is_futile(&self) -> bool {
        self.was_revived[1].get()
    }

    pub(super) fn end_collection(&self) {
        self.was_revived[1].set(self.was_revived[0].take());
    }

    pub(super) fn set_duty(&self, duty: Duty) {
        self.duty.set(duty);
    }

    pub(super) fn begin_round(&self, members: usize) {
        self.was_touched.set(false);
        make_room(&mut self.touched.borrow_mut(), members);
    }

    pub(super) fn was_touched(&self) -> bool {
        self.was_touched.get()
    }

    pub(super) fn swap_touched(&self, other: &mut Vec<Block>) {
        std::mem::swap(&mut *self.touched.borrow_mut(), other);
    }
}
