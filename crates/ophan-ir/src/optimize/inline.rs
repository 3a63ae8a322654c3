//! Replaces calls of small functions by their code. The depth that they count for, and their lines in a trace, stay.

use std::collections::VecDeque;

use ophan_check::tree::{Body, StmtKind};
use ophan_types::{FuncId, Registry};
use rustc_hash::FxHashMap;

use super::loops::Loops;
use crate::cfg::Cfg;
use crate::ir::Values;
use crate::{Block, BlockId, End, Function, Op, Site, SiteId, Target, Value, lower};

/// A body with more nodes than this is not even lowered to see how large it is.
const LARGEST_TREE: usize = 160;
/// A callee of up to this many instructions is about as large as its call.
const TINY: usize = 12;
const LARGEST_CALLEE: usize = 70;
/// In a loop, a callee that has no loop of its own may be this many times as large.
const LOOP_BONUS: usize = 2;
/// How many instructions a function may gain from callees that are not tiny.
const GROWTH: usize = 350;
const DEEPEST: u32 = 4;
/// How many times a function may be inlined into itself.
const UNROLLING: u32 = 2;

/// How many lowered callees are kept for the next callers.
const MOST_CALLEES: usize = 64;

/// The functions that were lately considered for inlining. Neighbouring callers tend to have the same ones.
#[derive(Default)]
pub struct Callees(FxHashMap<FuncId, (Function, Cfg)>);

/// Says whether it inlined anything.
pub(super) fn inline_calls<'a>(
    function: &mut Function,
    cfg: &Cfg,
    registry: &Registry,
    body_of: &dyn Fn(FuncId) -> Option<&'a Body>,
    Callees(callees): &mut Callees,
) -> bool {
    if callees.len() > MOST_CALLEES {
        callees.clear();
    }
    let mut budget = GROWTH;
    let mut pending = Pending::default();
    pending.add(function, cfg, 0, false);
    while let Some((block, is_in_loop)) = pending.pop() {
        let Some((id, depth)) = callee_of(&function[block]) else { continue };
        let Some(body) = body_of(id) else { continue };
        let has_loop = || body.stmts.iter().any(|stmt| matches!(stmt.kind, StmtKind::Loop { .. }));
        let nodes = body.exprs.len() + body.stmts.len();
        if depth > if id == function.id { UNROLLING } else { DEEPEST } || nodes > LARGEST_TREE * LOOP_BONUS {
            continue;
        }
        let bonus = if is_in_loop && id != function.id && !has_loop() { LOOP_BONUS } else { 1 };
        if nodes > LARGEST_TREE * bonus {
            continue;
        }
        let (callee, cfg) = callees.entry(id).or_insert_with(|| {
            let mut callee = lower(registry, id, body, function.probes);
            let cfg = Cfg::new(&callee);
            let cfg = super::tidy(&mut callee, cfg);
            (callee, cfg)
        });
        let size = callee.size();
        let is_free = size <= TINY && !callee.insts().any(|inst| matches!(inst.op, Op::Enter { .. }));
        if is_free || size <= (LARGEST_CALLEE * bonus).min(budget) {
            budget -= if is_free { 0 } else { size };
            pending.add(callee, cfg, function.blocks.len() as u32, is_in_loop);
            splice(function, block, callee);
        }
    }
    function.inlined.sort_unstable();
    function.inlined.dedup();
    !function.inlined.is_empty()
}

/// The script function whose call ends the block, and the depth of that call.
fn callee_of(block: &Block) -> Option<(FuncId, u32)> {
    let Op::Call(call) = &block.insts.last()?.op else { return None };
    if let Target::Script(id) = call.target { Some((id, call.depth)) } else { None }
}

/// The blocks whose calls are still to be looked at. Those in loops come first, while there is room.
#[derive(Default)]
struct Pending {
    in_loops: VecDeque<BlockId>,
    others: VecDeque<BlockId>,
}

impl Pending {
    fn add(&mut self, function: &Function, cfg: &Cfg, first_id: u32, is_in_loop: bool) {
        if !function.blocks.iter().any(|block| callee_of(block).is_some()) {
            return;
        }
        let (cold, loops) = (cfg.cold_blocks(function), Loops::new(cfg, function.blocks.len()));
        for &id in cfg.order.iter().filter(|&&id| !cold[id.index()] && callee_of(&function[id]).is_some()) {
            let repeats = is_in_loop || loops.as_ref().is_some_and(|loops| loops.around(id).next().is_some());
            if repeats { &mut self.in_loops } else { &mut self.others }.push_back(BlockId(first_id + id.0));
        }
    }

    /// With whether it is in a loop.
    fn pop(&mut self) -> Option<(BlockId, bool)> {
        self.in_loops.pop_front().map(|id| (id, true)).or_else(|| Some((self.others.pop_front()?, false)))
    }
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
