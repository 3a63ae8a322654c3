//! What is known about memory at one point of a function.

use super::effects::{Access, Writes};
use crate::Value;

/// Older facts are forgotten, so that each instruction takes constant time.
const MOST_FACTS: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    Contents(Value, Access),
    /// The address of an element, which is therefore in bounds.
    Element {
        array: Value,
        index: Value,
    },
}

impl Question {
    fn depends_on(self) -> Access {
        match self {
            Self::Contents(_, access) => access,
            // An array's buffer moves only when its length changes.
            Self::Element { .. } => Access::ARRAY_LENGTH,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Memory(Vec<(Question, Value)>);

impl Memory {
    pub fn answer(&self, question: Question) -> Option<Value> {
        self.0.iter().find(|fact| fact.0 == question).map(|fact| fact.1)
    }

    pub fn learn(&mut self, question: Question, value: Value) {
        if self.0.len() == MOST_FACTS {
            self.0.remove(0);
        }
        self.0.push((question, value));
    }

    pub fn forget(&mut self, writes: &Writes) {
        match writes {
            Writes::Only(written) if written.is_empty() => {}
            _ => self.0.retain(|fact| !writes.may_change(fact.0.depends_on())),
        }
    }

    /// For a store, which leaves the other parts of its own base alone even if that is a reference.
    pub fn overwrite(&mut self, base: Value, access: Access) {
        self.0.retain(|fact| match fact.0 {
            Question::Contents(other, known) if other == base => known.offset != access.offset,
            question => !question.depends_on().may_overlap(access),
        });
    }

    /// Keeps what `other` knows too.
    pub fn intersect(&mut self, other: &Self) {
        self.0.retain(|fact| other.0.contains(fact));
    }
}
