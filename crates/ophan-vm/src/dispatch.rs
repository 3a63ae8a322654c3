//! How the machine gets from one instruction to the next: each has a *handler*, which ends by calling the next one's.
//!
//! An optimising build makes those calls jumps, which are fewer and better predicted than those of one `match` in a
//! loop. Rust does not promise to, so a chain of handlers is short, and then returns to a loop that starts another.

use crate::driver::Stack;
use crate::instructions::{HANDLERS, Instruction};
use crate::machine::{Machine, Stop};

/// Even as calls, so many handlers fit well inside the reserve of the native stack.
const CHAIN: u32 = if cfg!(debug_assertions) { 4 } else { 96 };

/// Takes the parts of a machine, which so stay in registers, and how many more handlers the chain may have. Gives
/// `None` at the end of a chain.
pub(crate) type Handler = unsafe fn(pc: *const u64, registers: *mut u64, stack: &mut Stack, chain: u32) -> Option<Stop>;

/// Runs until an instruction stops the machine.
///
/// # Safety
/// The top of the stack must be at an instruction of its code, with that code's frame. Each handler keeps that true.
#[inline(always)]
pub(crate) unsafe fn run(stack: &mut Stack) -> Stop {
    loop {
        // SAFETY: the caller's promise.
        if let Some(stop) = unsafe { call_handler(Machine::resume(stack), CHAIN) } {
            return stop;
        }
    }
}

/// The end of each handler.
///
/// # Safety
/// Unless it has stopped, the machine must be at an instruction.
#[inline(always)]
pub(crate) unsafe fn go_on(machine: Machine<'_>, outcome: Result<(), Stop>, chain: u32) -> Option<Stop> {
    let chain = chain.wrapping_sub(1);
    if outcome.is_ok() && chain != 0 {
        // SAFETY: the caller's promise.
        return unsafe { call_handler(machine, chain) };
    }
    std::hint::cold_path();
    machine.pause();
    outcome.err()
}

/// # Safety
/// The machine must be at an instruction.
#[inline(always)]
unsafe fn call_handler(Machine { pc, registers, stack }: Machine<'_>, chain: u32) -> Option<Stop> {
    // SAFETY: the caller's promise.
    unsafe { HANDLERS[(*pc.cast::<Instruction>()).opcode as usize](pc, registers, stack, chain) }
}
