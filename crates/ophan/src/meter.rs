//! The engine's fuel, for work that a host does outside any script.

use std::rc::Weak;

use crate::Exception;
use crate::engine::Core;

/// Draws on the budget of an engine, so that one budget can cover scripts and another interpreter alike.
///
/// [`Engine::meter`](crate::Engine::meter) gives one. Once the engine is gone, nothing is left.
#[derive(Clone, Debug)]
pub struct Meter(pub(crate) Weak<Core>);

impl Meter {
    /// Charges for work: about one unit for what a turn of a script's loop would do. It fails, with an exception that
    /// is not [catchable](Exception::is_catchable), if less is left or the engine is interrupted.
    #[inline]
    pub fn spend(&self, fuel: usize) -> Result<(), Exception> {
        Core::upgrade(&self.0)?.runtime.spend(fuel)
    }

    /// Counts memory that the host holds for scripts against the heap's cap, or that of the sandbox that is running.
    pub fn charge(&self, bytes: usize) -> Result<crate::erased::Charge, Exception> {
        let mut charge = crate::erased::Charge::new(&Core::upgrade(&self.0)?.runtime);
        charge.set(bytes).map(|()| charge)
    }

    /// The bytes of native stack that this thread has left for scripts.
    #[doc(hidden)]
    pub fn stack_left(&self) -> usize {
        Core::upgrade(&self.0).map_or(0, |core| core.runtime.stack_left())
    }

    /// The fuel that is left.
    pub fn fuel_left(&self) -> u64 {
        Core::upgrade(&self.0).map_or(0, |core| core.runtime.budget())
    }
}
