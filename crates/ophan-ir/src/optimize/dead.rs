//! Removes the instructions and the block parameters whose values nothing needs.

use smallvec::SmallVec;

use super::simplify::retain_params;
use crate::cfg::Cfg;
use crate::{BlockId, End, Function, Ty, Value};

#[derive(Clone, Copy)]
enum Definition {
    Unknown,
    Param(BlockId, usize),
    Inst(BlockId, usize),
}

pub(super) fn remove(function: &mut Function, cfg: &Cfg) {
    let mut definitions = vec![Definition::Unknown; function.value_count()];
    let mut wanted: Vec<Value> = Vec::with_capacity(function.value_count());
    for &id in &cfg.order {
        let block = &function[id];
        for (index, &param) in block.params.iter().enumerate() {
            definitions[param.index()] = Definition::Param(id, index);
            // A count that is handed to a parameter stays accounted for, even in a loop that never ends.
            if function.ty(param) == Ty::Object {
                wanted.push(param);
            }
        }
        for (index, inst) in block.insts.iter().enumerate() {
            if inst.op.is_removable() {
                definitions[inst.results[0].index()] = Definition::Inst(id, index);
            } else {
                wanted.extend(&inst.args);
            }
        }
        if !matches!(block.end, End::Jump(..)) {
            wanted.extend(block.end.operands());
        }
    }
    let mut is_needed = vec![false; function.value_count()];
    while let Some(value) = wanted.pop() {
        if std::mem::replace(&mut is_needed[value.index()], true) {
            continue;
        }
        match definitions[value.index()] {
            Definition::Param(block, index) => {
                wanted.extend(cfg.predecessors(block).iter().map(|&from| function[from].end.operands()[index]));
            }
            Definition::Inst(block, index) => wanted.extend(&function[block].insts[index].args),
            Definition::Unknown => {}
        }
    }
    for &id in &cfg.order {
        function[id].insts.retain(|inst| !inst.op.is_removable() || is_needed[inst.results[0].index()]);
        if id != Function::ENTRY {
            let kept: SmallVec<[_; 32]> = function[id].params.iter().map(|param| is_needed[param.index()]).collect();
            retain_params(function, cfg, id, &kept);
        }
    }
}
