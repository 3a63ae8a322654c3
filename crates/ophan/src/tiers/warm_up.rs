//! Makes bytecode ahead of first calls, when the host has time to spare.

use std::time::{Duration, Instant};

use ophan_runtime::{Function, Runtime};
use ophan_types::FuncId;

use super::{Backend, Tiers};

impl Tiers {
    /// Goes on through the functions in the order of their ids, and says whether it has reached the end.
    pub fn warm_up(&self, runtime: &Runtime, time: Duration) -> bool {
        let (end, start) = (runtime.registry().mark().functions, Instant::now());
        while self.backend != Backend::Jit && self.warmed.get() < end {
            let id = FuncId::new(self.warmed.get());
            if self.bodies.borrow().contains(id) {
                if start.elapsed() >= time {
                    return false;
                }
                runtime.pause(|| self.warm(runtime.function(id)));
            }
            self.warmed.set(id.index() + 1);
        }
        true
    }

    /// Whether the host calls [`warm_up`](Self::warm_up), which one with frames does in each.
    pub fn has_warmed_up(&self) -> bool {
        self.warmed.get() > 0
    }

    fn warm(&self, function: &Function) {
        let can_suspend = self.can_suspend(function);
        // Bytecode for tasks is slower, and without a JIT it is for good. The first call shows whether it is needed.
        let must_wait = can_suspend && self.backend == Backend::Vm && !self.waits(function);
        if function.bytecode.get().is_null() && !must_wait {
            // If this fails, so will the first call, which can say why.
            drop(self.start_in_vm(function, can_suspend));
        }
    }
}
