//! What a debugger is built from. The crate `ophan-dap` is one, for editors.
//!
//! An engine that has a [`Debugger`] runs on the VM without the optimiser, and calls the debugger before each line.
//! Scripts wait until that call returns, and meanwhile their [`Frame`]s and [`Variable`]s can be read and changed.
//! Breakpoints and stepping are only decisions about when to return.
//!
//! ```
//! use ophan::debug::{Debugger, Frame};
//!
//! struct Cheat;
//!
//! impl Debugger for Cheat {
//!     fn reached(&self, frame: &Frame) {
//!         if frame.position().line == 2 {
//!             frame.evaluate("lives *= 3").unwrap();
//!         }
//!     }
//! }
//!
//! let engine = ophan::Engine::builder().debugger(Cheat).build()?;
//! let module = engine.load("int start() { int lives = 3;\n return lives; }")?;
//! assert_eq!(module.function::<(), i32>("start")?.call(())?, 9);
//! # Ok::<(), ophan::Error>(())
//! ```

mod frame;
mod tracker;
mod variable;

pub use self::frame::Frame;
pub(crate) use self::tracker::Tracker;
pub use self::variable::Variable;
use crate::Exception;

/// Given to [`EngineBuilder::debugger`](crate::EngineBuilder::debugger).
///
/// It hears nothing of the script code that it runs itself, by evaluating.
pub trait Debugger {
    /// A line is about to run: it has been entered from another line, or a loop on it has come round.
    fn reached(&self, frame: &Frame);

    /// An exception has been raised, and nothing is unwound yet. It `is_caught` if a `try` of this thread waits for it.
    fn raised(&self, _frame: &Frame, _exception: &Exception, _is_caught: bool) {}

    /// A module with this file has been compiled, perhaps again. These are the lines that can be reached, in order.
    fn compiled(&self, _file: &str, _lines: &[u32]) {}
}
