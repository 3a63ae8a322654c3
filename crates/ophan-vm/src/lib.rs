//! Internal to Ophan: the register virtual machine.
//!
//! IR becomes bytecode in three steps: [`select`] picks instructions, [`registers`] gives their values registers,
//! and [`assemble`] lays them out. Script calls do not recurse in Rust: frames are data, so a [`Task`] can stop
//! and go on later.

#![allow(unsafe_code)]

mod assemble;
mod calls;
mod code;
mod dispatch;
mod driver;
mod instructions;
mod machine;
mod opcodes;
mod registers;
mod runs;
mod select;
mod shortcuts;
mod task;
mod transfer;

pub use code::{Code, LoopEntry};
pub use driver::{Policy, Purpose, Vm, interpret};
pub use task::{Progress, Task};
pub use transfer::{Halt, Transfer};
