//! Stands where the JIT does in a build without it, and leaves everything to the VM.

use std::sync::Arc;

use ophan_ir::{BlockId, Function};
use ophan_runtime::{Exception, Runtime};
use ophan_types::FuncId;
use ophan_vm::LoopEntry;

use super::Native;

pub(super) struct MachineCode(());

impl MachineCode {
    pub fn new(_: bool) -> Self {
        Self(())
    }

    pub fn close(&self) {}

    pub fn compile(&self, _: &Arc<Function>, _: &Runtime) -> Result<Option<Native>, Exception> {
        Ok(None)
    }

    pub fn disassemble(&self, _: &Function, _: &Runtime) -> Result<String, Exception> {
        Ok("; runs in the VM: this build has no JIT\n".to_owned())
    }

    pub fn is_ordered(&self, _: FuncId) -> bool {
        false
    }

    pub fn accepts(&self, _: FuncId, _: bool) -> bool {
        true
    }

    pub fn order(&self, _: Arc<Function>, _: Option<&LoopEntry>, _: bool, _: &Runtime) -> bool {
        false
    }

    pub fn cancel(&self, _: FuncId) {}

    pub fn has_finished_any(&self) -> bool {
        false
    }

    pub fn deliver(&self, _: &Runtime, _: impl FnMut(FuncId, Option<BlockId>, Option<Native>)) {}

    pub fn dispose(&self, _: impl Send + 'static) {}

    pub fn free(&self, _: impl Fn(super::discard::Batch) -> bool) {}
}
