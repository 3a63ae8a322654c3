//! Drops a retain, with its releases, where the object would stay alive without it.
//!
//! That is so if nothing between them can free anything, or if the function has another count of the object that
//! lasts throughout. A count that is stored or handed on is never dropped, so the heap's own counts stay exact.

use ophan_runtime::layout::Scalar;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::Replacements;
use crate::{BlockId, End, Function, Inst, Op, Value};

/// A count that lasts for more instructions than this is left alone.
const LONGEST_SEARCH: usize = 1500;

/// Says whether it has dropped any.
pub(super) fn remove_pairs(function: &mut Function) -> bool {
    let mut is_handed_on = vec![false; function.value_count()];
    // Values that have a count, ours or a caller's, until they are consumed.
    let mut has_count = vec![false; function.value_count()];
    let mut is_string = vec![false; function.value_count()];
    let mut is_loaded = vec![false; function.value_count()];
    for block in &function.blocks {
        block.params.iter().for_each(|param| has_count[param.index()] = true);
        block.end.operands().iter().for_each(|value| is_handed_on[value.index()] = true);
        for inst in &block.insts {
            match (&inst.op, inst.consumed()) {
                (Op::Release { is_string: true }, Some(value)) => is_string[value.index()] = true,
                (Op::Release { .. }, _) | (_, None) => {}
                (_, Some(value)) => is_handed_on[value.index()] = true,
            }
            if let Op::Load(..) = inst.op {
                is_loaded[inst.results[0].index()] = true;
            }
            if matches!(inst.op, Op::Retain | Op::New | Op::Call(_) | Op::Symbol(_)) {
                inst.results.iter().for_each(|result| has_count[result.index()] = true);
            }
        }
    }

    let mut dropped = FxHashSet::default();
    let mut replacements = Replacements::new(function);
    // Latest first, so that an inner pair is out of the way of the one around it.
    for (id, block) in function.blocks.iter().enumerate().rev() {
        for (index, inst) in block.insts.iter().enumerate().rev() {
            if inst.op != Op::Retain || is_handed_on[inst.results[0].index()] {
                continue;
            }
            let (original, count) = (inst.args[0], inst.results[0]);
            let span = Span { function, count, start: (BlockId::new(id), index + 1), dropped: &dropped };
            let (is_string, is_loaded) = (is_string[count.index()], is_loaded[original.index()]);
            let frees = |inst: &Inst| match &inst.op {
                op if op.runs_code(function.may_pause) => true,
                // What was loaded lives as long as its place holds it, and is never a buffer.
                Op::Store(Scalar::Counted, _) => is_string && is_loaded,
                Op::Release { .. } => is_string && !is_loaded,
                Op::Call(call) => is_string && call.takes_string,
                Op::Append { .. } => !is_loaded,
                _ => false,
            };
            let is_outlived = has_count[original.index()]
                && span.is_free_of(|inst| inst.consumed() == Some(original), |end| end.operands().contains(&original));
            if is_outlived || span.is_free_of(frees, |_| false) {
                dropped.insert(count);
                replacements.set(count, original);
            }
        }
    }
    for block in &mut function.blocks {
        block.insts.retain(|inst| !is_part_of_pair(inst, &dropped));
    }
    replacements.apply(function);
    !dropped.is_empty()
}

fn is_part_of_pair(inst: &Inst, dropped: &FxHashSet<Value>) -> bool {
    match inst.op {
        Op::Retain => dropped.contains(&inst.results[0]),
        Op::Release { .. } => dropped.contains(&inst.args[0]),
        _ => false,
    }
}

/// All that can run between a retain and its releases.
struct Span<'a> {
    function: &'a Function,
    count: Value,
    start: (BlockId, usize),
    dropped: &'a FxHashSet<Value>,
}

impl Span<'_> {
    fn is_free_of(&self, bad_inst: impl Fn(&Inst) -> bool, bad_end: impl Fn(&End) -> bool) -> bool {
        let mut pending: SmallVec<[_; 16]> = smallvec![self.start];
        let mut seen = FxHashSet::default();
        let mut length = 0;
        'paths: while let Some((id, start)) = pending.pop() {
            let block = &self.function[id];
            for inst in &block.insts[start..] {
                length += 1;
                if inst.consumed() == Some(self.count) {
                    continue 'paths;
                }
                if length > LONGEST_SEARCH || (!is_part_of_pair(inst, self.dropped) && bad_inst(inst)) {
                    return false;
                }
            }
            if bad_end(&block.end) {
                return false;
            }
            pending.extend(block.end.successors().into_iter().filter(|&next| seen.insert(next)).map(|next| (next, 0)));
        }
        true
    }
}
