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

pub use self::inline::Callees;
pub(crate) use self::simplify::simplify;
use crate::cfg::Cfg;
use crate::{Function, Value};

/// `body_of` gives the bodies that may be inlined.
pub fn optimize<'a>(
    function: &mut Function,
    registry: &Registry,
    body_of: &dyn Fn(FuncId) -> Option<&'a Body>,
    callees: &mut Callees,
) {
    let mut cfg = tidy(function, Cfg::new(function));
    if inline::inline_calls(function, &cfg, registry, body_of, callees) {
        cfg = simplify(function, Cfg::new(function));
        cfg = tidy(function, cfg);
    }
    let has_dropped_counts = counts::remove_pairs(function);
    if branches::branch_early(function, &cfg) {
        cfg = tidy(function, Cfg::new(function));
    } else if has_dropped_counts {
        cfg = tidy(function, cfg);
    }
    if hoist::hoist_invariants(function, &cfg) {
        tidy(function, cfg);
    }
}

/// Like `simplify`, it takes the function's control flow and gives it back, worked out anew only if it has changed.
fn tidy(function: &mut Function, cfg: Cfg) -> Cfg {
    let cfg = if redundancy::remove(function, &cfg) { Cfg::new(function) } else { cfg };
    let cfg = simplify(function, cfg);
    dead::remove(function, &cfg);
    cfg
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
