//! The optimiser. Both back ends gain from it, and nothing that a script can observe depends on it: not output,
//! exceptions or their traces, the order of destructors, fuel, or the call depth.

mod branches;
mod counts;
mod dead;
mod effects;
mod fold;
mod hoist;
mod inline;
mod loops;
mod memory;
mod redundancy;
mod simplify;

use ophan_check::tree::Body;
use ophan_types::{FuncId, Registry};

pub(crate) use self::simplify::simplify;
use crate::{Function, Value};

/// `body_of` gives the bodies that may be inlined.
pub fn optimize<'a>(function: &mut Function, registry: &Registry, body_of: &dyn Fn(FuncId) -> Option<&'a Body>) {
    tidy(function);
    if inline::inline_calls(function, registry, body_of) {
        simplify(function);
        tidy(function);
    }
    counts::remove_pairs(function);
    branches::branch_early(function);
    tidy(function);
    if hoist::hoist_invariants(function) {
        tidy(function);
    }
}

fn tidy(function: &mut Function) {
    redundancy::remove(function);
    simplify(function);
    dead::remove(function);
}

/// Values that are to be replaced by others.
struct Replacements(Vec<Value>);

impl Replacements {
    fn new(function: &Function) -> Self {
        Self((0..function.value_count()).map(Value::new).collect())
    }

    fn set(&mut self, old: Value, new: Value) {
        self.0[old.index()] = new;
    }

    fn get(&mut self, value: Value) -> Value {
        let mut current = value;
        while self.0[current.index()] != current {
            // Halving the path keeps long chains from being walked again.
            self.0[current.index()] = self.0[self.0[current.index()].index()];
            current = self.0[current.index()];
        }
        current
    }

    fn apply(&mut self, function: &mut Function) {
        function.blocks.iter_mut().for_each(|block| block.map_operands(|value| self.get(value)));
    }
}
