//! The cheapest way to call a method on many objects in turn.

use std::rc::Rc;

use ophan_runtime::Runtime;

use crate::Engine;
use crate::engine::Core;

/// An engine with its parts at hand, for [`Method::call_by`](crate::Method::call_by).
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub(crate) core: &'a Rc<Core>,
    pub(crate) runtime: &'a Runtime,
}

impl<'a> Caller<'a> {
    /// Calls into this engine.
    #[inline(always)]
    pub fn new(engine: &'a Engine) -> Self {
        Self { core: &engine.core, runtime: &engine.core.runtime }
    }

    /// As [`Engine::set_budget`].
    #[inline(always)]
    pub fn set_budget(self, fuel: u64) {
        self.runtime.set_budget(fuel);
    }
}

impl std::fmt::Debug for Caller<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Caller").finish_non_exhaustive()
    }
}
