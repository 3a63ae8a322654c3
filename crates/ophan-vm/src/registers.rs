//! Gives each value a register.
//!
//! In SSA, a value can take any register that is free where it is defined. Values that jumps pass to each other
//! form a *web*, which has a register set aside for it, so that most jumps move nothing.

use std::collections::BTreeSet;

use ophan_ir::cfg::Cfg;
use ophan_ir::{BlockId, End, Function, Value};

use crate::select::Selection;

/// Further webs get no register of their own, which keeps the frame of a huge function small.
const MOST_WEBS: u32 = 2048;
/// Once values have been found live in this many blocks in all, further ones that live long keep their register for
/// the whole function, up to a point. That keeps the time linear.
const MOST_LIVENESS: usize = 1 << 18;
const LONG_LIFE: usize = 32;
const MOST_PERMANENT: usize = 1 << 15;
const NONE: u32 = u32::MAX;

pub(crate) struct Registers {
    of_value: Vec<u32>,
    pub count: usize,
    pub live_in: Vec<Vec<Value>>,
    /// Whether `live_in` leaves no value out.
    pub is_liveness_complete: bool,
}

impl Registers {
    pub fn of(&self, value: Value) -> u16 {
        self.of_value[value.index()] as u16
    }

    pub fn allocate(selection: &Selection<'_>, cfg: &Cfg) -> Self {
        let function = selection.function;
        let (mut preferred, mut reserved) = reserve_for_webs(selection, cfg);
        let (live_in, permanent) = liveness(selection, cfg);
        for value in &permanent {
            (preferred[value.index()], reserved) = (reserved, reserved + 1);
        }
        let mut allocator =
            Allocator { preferred, reserved, of_value: vec![NONE; selection.value_count], ..Allocator::default() };
        allocator.count = reserved;
        // The step after which each value is no longer needed, valid for the block that it is stamped with.
        let mut last_use = vec![(NONE, 0); selection.value_count];
        for &id in &cfg.order {
            let steps = &selection.blocks[id.index()].steps;
            for (index, step) in steps.iter().enumerate() {
                step.uses().for_each(|value| last_use[value.index()] = (id.0, index));
            }
            let live_out =
                function[id].end.successors().into_iter().flat_map(|next| live_in[next.index()].iter().copied());
            live_out.chain(selection.end_uses(id)).for_each(|value| last_use[value.index()] = (id.0, steps.len()));
            let is_dead_after = |value: Value, step: Option<usize>| match last_use[value.index()] {
                (block, index) if block == id.0 => Some(index) <= step,
                _ => true,
            };

            allocator.start_block(&live_in[id.index()]);
            let params = &function[id].params;
            params.iter().for_each(|&param| allocator.define(param));
            params.iter().filter(|&&param| is_dead_after(param, None)).for_each(|&param| allocator.free(param));
            for (index, step) in steps.iter().enumerate() {
                step.uses().filter(|&value| is_dead_after(value, Some(index))).for_each(|value| allocator.free(value));
                step.results().for_each(|value| allocator.define(value));
                step.results()
                    .filter(|&value| is_dead_after(value, Some(index)))
                    .for_each(|value| allocator.free(value));
            }
        }
        Self {
            of_value: allocator.of_value,
            count: allocator.count as usize,
            live_in,
            is_liveness_complete: permanent.is_empty(),
        }
    }
}

#[derive(Default)]
struct Allocator {
    of_value: Vec<u32>,
    preferred: Vec<u32>,
    /// The registers below this are set aside.
    reserved: u32,
    count: u32,
    taken: rustc_hash::FxHashSet<u32>,
    /// Every register from `reserved` up to `unexplored` is taken, or in `freed`.
    freed: BTreeSet<u32>,
    unexplored: u32,
}

impl Allocator {
    fn start_block(&mut self, live: &[Value]) {
        self.taken.clear();
        self.taken.extend(live.iter().map(|value| self.of_value[value.index()]));
        self.freed.clear();
        self.unexplored = self.reserved;
    }

    fn define(&mut self, value: Value) {
        let preferred = Some(self.preferred[value.index()]).filter(|r| *r != NONE && !self.taken.contains(r));
        let register = preferred.or_else(|| self.freed.pop_first()).unwrap_or_else(|| {
            while self.taken.contains(&self.unexplored) {
                self.unexplored += 1;
            }
            self.unexplored += 1;
            self.unexplored - 1
        });
        self.taken.insert(register);
        self.count = self.count.max(register + 1);
        self.of_value[value.index()] = register;
    }

    fn free(&mut self, value: Value) {
        let register = self.of_value[value.index()];
        if self.taken.remove(&register) && (self.reserved..self.unexplored).contains(&register) {
            self.freed.insert(register);
        }
    }
}

/// The register that each value would like, and how many are set aside. The parameters have the first ones.
fn reserve_for_webs(selection: &Selection<'_>, cfg: &Cfg) -> (Vec<u32>, u32) {
    let function = selection.function;
    let mut preferred = vec![NONE; selection.value_count];
    let mut reserved = function.params().len() as u32;
    // Later blocks first, so that a value which is merged on its way round a loop joins the loop's web.
    let is_header = |id: BlockId| cfg.predecessors(id).iter().any(|&from| cfg.position(from) >= cfg.position(id));
    let (headers, merges): (Vec<_>, Vec<_>) = cfg.order[1..].iter().partition(|&&id| is_header(id));
    for id in headers.into_iter().chain(merges.into_iter().rev()) {
        for (index, param) in function[id].params.iter().enumerate() {
            if preferred[param.index()] == NONE && reserved < MOST_WEBS {
                preferred[param.index()] = reserved;
                reserved += 1;
            }
            for &from in cfg.predecessors(id) {
                if let End::Jump(_, args) = &function[from].end
                    && preferred[args[index].index()] == NONE
                {
                    preferred[args[index].index()] = preferred[param.index()];
                }
            }
        }
    }
    function.params().iter().zip(0..).for_each(|(param, register)| preferred[param.index()] = register);
    (preferred, reserved)
}

/// For each block, the values from before it that it or a later block needs; and the values that are left out of that.
fn liveness(selection: &Selection<'_>, cfg: &Cfg) -> (Vec<Vec<Value>>, Vec<Value>) {
    let mut homes = vec![Function::ENTRY; selection.value_count];
    let mut uses = Vec::new();
    for &id in &cfg.order {
        let steps = &selection.blocks[id.index()].steps;
        let defined = steps.iter().flat_map(|step| step.results()).chain(selection.function[id].params.iter().copied());
        defined.for_each(|value| homes[value.index()] = id);
        let used = steps.iter().flat_map(|step| step.uses()).chain(selection.end_uses(id));
        uses.extend(used.filter(|value| homes[value.index()] != id).map(|value| (value, id)));
    }
    // One value at a time, so a block's last entry says whether it has been visited.
    uses.sort_unstable();
    let mut live_in = vec![Vec::new(); selection.blocks.len()];
    let (mut pending, mut reached, mut permanent, mut total) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for uses in uses.chunk_by(|a, b| a.0 == b.0) {
        let value = uses[0].0;
        // The calling convention says where a parameter is.
        let is_param = selection.function.params().contains(&value);
        let may_stay = total > MOST_LIVENESS && permanent.len() < MOST_PERMANENT && !is_param;
        pending.extend(uses.iter().map(|each| each.1));
        while let Some(block) = pending.pop() {
            if block != homes[value.index()] && live_in[block.index()].last() != Some(&value) {
                live_in[block.index()].push(value);
                reached.push(block);
                pending.extend(cfg.predecessors(block));
            }
            if may_stay && reached.len() > LONG_LIFE {
                reached.drain(..).for_each(|block| _ = live_in[block.index()].pop());
                pending.clear();
                permanent.push(value);
            }
        }
        total += reached.drain(..).len();
    }
    (live_in, permanent)
}
