//! All that the compiler needs for one function or loop. It owns that, so the engine may change or go meanwhile.

use std::sync::Arc;

use ophan_ir::{BlockId, Function, Value};
use ophan_jit::{Addresses, Compiled, Compiler, Start};

use crate::tiers::contained;

pub(super) struct Job {
    pub function: Arc<Function>,
    pub addresses: Addresses,
    /// For a start in a loop: where, and the values that are live there.
    pub loop_entry: Option<(BlockId, Box<[Value]>)>,
}

impl Job {
    pub fn block(&self) -> Option<BlockId> {
        self.loop_entry.as_ref().map(|(block, _)| *block)
    }

    /// `None` leaves it to the VM.
    pub fn compile(&self, compiler: &mut Compiler) -> Option<Compiled> {
        let start = self.loop_entry.as_ref().map_or(Start::Call, |(block, live)| Start::Loop { block: *block, live });
        contained(|| Ok(compiler.compile(&self.function, start, &self.addresses).ok())).ok()?
    }
}
