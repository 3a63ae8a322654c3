//! What is known about memory at one point of a function.

use ophan_runtime::layout::Scalar;

use crate::Value;

/// Older facts are forgotten, so that each instruction takes constant time.
const MOST_FACTS: usize = 48;

/// What a base pointer can point into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Region {
    Object,
    Global,
    Buffer,
    /// A reference: any of the others.
    Anywhere,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Location {
    pub base: Value,
    pub offset: u32,
    pub scalar: Scalar,
    pub region: Region,
}

impl Location {
    /// A place is only ever accessed with its own type, and a field only at its own offset.
    fn may_overlap(self, other: Self, is_same_global: impl Fn(Value, Value) -> bool) -> bool {
        self.scalar == other.scalar
            && match (self.region, other.region) {
                _ if self.base == other.base => self.offset == other.offset,
                (Region::Anywhere, _) | (_, Region::Anywhere) => true,
                (Region::Global, Region::Global) => is_same_global(self.base, other.base),
                (a, b) => a == b && self.offset == other.offset,
            }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    Contents(Location),
    /// The address of an element, which is therefore in bounds.
    Element {
        array: Value,
        index: Value,
    },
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

    pub fn store(&mut self, location: Location, value: Value, is_same_global: impl Fn(Value, Value) -> bool + Copy) {
        self.0
            .retain(|fact| !matches!(fact.0, Question::Contents(known) if known.may_overlap(location, is_same_global)));
        // A stored pointer has given its count away, and must not be taken for one that still has it.
        if location.scalar != Scalar::Counted {
            self.learn(Question::Contents(location), value);
        }
    }

    pub fn forget_all(&mut self) {
        self.0.clear();
    }

    /// Keeps what `other` knows too.
    pub fn intersect(&mut self, other: &Self) {
        self.0.retain(|fact| other.0.contains(fact));
    }
}
