//! In `Auto`: finds what is hot, orders machine code for it, and puts that to use when it arrives.
//!
//! A function is hot after so many calls. Where a slice of fuel runs out is a sample of where time goes, which finds
//! the loops that are hot before that. The VM goes on meanwhile, and whatever is waiting asks again now and then.
//! A program that has no frames to keep compiles on the engine's thread instead: the VM would only burn time.

use std::sync::Arc;

use ophan_ir::{BlockId, Op};
use ophan_runtime::{Entry, Function, Runtime};
use ophan_vm::LoopEntry;
use rustc_hash::FxHashMap;

use super::{Forms, Native, Tiers};

/// By when the VM has cost about as much as compiling will.
const HOT_CALLS: u32 = 2000;
const HOT_CALLS_WITH_LOOP: u32 = 200;
/// The same for the samples in one call, after which it is worth a way in at its loop.
const LONG_CALL_SAMPLES: u32 = 4;
/// How often a function that is hot asks for its code. While the compiler is behind, the hottest ask most.
const CALLS_BETWEEN_ASKING: u32 = 16;

/// What the samples say of one function.
#[derive(Default)]
pub(super) struct Heat {
    /// Its countdown at the last sample. If that is still the same, so is the call.
    countdown: Option<u32>,
    /// How many that call has had, apart from those in which code was on its way.
    samples: u32,
    /// For each loop that has been compiled, the code, unless that was impossible.
    entries: FxHashMap<BlockId, Option<Entry>>,
}

impl Tiers {
    /// For a function that has bytecode.
    pub(super) fn calls_until_hot(&self, function: &Function) -> u32 {
        let loops = |ir: &Arc<ophan_ir::Function>| ir.insts().any(|inst| inst.op == Op::Charge);
        let loops = self.with_forms(function, |forms| forms.frame_ir.as_ref().or(forms.ir.as_ref()).is_some_and(loops));
        if loops { HOT_CALLS_WITH_LOOP } else { HOT_CALLS }
    }

    /// For a function that is hot: after how many calls it should ask again, or `None` once it has machine code.
    pub(super) fn promote(&self, function: &Function) -> Option<u32> {
        self.order(function, None);
        self.take_delivery(function.runtime());
        match self.with_forms(function, |forms| forms.is_native) {
            Some(true) => None,
            Some(false) => Some(u32::MAX),
            None => Some(CALLS_BETWEEN_ASKING),
        }
    }

    /// A slice of fuel has run out in this loop. Gives the code that goes on from there, once there is some.
    pub(super) fn sample_loop(&self, function: &Function, at: &LoopEntry) -> Option<Entry> {
        let (countdown, is_ordered) = (function.countdown.get(), self.machine_code.is_ordered(function.id()));
        let (is_another_call, is_long_call) = self.with_forms(function, |Forms { heat, .. }| {
            let is_another_call = heat.countdown.replace(countdown).is_some_and(|last| last != countdown);
            heat.samples = if is_another_call || is_ordered { 1 } else { heat.samples.saturating_add(1) };
            (is_another_call, heat.samples >= LONG_CALL_SAMPLES && !heat.entries.contains_key(&at.block))
        });
        if is_another_call || is_long_call {
            self.order(function, is_long_call.then_some(at));
        }
        self.take_delivery(function.runtime());
        self.with_forms(function, |forms| forms.heat.entries.get(&at.block).copied().flatten())
    }

    /// Orders code for the function, or for its loop, unless this is a bad time. Then it will be asked for again.
    fn order(&self, function: &Function, at: Option<&LoopEntry>) {
        let is_settled = at.is_none() && self.with_forms(function, |forms| forms.is_native.is_some());
        if is_settled || !self.machine_code.accepts(function.id(), at.is_some()) {
            return;
        }
        self.pace.try_to(function.runtime(), || {
            // A loop entry names the values of the IR that the bytecode was made from.
            let frame_ir = at.and_then(|_| self.with_forms(function, |forms| forms.frame_ir.clone()));
            let ir = frame_ir.or_else(|| self.ir(function).ok());
            if !ir.is_some_and(|ir| self.machine_code.order(ir, at, self.pace.may_wait(), function.runtime())) {
                self.settle(function, at.map(|at| at.block), None);
            }
        });
    }

    fn take_delivery(&self, runtime: &Runtime) {
        if self.machine_code.has_finished_any() {
            self.pace.try_to(runtime, || {
                self.machine_code.deliver(runtime, |id, block, code| self.settle(runtime.function(id), block, code));
            });
        }
    }

    fn settle(&self, function: &Function, block: Option<BlockId>, code: Option<Native>) {
        let Some(block) = block else { return self.adopt(function, code) };
        self.with_forms(function, |forms| forms.heat.entries.insert(block, code.map(|code| code.entry)));
    }
}
