//! Properties that hold for any input, which the tests try on a few inputs and the targets in `fuzz/` on many.
//!
//! Each `check` takes a fuzzer's bytes, and panics with what it has found.

#![forbid(unsafe_code)]

mod choices;
mod damage;
pub mod front_end;
mod generate;
mod modes;
pub mod programs;
pub mod reload;
#[cfg(test)]
mod tests;

pub use choices::{Choices, noise};
pub use damage::damage;
