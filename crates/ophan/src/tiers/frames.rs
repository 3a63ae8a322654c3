//! The bytecode in which tasks wait. Nothing is inlined into it, so a task can outlive a change to what it calls.

use std::cell::Ref;
use std::rc::Rc;
use std::sync::Arc;

use ophan_check::tree::{Callee, ExprKind};
use ophan_runtime::Function;
use ophan_vm::{Code, Halt, Transfer};

use super::{Bodies, Tiers};

impl Tiers {
    pub fn bodies(&self) -> Ref<'_, Bodies> {
        self.bodies.borrow()
    }

    /// Whether it calls a binding that suspends, and so is likely to run in a task even if its first call does not.
    pub(super) fn waits(&self, function: &Function) -> bool {
        let registry = function.runtime().registry();
        let suspends = |kind: &ExprKind| matches!(kind, ExprKind::Call(call) if matches!(call.callee, Callee::Direct(id) if registry[id].traits.suspends));
        self.bodies().body(function.id()).is_some_and(|body| body.exprs.iter().any(|expr| suspends(&expr.kind)))
    }

    /// How a frame that waits at `halt` goes on in `successor`.
    pub fn transfer(&self, halt: Halt, successor: &Function) -> Option<Transfer> {
        let (old_ir, old_code) = self.frame_code(successor.runtime().function(halt.function))?;
        let (ir, code) = self.frame_code(successor)?;
        Transfer::new(halt, (&old_ir, &old_code), (&ir, code))
    }

    fn frame_code(&self, function: &Function) -> Option<(Arc<ophan_ir::Function>, Rc<Code>)> {
        let code = self.bytecode(function, true).ok()?;
        Some((self.with_forms(function, |forms| forms.frame_ir.clone())?, code))
    }
}
