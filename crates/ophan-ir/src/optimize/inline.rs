//! Replaces calls of small functions by their code. The depth that they count for, and their lines in a trace, stay.

use std::collections::VecDeque;

use ophan_check::tree::Body;
use ophan_types::{FuncId, Registry};
use rustc_hash::FxHashMap;

use crate::cfg::Cfg;
use crate::ir::Values;
use crate::{BlockId, End, Function, Op, Site, SiteId, Target, Value, lower};

/// A body with more nodes than this is not even lowered to see how large it is.
const LARGEST_TREE: usize = 160;
/// A callee of up to this many instructions is about as large as its call.
const TINY: usize = 12;
const LARGEST_CALLEE: usize = 70;
/// How many instructions a function may gain from callees that are not tiny.
const GROWTH: usize = 350;
const DEEPEST: u32 = 4;
/// How many times a function may be inlined into itself.
const UNROLLING: u32 = 2;

/// Says whether it inlined anything.
pub(super) fn inline_calls<'a>(
    function: &mut Function,
    registry: &Registry,
    body_of: &dyn Fn(FuncId) -> Option<&'a Body>,
) -> bool {
    let mut callees: FxHashMap<FuncId, Option<Function>> = FxHashMap::default();
    let mut budget = GROWTH;
    let mut pending = warm_blocks(function, 0);
    while let Some(block) = pending.pop_front() {
        let Some(Op::Call(call)) = function[block].insts.last().map(|inst| &inst.op) else { continue };
        let Target::Script(id) = call.target else { continue };
        if call.depth > if id == function.id { UNROLLING } else { DEEPEST } {
            continue;
        }
        let callee = callees.entry(id).or_insert_with(|| {
            let body = body_of(id).filter(|body| body.exprs.len() + body.stmts.len() <= LARGEST_TREE)?;
            let mut callee = lower(registry, id, body, function.probes);
            super::tidy(&mut callee);
            Some(callee)
        });
        let Some(callee) = callee else { continue };
        let size = callee.size();
        let is_free = size <= TINY && !callee.insts().any(|inst| matches!(inst.op, Op::Enter { .. }));
        if is_free || size <= LARGEST_CALLEE.min(budget) {
            budget -= if is_free { 0 } else { size };
            pending.extend(warm_blocks(callee, function.blocks.len() as u32));
            splice(function, block, callee);
        }
    }
    function.inlined.sort_unstable();
    function.inlined.dedup();
    !function.inlined.is_empty()
}

fn warm_blocks(function: &Function, first_id: u32) -> VecDeque<BlockId> {
    let cfg = Cfg::new(function);
    let cold = cfg.cold_blocks(function);
    cfg.order.iter().filter(|block| !cold[block.index()]).map(|block| BlockId(first_id + block.0)).collect()
}

/// Appends the callee's blocks, and sends the call that ends `at` through them.
fn splice(function: &mut Function, at: BlockId, callee: &Function) {
    let inst = function[at].insts.pop().expect("the block ends in a call");
    let (Op::Call(call), &End::Try { ok, failed }) = (&inst.op, &function[at].end) else {
        unreachable!("the block ends in a call");
    };
    let (first_value, first_block) = (function.value_count() as u32, function.blocks.len() as u32);
    let first_site = function.sites.len() as u32;
    let value = |old: Value| Value(first_value + old.0);
    let site = |old: SiteId| SiteId(first_site + old.0);
    let continuation = BlockId(first_block + callee.blocks.len() as u32);

    function.types.extend(&callee.types);
    function.inlined.push(callee.id);
    function.never_null.extend(callee.never_null.iter().copied().map(value));
    function.sites.extend(callee.sites.iter().map(|old| Site { caller: old.caller.map(site).or(inst.site), ..*old }));
    for mut block in callee.blocks.iter().cloned() {
        block.map_operands(value);
        block.params.iter_mut().for_each(|param| *param = value(*param));
        block.end.map_successors(|old| BlockId(first_block + old.0));
        for inner in &mut block.insts {
            inner.results.iter_mut().for_each(|result| *result = value(*result));
            inner.site = inner.site.map(site);
            match &mut inner.op {
                Op::Enter { depth } => *depth += call.depth,
                Op::Call(inner) => inner.depth += call.depth,
                _ => {}
            }
        }
        block.end = match block.end {
            End::Return(values) => End::Jump(continuation, values),
            End::Unwind => End::Jump(failed, Values::new()),
            end => end,
        };
        function.blocks.push(block);
    }
    function.add_block();
    function[continuation].params = inst.results;
    function[continuation].end = End::Jump(ok, Values::new());
    function[at].end = End::Jump(BlockId(first_block), inst.args);
}
