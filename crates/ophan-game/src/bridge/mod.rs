//! The Script API as a dynamically typed language sees it, and all that such languages have in common.
//!
//! An adapter implements [`Interpreter`], which [`Bridged`] makes a [`Language`](crate::scheduler::Language). It gives
//! its scripts each function of the [`Api`], converts their values to and from [`Data`], and leaves the rest to its
//! [`Bridge`]. It names no function of the API, so one that is bound in Rust needs no glue.
//!
//! It serves `ophan-lua` and `ophan-js`, and is not covered by the promise of compatibility.

#![allow(missing_debug_implementations, reason = "none of this is for embedders")]

mod api;
mod arguments;
mod budget;
mod calls;
mod data;
mod fault;
mod forms;
mod handlers;
mod interpreter;
mod program;
mod signature;

pub use self::api::{Api, Function};
pub use self::budget::{Budget, Halt};
pub use self::calls::{Bridge, Change};
pub use self::data::Data;
pub use self::fault::Fault;
pub use self::handlers::HandlerId;
pub use self::interpreter::{Bridged, Interpreter, Made};
pub use self::program::Program;
pub use self::signature::{Parameter, Signature, Type, callback_parameter};
