//! Moves constants, and arithmetic and loads that are the same on every turn, out of loops.

use super::effects::Effects;
use super::loops::Loops;
use crate::cfg::{Cfg, Dominators};
use crate::{BlockId, End, Function, Inst, Op};

/// What is hoisted stays in a register for the whole loop, so a huge body keeps the rest.
const MOST_HOISTED: usize = 1024;

struct Pass<'a> {
    cfg: &'a Cfg,
    dominators: Dominators,
    loops: Loops,
    effects: Effects,
    /// Where each value is defined, and whether that is by the instruction that must stay last there.
    homes: Vec<(BlockId, bool)>,
    /// A pointer is not null in the blocks that this one dominates.
    not_null: Vec<Option<BlockId>>,
}

/// Says whether it moved anything.
pub(super) fn hoist_invariants(function: &mut Function, cfg: &Cfg) -> bool {
    let Some(loops) = Loops::new(cfg, function.blocks.len()) else { return false };
    let cold = cfg.cold_blocks(function);
    let mut pass = Pass {
        dominators: Dominators::new(cfg),
        effects: Effects::new(function, cfg, Some(&loops)),
        homes: vec![(Function::ENTRY, false); function.value_count()],
        not_null: vec![None; function.value_count()],
        cfg,
        loops,
    };
    function.never_null.iter().for_each(|value| pass.not_null[value.index()] = Some(Function::ENTRY));
    let mut hoisted = 0;
    for &id in &cfg.order {
        function[id].params.iter().for_each(|param| pass.homes[param.index()] = (id, false));
        let mut insts = std::mem::take(&mut function[id].insts);
        insts.retain(|inst| {
            let target =
                (!cold[id.index()] && hoisted < MOST_HOISTED).then(|| pass.target(function, inst, id)).flatten();
            pass.learn(inst, target.unwrap_or(id), &function[id].end);
            if let Some(target) = target {
                let block = &mut function[target];
                block.insts.insert(block.insts.len() - usize::from(matches!(block.end, End::Try { .. })), inst.clone());
                hoisted += 1;
            }
            target.is_none()
        });
        function[id].insts = insts;
    }
    hoisted > 0
}

impl Pass<'_> {
    fn learn(&mut self, inst: &Inst, home: BlockId, end: &End) {
        inst.results.iter().for_each(|result| self.homes[result.index()] = (home, inst.op.can_raise()));
        match (&inst.op, end) {
            (Op::Symbol(_) | Op::New, _) => self.not_null[inst.results[0].index()] = Some(Function::ENTRY),
            (Op::Require(_) | Op::Element { .. }, &End::Try { ok, .. }) if self.cfg.predecessors(ok).len() == 1 => {
                self.not_null[inst.args[0].index()].get_or_insert(ok);
            }
            _ => {}
        }
    }

    fn is_available(&self, inst: &Inst, at: BlockId) -> bool {
        let mut homes = inst.args.iter().map(|arg| self.homes[arg.index()]);
        homes.all(|(home, is_last)| self.dominators.dominates(home, at) && !(is_last && home == at))
    }

    /// The block outside a loop to which an instruction can go.
    fn target(&self, function: &Function, inst: &Inst, from: BlockId) -> Option<BlockId> {
        match inst.op {
            Op::Load(scalar, offset) => {
                let (header, base) = (self.loops.around(from).next()?, inst.args[0]);
                let (before, latch) = (self.dominators.parent(header), *self.cfg.predecessors(header).last()?);
                let is_same_throughout = matches!(function[before].end, End::Jump(..))
                    && !self.effects.of_loop(header)?.may_change(self.effects.access(base, scalar, offset));
                let is_safe = self.not_null[base.index()].is_some_and(|known| self.dominators.dominates(known, before));
                let is_on_every_turn = self.dominators.dominates(from, latch);
                (is_same_throughout && is_safe && is_on_every_turn && self.is_available(inst, before)).then_some(before)
            }
            _ if inst.op.is_worth_keeping() => {
                let outside = self.loops.around(from).map(|header| self.dominators.parent(header));
                outside.take_while(|&before| self.is_available(inst, before)).last()
            }
            _ => None,
        }
    }
}
