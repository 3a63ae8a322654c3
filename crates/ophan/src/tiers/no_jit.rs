//! Stands where the JIT does in a build without it, and leaves everything to the VM.

use ophan_runtime::{Entry, Exception, Runtime};
use ophan_vm::LoopEntry;

#[derive(Default)]
pub(super) struct MachineCode(());

impl MachineCode {
    pub fn compile(&self, _: &ophan_ir::Function, _: &Runtime) -> Result<Option<(*const u8, Entry)>, Exception> {
        Ok(None)
    }

    pub fn compile_loop(&self, _: &ophan_ir::Function, _: &Runtime, _: &LoopEntry) -> Option<Entry> {
        None
    }

    pub fn disassemble(&self, _: &ophan_ir::Function, _: &Runtime) -> Result<String, Exception> {
        Ok("; runs in the VM: this build has no JIT\n".to_owned())
    }

    pub fn free(&self, _: impl Fn(super::discard::Batch) -> bool) {}
}
