//! Tidies control flow, and leaves the blocks in reverse postorder with no unreachable ones.

use smallvec::SmallVec;

use super::Replacements;
use crate::cfg::Cfg;
use crate::{Block, BlockId, End, Function};

pub(crate) fn simplify(function: &mut Function, cfg: Cfg) -> Cfg {
    let mut replacements = Replacements::new(function);
    if remove_trivial_params(function, &cfg, &mut replacements) {
        while remove_trivial_params(function, &cfg, &mut replacements) {}
        replacements.apply(function);
    }
    let cfg = if skip_empty_blocks(function, &cfg) { Cfg::new(function) } else { cfg };
    let is_in_order = cfg.order.iter().copied().eq((0..function.blocks.len()).map(BlockId::new));
    if is_in_order && function.blocks.iter().all(|block| sole_follower(function, &cfg, block).is_none()) {
        return cfg;
    }
    merge_blocks(function, &cfg);
    Cfg::new(function)
}

/// Removes the parameters that only ever get one value, and says whether there were any.
fn remove_trivial_params(function: &mut Function, cfg: &Cfg, replacements: &mut Replacements) -> bool {
    let mut found = false;
    for &block in &cfg.order[1..] {
        let mut kept = SmallVec::<[bool; 32]>::new();
        for (index, &param) in function[block].params.iter().enumerate() {
            let incoming = cfg.predecessors(block).iter().map(|&from| function[from].end.operands()[index]);
            let mut others = incoming.map(|value| replacements.get(value)).filter(|&value| value != param);
            let only = others.next().filter(|&first| others.all(|other| other == first));
            kept.push(only.is_none());
            if let Some(only) = only {
                replacements.set(param, only);
            }
        }
        found |= kept.contains(&false);
        retain_params(function, cfg, block, &kept);
    }
    found
}

/// Keeps the parameters of `block` that `kept` says, and the arguments for them.
pub(super) fn retain_params(function: &mut Function, cfg: &Cfg, block: BlockId, kept: &[bool]) {
    if !kept.contains(&false) {
        return;
    }
    let retain = |values: &mut crate::ir::Values| {
        let mut kept = kept.iter();
        values.retain(|_| kept.next() == Some(&true));
    };
    retain(&mut function[block].params);
    for &from in cfg.predecessors(block) {
        if let End::Jump(_, args) = &mut function[from].end {
            retain(args);
        }
    }
}

/// Says whether there were any.
fn skip_empty_blocks(function: &mut Function, cfg: &Cfg) -> bool {
    let mut found = false;
    let mut destination: Vec<_> = (0..function.blocks.len()).map(BlockId::new).collect();
    for &id in cfg.order[1..].iter().rev() {
        let block = &function[id];
        if let End::Jump(next, args) = &block.end
            && block.insts.is_empty()
            && block.params.is_empty()
            && args.is_empty()
        {
            destination[id.index()] = destination[next.index()];
            found = true;
        }
    }
    for &id in &cfg.order {
        function[id].end.map_successors(|block| destination[block.index()]);
    }
    found
}

/// The block that this one leads to, if nothing else does.
fn sole_follower(function: &Function, cfg: &Cfg, block: &Block) -> Option<BlockId> {
    let End::Jump(next, _) = block.end else { return None };
    (cfg.predecessors(next).len() == 1 && function[next].params.is_empty()).then_some(next)
}

/// Appends a block to the only one that leads to it, and numbers those that are left in order.
fn merge_blocks(function: &mut Function, cfg: &Cfg) {
    let mut new_ids = vec![Some(Function::ENTRY); function.blocks.len()];
    let mut blocks = Vec::with_capacity(cfg.order.len());
    for &id in &cfg.order {
        let Some(new_id) = &mut new_ids[id.index()] else { continue };
        *new_id = BlockId::new(blocks.len());
        let mut block = std::mem::replace(&mut function[id], Block::empty());
        while let Some(next) = sole_follower(function, cfg, &block) {
            new_ids[next.index()] = None;
            block.insts.append(&mut function[next].insts);
            block.end = std::mem::replace(&mut function[next].end, End::Unwind);
        }
        blocks.push(block);
    }
    let new_id = |old: BlockId| new_ids[old.index()].expect("nothing else leads to a block that was appended");
    blocks.iter_mut().for_each(|block| block.end.map_successors(new_id));
    function.blocks = blocks;
}
