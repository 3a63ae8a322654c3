//! Branches where a truth value is made, rather than where several meet, as they do after an inlined function.

use crate::cfg::Cfg;
use crate::{End, Function};

/// Says whether it has moved one.
pub(super) fn branch_early(function: &mut Function, cfg: &Cfg) -> bool {
    let mut use_counts = vec![0u32; function.value_count()];
    function.blocks.iter().flat_map(|block| block.operands()).for_each(|value| use_counts[value.index()] += 1);
    let mut has_moved = false;
    // Later blocks first, so that a branch can move up a chain of them.
    for &id in cfg.order[1..].iter().rev() {
        let block = &function[id];
        if let End::Branch { condition, then, otherwise } = block.end
            && block.params[..] == [condition]
            && block.insts.is_empty()
            && use_counts[condition.index()] == 1
            && !cfg.is_loop_header(id)
        {
            for &from in cfg.predecessors(id) {
                function[from].end = End::Branch { condition: function[from].end.operands()[0], then, otherwise };
            }
            has_moved = true;
        }
    }
    has_moved
}
