//! Internal to Ophan: machine code through Cranelift.
//!
//! Machine code calls machine code with the arguments in registers, after the depth that is left, and gets back a
//! status before the results. Fuel lives in Cranelift's pinned register, and goes back to the runtime around each
//! call that may run a script by another way. Everything else reaches machine code through an adapter from slots.
//!
//! A function takes three steps: its [`Addresses`] are looked up, a [`Compiler`] makes bytes of it, and an [`Installer`]
//! makes those executable. The second is nearly all of the work, and can be done on any thread.

#![allow(unsafe_code)]

mod addresses;
mod arithmetic;
mod by_constant;
mod calls;
mod compiler;
mod containers;
mod emit;
mod glue;
mod install;
mod memory;
mod objects;
mod shortcuts;
mod translate;

pub use addresses::Addresses;
pub use compiler::{Compiled, Compiler};
pub use install::{Installed, Installer, Region};
pub use translate::Start;

/// Why a function has no machine code. The VM can run it instead.
#[derive(Clone, Debug)]
pub struct Unsupported(pub String);

fn unsupported(reason: impl ToString) -> Unsupported {
    Unsupported(reason.to_string())
}
