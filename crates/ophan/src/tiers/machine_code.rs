//! The JIT, started when it is first needed. Whatever it cannot do is left to the VM.

use std::cell::OnceCell;

use ophan_jit::{Error, Jit};
use ophan_runtime::{Entry, Exception, Runtime};
use ophan_vm::LoopEntry;

#[derive(Default)]
pub(super) struct MachineCode(OnceCell<Result<Jit, Error>>);

impl MachineCode {
    fn jit(&self, runtime: &Runtime) -> Result<&Jit, Error> {
        self.0.get_or_init(|| Jit::new(runtime)).as_ref().map_err(Error::clone)
    }

    /// The function's `native` and its `entry`.
    pub fn compile(
        &self,
        function: &ophan_ir::Function,
        runtime: &Runtime,
    ) -> Result<Option<(*const u8, Entry)>, Exception> {
        match self.jit(runtime).and_then(|jit| jit.compile(function, runtime)) {
            Ok(compiled) => Ok(Some((compiled.native, compiled.entry))),
            Err(Error::Unsupported(_)) => Ok(None),
            Err(Error::Raised(exception)) => Err(exception),
        }
    }

    pub fn compile_loop(&self, function: &ophan_ir::Function, runtime: &Runtime, at: &LoopEntry) -> Option<Entry> {
        self.jit(runtime).and_then(|jit| jit.compile_from(function, runtime, at.block, &at.values)).ok()
    }

    pub fn disassemble(&self, function: &ophan_ir::Function, runtime: &Runtime) -> Result<String, Exception> {
        match self.jit(runtime).and_then(|jit| jit.disassemble(function, runtime)) {
            Ok(text) => Ok(text),
            Err(Error::Unsupported(reason)) => Ok(format!("; runs in the VM: {reason}\n")),
            Err(Error::Raised(exception)) => Err(exception),
        }
    }
}
