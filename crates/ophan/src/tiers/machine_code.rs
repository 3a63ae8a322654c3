//! The JIT, started when it is first needed. Whatever it cannot do is left to the VM.

use std::cell::{OnceCell, RefCell};

use ophan_ir::Function;
use ophan_jit::{Error, Jit, Region};
use ophan_runtime::{Entry, Exception, Runtime};
use ophan_vm::LoopEntry;
use rustc_hash::FxHashMap;

use super::discard::Batch;

#[derive(Default)]
pub(super) struct MachineCode {
    jit: OnceCell<Result<Jit, Error>>,
    regions: RefCell<FxHashMap<Batch, Region>>,
}

impl MachineCode {
    fn with_jit<R>(
        &self,
        function: &Function,
        runtime: &Runtime,
        work: impl FnOnce(&Jit, &mut Region) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let jit = self.jit.get_or_init(|| Jit::new(runtime)).as_ref().map_err(Error::clone)?;
        let batch = Batch::of(&runtime.registry(), function.id);
        super::contained(|| Ok(work(jit, self.regions.borrow_mut().entry(batch).or_default())))
            .map_err(Error::Raised)?
    }

    /// The function's `native` and its `entry`.
    pub fn compile(&self, function: &Function, runtime: &Runtime) -> Result<Option<(*const u8, Entry)>, Exception> {
        match self.with_jit(function, runtime, |jit, region| jit.compile(function, runtime, region)) {
            Ok(compiled) => Ok(Some((compiled.native, compiled.entry))),
            Err(Error::Unsupported(_)) => Ok(None),
            Err(Error::Raised(exception)) => Err(exception),
        }
    }

    pub fn compile_loop(&self, function: &Function, runtime: &Runtime, at: &LoopEntry) -> Option<Entry> {
        self.with_jit(function, runtime, |jit, region| {
            jit.compile_from(function, runtime, at.block, &at.values, region)
        })
        .ok()
    }

    pub fn disassemble(&self, function: &Function, runtime: &Runtime) -> Result<String, Exception> {
        match self.with_jit(function, runtime, |jit, _| jit.disassemble(function, runtime)) {
            Ok(text) => Ok(text),
            Err(Error::Unsupported(reason)) => Ok(format!("; runs in the VM: {reason}\n")),
            Err(Error::Raised(exception)) => Err(exception),
        }
    }

    /// No function may still point to the code that goes.
    pub fn free(&self, goes: impl Fn(Batch) -> bool) {
        self.regions.borrow_mut().retain(|&batch, _| !goes(batch));
    }
}
