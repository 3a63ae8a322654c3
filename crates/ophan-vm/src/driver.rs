//! Runs bytecode on a stack of frames, and deals with what is too rare for the handlers.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use ophan_runtime::{Entry, Exception, Fault, Function, Runtime, Status};

use crate::machine::{Frame, Machine, Stop};
use crate::task::Tasks;
use crate::{Code, LoopEntry, dispatch};

/// The registers that all stacks of one VM may take together, in words: 512 MiB.
const MOST_REGISTERS: usize = 64 << 20;
/// A stack that has grown beyond this is not kept for the next call.
const LARGEST_SPARE: usize = 64 << 10;

/// What a stack of frames is for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    /// A call that goes straight through.
    #[default]
    Call,
    /// A task that bindings may suspend.
    Task,
    /// A task that is also suspended wherever its turn's fuel runs out.
    Turn,
}

/// Decides what runs in the VM and what runs as machine code.
pub trait Policy {
    /// Asked when a function's `countdown` is zero. After `true` it has `bytecode`; after `false`, an `entry`.
    fn should_interpret(&self, function: &Function, purpose: Purpose) -> Result<bool, Exception>;

    /// Asked now and then in a loop. Gives machine code that finishes the call from there, if it is worth having:
    /// that takes the live values as its slots, and leaves the results in the first ones.
    fn finish_loop(&self, function: &Function, at: &LoopEntry, purpose: Purpose) -> Option<Entry>;
}

pub struct Vm {
    policy: Weak<dyn Policy>,
    /// A list, through their `next`.
    spare_stacks: Cell<Option<Box<Stack>>>,
    registers_in_use: Cell<usize>,
    pub(crate) tasks: Tasks,
}

impl Vm {
    pub fn new(policy: Weak<dyn Policy>) -> Rc<Self> {
        Rc::new(Self { policy, spare_stacks: Cell::new(None), registers_in_use: Cell::new(0), tasks: Tasks::default() })
    }

    pub(crate) fn policy(&self) -> Rc<dyn Policy> {
        self.policy.upgrade().expect("the policy owns the code that is running")
    }
}

/// Each call from Rust has a stack of its own, so one can move as it grows while an outer one is in a host call.
#[derive(Default)]
pub(crate) struct Stack {
    registers: Vec<u64>,
    pub end: *mut u64,
    /// The first is that of the call from Rust: its registers are that call's slots, and it has no code.
    pub callers: Vec<Frame>,
    pub purpose: Purpose,
    pub top: Frame,
    pub runtime: *const Runtime,
    next: Option<Box<Stack>>,
}

impl Stack {
    /// Makes room for `words` from `from` on, and gives the bytes by which the registers moved.
    #[cold]
    pub fn grow(&mut self, vm: &Vm, from: *mut u64, words: usize) -> Option<usize> {
        let (old_start, old_size) = (self.registers.as_mut_ptr() as usize, self.registers.len());
        let size = ((from as usize - old_start) / 8 + words).max(2 * old_size);
        let in_use = vm.registers_in_use.get() + size - old_size;
        if in_use > MOST_REGISTERS || self.registers.try_reserve_exact(size - old_size).is_err() {
            return None;
        }
        vm.registers_in_use.set(in_use);
        self.registers.resize(size, 0);
        self.end = self.registers.as_mut_ptr_range().end;
        let moved_by = (self.registers.as_mut_ptr() as usize).wrapping_sub(old_start);
        for caller in self.callers.iter_mut().skip(1) {
            caller.registers = (caller.registers as usize).wrapping_add(moved_by) as *mut u64;
        }
        Some(moved_by)
    }

    pub fn free(&mut self, vm: &Vm) {
        vm.registers_in_use.set(vm.registers_in_use.get() - self.registers.len());
        *self = Self::default();
    }

    /// # Safety
    /// `slots` must be ready for a call of `code`, and stay valid until that ends.
    #[inline(always)]
    pub unsafe fn start(&mut self, code: &Code, slots: *mut u64, depth_left: i64) -> Result<Frame, Fault> {
        if self.registers.len() < code.stack_size {
            let start = self.registers.as_mut_ptr();
            self.grow(&code.vm, start, code.stack_size).ok_or(Fault::StackOverflow)?;
        }
        self.runtime = code.function().runtime();
        let registers = self.registers.as_mut_ptr();
        for index in 0..code.param_count {
            // SAFETY: there are that many slots, and the frame is at least as large.
            unsafe { registers.add(index).write_volatile(*slots.add(index)) };
        }
        self.callers.push(Frame { pc: code.exit.as_ptr(), registers: slots, code: std::ptr::null(), depth_left });
        Ok(Frame { pc: code.words.as_ptr(), registers, code, depth_left })
    }
}

pub(crate) enum Outcome {
    Ended(Status),
    Suspended(Frame),
}

/// The [`Entry`] of a function that has `bytecode`.
///
/// # Safety
/// As for any entry.
pub unsafe extern "C" fn interpret(function: &Function, slots: *mut u64) -> Status {
    // SAFETY: the caller's promise.
    let (runtime, code) = (function.runtime(), unsafe { &*function.bytecode.get().cast::<Code>() });
    match function.countdown.get().checked_sub(1) {
        Some(countdown) => function.countdown.set(countdown),
        None => match code.vm.policy().should_interpret(function, Purpose::Call) {
            Ok(true) => {}
            // SAFETY: the same call, by another entry.
            Ok(false) => return unsafe { function.entry.get()(function, slots) },
            Err(exception) => return runtime.raise(exception),
        },
    }
    let mut stack = code.vm.spare_stacks.take().unwrap_or_default();
    code.vm.spare_stacks.set(stack.next.take());
    // SAFETY: the caller's promise.
    let outcome = unsafe {
        stack.start(code, slots, runtime.depth_left.get()).map(|frame| {
            stack.top = frame;
            match dispatch::run(&mut stack) {
                Stop::Finished => Outcome::Ended(Status::Returned),
                stop => drive(&mut stack, Some(stop)),
            }
        })
    };
    if stack.registers.len() > LARGEST_SPARE {
        stack.free(&code.vm);
    }
    stack.next = code.vm.spare_stacks.take();
    code.vm.spare_stacks.set(Some(stack));
    match outcome {
        Ok(Outcome::Ended(status)) => status,
        Ok(Outcome::Suspended(_)) => unreachable!("only a task is offered suspension"),
        Err(fault) => runtime.raise(fault.into()),
    }
}

/// Runs from the top frame, where the last instruction may have stopped, until the stack is empty or suspended.
///
/// # Safety
/// The stack must have been started, and not have ended.
#[inline(never)]
pub(crate) unsafe fn drive(stack: &mut Stack, mut stopped: Option<Stop>) -> Outcome {
    // SAFETY: the caller's promise; and each arm leaves the top frame at an instruction.
    unsafe {
        let runtime = &*stack.runtime;
        loop {
            match stopped.take().unwrap_or_else(|| dispatch::run(stack)) {
                Stop::Finished => return Outcome::Ended(Status::Returned),
                Stop::Suspended => return Outcome::Suspended(stack.top),
                Stop::Fault(fault) => {
                    let _ = runtime.raise(fault.into());
                    stopped = Some(Stop::Raised);
                }
                Stop::Raised => stack.top.pc = (*stack.top.code).handle_exception(stack.top.pc),
                Stop::Unwound => {
                    stack.top = stack.callers.pop().expect("a running function has a caller");
                    if stack.callers.is_empty() {
                        return Outcome::Ended(Status::Raised);
                    }
                    stopped = Some(Stop::Raised);
                }
                Stop::OutOfFuel => match runtime.status_of(runtime.refuel()) {
                    Status::Returned if stack.purpose == Purpose::Turn && runtime.is_turn_over() => {
                        return Outcome::Suspended(stack.top);
                    }
                    Status::Returned => stopped = leave_for_machine_code(Machine::resume(stack)),
                    Status::Raised => stopped = Some(Stop::Raised),
                },
            }
        }
    }
}

/// A slice of fuel has run out here, which makes this a fair sample of where the time goes.
///
/// # Safety
/// The machine must be at an instruction.
unsafe fn leave_for_machine_code(mut machine: Machine<'_>) -> Option<Stop> {
    // SAFETY: the caller's promise. The registers of a loop entry are in the frame, and the entry follows its contract.
    unsafe {
        let code = &*machine.stack.top.code;
        let (function, at) = (code.function(), code.loop_entry(machine.pc)?);
        let entry = code.vm.policy().finish_loop(function, at, machine.stack.purpose)?;
        let mut slots: Vec<u64> = at.registers.iter().map(|&register| machine.get(register)).collect();
        slots.resize(slots.len().max(code.result_count), 0);
        machine.runtime().depth_left.set(machine.stack.top.depth_left);
        if entry(function, slots.as_mut_ptr()) == Status::Raised {
            return Some(Stop::Unwound);
        }
        machine.return_with(code.result_count, |index| slots[index]);
        machine.pause();
        None
    }
}
