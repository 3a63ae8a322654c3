//! Fuel, interruption and the request to suspend.
//!
//! Running code counts down a small slice of the budget, and comes here for the next. Only then is the interrupt
//! flag looked at.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Exception, Fault, Runtime};

/// One less than a prime, so that slices do not keep running out at the same place in a loop.
const SLICE: u64 = 16_380;

/// Stops an engine's scripts from any thread.
#[derive(Clone, Debug, Default)]
pub struct InterruptHandle(Arc<AtomicBool>);

#[deny(missing_docs)]
impl InterruptHandle {
    /// Scripts raise an exception that they cannot catch, until this is called with `false`.
    pub fn set(&self, is_interrupted: bool) {
        self.0.store(is_interrupted, Ordering::Relaxed);
    }

    /// For a signal's handler.
    #[doc(hidden)]
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }
}

/// A budget, divided into its first slice and the rest.
#[derive(Clone, Copy)]
pub struct Allowance {
    slice: i64,
    reserve: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Suspension {
    #[default]
    Impossible,
    Possible,
    Requested,
}

impl Runtime {
    /// Allows this many more units of fuel: one for each turn of a loop, and one for each call of a script function
    /// that itself loops or calls another. `u64::MAX` is no limit.
    #[inline]
    pub fn set_budget(&self, fuel: u64) {
        self.allow(self.allowance(fuel));
    }

    /// The first half of `set_budget`, for a budget that is set again and again within one turn, or outside any.
    #[inline]
    pub fn allowance(&self, fuel: u64) -> Allowance {
        let slice = fuel.saturating_sub(self.end_of_turn.get()).min(SLICE);
        Allowance { slice: slice as i64, reserve: fuel - slice }
    }

    #[inline]
    pub fn allow(&self, Allowance { slice, reserve }: Allowance) {
        self.fuel.set(slice);
        self.reserve.set(reserve);
    }

    #[inline]
    pub fn budget(&self) -> u64 {
        self.reserve.get().saturating_add_signed(self.fuel.get())
    }

    /// Runs a task's turn, which is over once it has used `fuel`. No slice goes past that point, so the task notices.
    pub fn take_turn<R>(&self, fuel: u64, run: impl FnOnce() -> R) -> R {
        let outer = self.end_of_turn.replace(self.budget().saturating_sub(fuel));
        self.set_budget(self.budget());
        let result = run();
        self.end_of_turn.set(outer);
        self.set_budget(self.budget());
        result
    }

    pub fn is_turn_over(&self) -> bool {
        self.budget() < self.end_of_turn.get()
    }

    pub fn interrupt_handle(&self) -> InterruptHandle {
        self.interrupt.clone()
    }

    /// Charges for the work of a library function.
    #[inline]
    pub fn spend(&self, fuel: usize) -> Result<(), Exception> {
        self.fuel.set(self.fuel.get().saturating_sub_unsigned(fuel as u64));
        if self.fuel.get() < 0 { self.refuel() } else { Ok(()) }
    }

    /// Called when `fuel` has gone below zero. It is zero or more afterwards, whatever the result.
    #[cold]
    pub fn refuel(&self) -> Result<(), Exception> {
        let left = self.reserve.get().checked_add_signed(self.fuel.get());
        self.set_budget(left.unwrap_or(0));
        if self.interrupt.0.load(Ordering::Relaxed) {
            // With an empty slice, the next charge comes here again.
            self.reserve.set(self.budget());
            self.fuel.set(0);
            return Err(Fault::Interrupted.into());
        }
        left.map(drop).ok_or_else(|| Fault::BudgetExhausted.into())
    }

    /// For a binding that is declared to suspend: its caller does so once it returns.
    pub fn request_suspension(&self) -> Result<(), Exception> {
        if self.suspension.get() == Suspension::Impossible {
            return Err(Exception::new("Cannot suspend here: only a coroutine can, and not inside a host's callback"));
        }
        self.suspension.set(Suspension::Requested);
        Ok(())
    }

    /// For the VM: makes a call from a frame that can be suspended, and says whether it should be.
    pub fn offer_suspension<R>(&self, call: impl FnOnce() -> R) -> (R, bool) {
        let outer = self.suspension.replace(Suspension::Possible);
        let result = call();
        (result, self.suspension.replace(outer) == Suspension::Requested)
    }
}
