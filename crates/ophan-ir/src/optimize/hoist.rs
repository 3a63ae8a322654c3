//! Moves constants, and arithmetic that is the same on every turn, out of loops.

use crate::cfg::{Cfg, Dominators};
use crate::{BlockId, End, Function, Op};

/// What is hoisted stays in a register for the whole loop, so a huge body keeps the rest.
const MOST_HOISTED: usize = 1024;

/// Loops, each named by its header.
struct Loops {
    innermost: Vec<Option<BlockId>>,
    outer: Vec<Option<BlockId>>,
}

impl Loops {
    fn new(cfg: &Cfg, block_count: usize) -> Self {
        let mut loops = Self { innermost: vec![None; block_count], outer: vec![None; block_count] };
        // Inner loops come later in the order, and so are found first.
        for &header in cfg.order.iter().rev() {
            let is_latch = |from: &BlockId| cfg.position(*from) >= cfg.position(header);
            let mut pending: Vec<_> = cfg.predecessors(header).iter().copied().filter(is_latch).collect();
            if !pending.is_empty() {
                loops.innermost[header.index()] = Some(header);
            }
            while let Some(mut block) = pending.pop() {
                match loops.around(block).last() {
                    Some(known) if known == header => continue,
                    Some(inner) => (loops.outer[inner.index()], block) = (Some(header), inner),
                    None => loops.innermost[block.index()] = Some(header),
                }
                pending.extend(cfg.predecessors(block));
            }
        }
        loops
    }

    /// The loops that a block is in, from the inside out.
    fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.innermost[block.index()], |header| self.outer[header.index()])
    }
}

pub(super) fn hoist_invariants(function: &mut Function) {
    let cfg = Cfg::new(function);
    let (dominators, loops) = (Dominators::new(&cfg), Loops::new(&cfg, function.blocks.len()));
    let cold = cfg.cold_blocks(function);
    // Where each value is defined, and whether that is by the instruction that must stay last there.
    let mut homes = vec![(Function::ENTRY, false); function.value_count()];
    let mut hoisted = 0;
    for &id in &cfg.order {
        function[id].params.iter().for_each(|param| homes[param.index()] = (id, false));
        for inst in std::mem::take(&mut function[id].insts) {
            let is_movable = inst.op.is_pure() && !matches!(inst.op, Op::Compare(..)) && !cold[id.index()];
            let is_available = |before: &BlockId| {
                let mut homes = inst.args.iter().map(|arg| homes[arg.index()]);
                homes.all(|(home, is_last)| dominators.dominates(home, *before) && !(is_last && home == *before))
            };
            let outside = loops.around(id).map(|header| dominators.parent(header));
            let target =
                outside.take_while(|before| is_movable && hoisted < MOST_HOISTED && is_available(before)).last();
            inst.results.iter().for_each(|result| homes[result.index()] = (target.unwrap_or(id), inst.op.can_raise()));
            match target {
                None => function[id].insts.push(inst),
                Some(target) => {
                    let block = &mut function[target];
                    block.insts.insert(block.insts.len() - usize::from(matches!(block.end, End::Try { .. })), inst);
                    hoisted += 1;
                }
            }
        }
    }
}
