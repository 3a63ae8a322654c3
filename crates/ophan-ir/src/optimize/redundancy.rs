//! Removes what is already known: constants, repeated arithmetic and loads, and checks that have been made.

use ophan_runtime::layout::Scalar;
use ophan_types::numeric::{Comparison, UnaryOp};
use rustc_hash::FxHashMap;

use super::effects::Effects;
use super::loops::Loops;
use super::memory::{Memory, Question};
use super::{Replacements, fold};
use crate::cfg::{Cfg, Dominators};
use crate::ir::Values;
use crate::{BlockId, End, Function, Inst, Op, Ty, Value};

/// Beyond this, results are forgotten, so that a huge table of constants does not keep them all in registers.
const MOST_REMEMBERED: usize = 4096;

/// Where a value comes from, as far as that matters here.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Unknown,
    Constant(u64),
    /// The opposite of that truth value.
    Not(Value),
    /// The same pointer as that value.
    Retained(Value),
    /// Whether that pointer is null, or (`false`) whether it is not.
    NullTest(Value, bool),
}

struct Pass {
    dominators: Dominators,
    replacements: Replacements,
    origins: Vec<Origin>,
    types: Vec<Ty>,
    computed: FxHashMap<(Op, Values, Ty), (Value, BlockId)>,
    /// A pointer is not null in the blocks that this one dominates.
    not_null: FxHashMap<Value, BlockId>,
    memory: Memory,
    effects: Effects,
}

/// Says whether it has removed an edge.
pub(super) fn remove(function: &mut Function, cfg: &Cfg) -> bool {
    let mut pass = Pass {
        dominators: Dominators::new(cfg),
        replacements: Replacements::new(function),
        origins: vec![Origin::Unknown; function.value_count()],
        types: function.types.clone(),
        computed: FxHashMap::with_capacity_and_hasher(function.size().min(MOST_REMEMBERED), Default::default()),
        not_null: function.never_null.iter().map(|&value| (value, Function::ENTRY)).collect(),
        memory: Memory::default(),
        effects: Effects::new(function, cfg, Loops::new(cfg, function.blocks.len()).as_ref()),
    };
    let cold = cfg.cold_blocks(function);
    let mut memory_after = vec![Memory::default(); function.blocks.len()];
    let mut has_removed_edge = false;
    for &id in &cfg.order {
        let mut incoming = cfg.predecessors(id).iter().copied().filter(|&from| !cfg.is_back_edge(from, id));
        // Nothing is known after an instruction that failed.
        let has_failed = |from: BlockId| matches!(function[from].end, End::Try { failed, .. } if failed == id);
        if !cold[id.index()]
            && !incoming.clone().any(has_failed)
            && let Some(first) = incoming.next()
        {
            let is_shared =
                !matches!(function[first].end, End::Jump(next, _) | End::Try { ok: next, .. } if next == id);
            let known = &mut memory_after[first.index()];
            pass.memory = if is_shared { known.clone() } else { std::mem::take(known) };
            incoming.for_each(|other| pass.memory.intersect(&memory_after[other.index()]));
            if let Some(writes) = pass.effects.of_loop(id) {
                pass.memory.forget(writes);
            }
        }

        let block = &mut function[id];
        let sole_successor = |next: BlockId| (cfg.predecessors(next).len() == 1).then_some(next);
        let after = if let End::Try { ok, .. } = block.end { sole_successor(ok) } else { None };
        block.insts.retain_mut(|inst| pass.keeps(inst, id, after));
        block.end.operands_mut().iter_mut().for_each(|value| *value = pass.replacements.get(*value));
        if let End::Branch { condition, then, otherwise } = block.end
            && let Origin::Not(opposite) = pass.origins[condition.index()]
        {
            block.end = End::Branch { condition: opposite, then: otherwise, otherwise: then };
        }
        if let Some(next) = pass.only_way_on(&block.end, block.insts.last()) {
            block.end = End::Jump(next, Values::new());
            has_removed_edge = true;
        } else if let End::Branch { condition, then, otherwise } = block.end
            && let Origin::NullTest(pointer, is_null) = pass.origins[condition.index()]
        {
            pass.learn_not_null(pointer, id, sole_successor(if is_null { otherwise } else { then }));
        }
        memory_after[id.index()] = std::mem::take(&mut pass.memory);
    }
    has_removed_edge
}

impl Pass {
    fn constant(&self, value: Value) -> Option<u64> {
        if let Origin::Constant(bits) = self.origins[value.index()] { Some(bits) } else { None }
    }

    fn pointer(&self, value: Value) -> Value {
        if let Origin::Retained(original) = self.origins[value.index()] { original } else { value }
    }

    fn is_not_null(&self, value: Value, block: BlockId) -> bool {
        self.not_null.get(&self.pointer(value)).is_some_and(|&from| self.dominators.dominates(from, block))
    }

    fn learn_not_null(&mut self, value: Value, current: BlockId, from: Option<BlockId>) {
        if let Some(from) = from.filter(|_| !self.is_not_null(value, current)) {
            self.not_null.insert(self.pointer(value), from);
        }
    }

    /// Simplifies an instruction of `block`, and says whether it is still needed. If it can raise, what it checks
    /// holds from `after` on.
    fn keeps(&mut self, inst: &mut Inst, block: BlockId, after: Option<BlockId>) -> bool {
        inst.args.iter_mut().for_each(|value| *value = self.replacements.get(*value));
        let same = fold::fold(inst, |value| self.constant(value)).or_else(|| self.earlier_result(inst, block));
        if let Some(same) = same {
            self.replacements.set(inst.results[0], same);
            return false;
        }
        if let Op::Store(scalar, offset) = inst.op {
            let base = self.pointer(inst.args[0]);
            let access = self.effects.access(base, scalar, offset);
            self.memory.overwrite(base, access);
            // A stored pointer has given its count away, and must not be taken for one that still has it.
            if scalar != Scalar::Counted {
                self.memory.learn(Question::Contents(base, access), inst.args[1]);
            }
            return true;
        }
        self.memory.forget(&self.effects.of(inst));
        let origin = match &mut inst.op {
            Op::Release { .. } if self.constant(inst.args[0]) == Some(0) => return false,
            Op::Require(_) if self.is_not_null(inst.args[0], block) => return false,
            Op::Require(_) => {
                self.learn_not_null(inst.args[0], block, after);
                return true;
            }
            Op::Element { may_be_null, .. } => {
                *may_be_null &= !self.is_not_null(inst.args[0], block);
                self.learn_not_null(inst.args[0], block, after);
                return true;
            }
            Op::New | Op::Symbol(_) => {
                self.not_null.insert(inst.results[0], block);
                return true;
            }
            Op::Const(bits) => Origin::Constant(*bits),
            Op::Unary(UnaryOp::Not, _) => Origin::Not(inst.args[0]),
            Op::Retain => Origin::Retained(self.pointer(inst.args[0])),
            Op::Compare(comparison, _)
                if self.types[inst.args[0].index()] == Ty::Object && self.constant(inst.args[1]) == Some(0) =>
            {
                Origin::NullTest(inst.args[0], *comparison == Comparison::Eq)
            }
            _ => return true,
        };
        self.origins[inst.results[0].index()] = origin;
        true
    }

    /// The result of an earlier instruction that must be the same. Failing that, remembers this one's.
    fn earlier_result(&mut self, inst: &Inst, block: BlockId) -> Option<Value> {
        let question = match inst.op {
            Op::Load(scalar, offset) => {
                let base = self.pointer(inst.args[0]);
                Question::Contents(base, self.effects.access(base, scalar, offset))
            }
            Op::Element { .. } => Question::Element { array: self.pointer(inst.args[0]), index: inst.args[1] },
            _ if inst.op.is_worth_keeping() => {
                let key = (inst.op.clone(), inst.args.clone(), self.types[inst.results[0].index()]);
                match self.computed.get(&key) {
                    Some(&(value, home)) if self.dominators.dominates(home, block) => return Some(value),
                    _ if self.computed.len() == MOST_REMEMBERED => self.computed.clear(),
                    _ => {}
                }
                self.computed.insert(key, (inst.results[0], block));
                return None;
            }
            _ => return None,
        };
        let answer = self.memory.answer(question);
        if answer.is_none() {
            self.memory.learn(question, inst.results[0]);
        }
        answer
    }

    fn only_way_on(&self, end: &End, last: Option<&Inst>) -> Option<BlockId> {
        match end {
            End::Try { ok, .. } if !last.is_some_and(|inst| inst.op.can_raise()) => Some(*ok),
            End::Branch { then, otherwise, .. } if then == otherwise => Some(*then),
            End::Branch { condition, then, otherwise } => {
                self.constant(*condition).map(|bits| if bits != 0 { *then } else { *otherwise })
            }
            End::Switch { value, cases, default } => self
                .constant(*value)
                .map(|bits| cases.iter().find(|case| case.0 == bits).map_or(*default, |case| case.1)),
            _ => None,
        }
    }
}
