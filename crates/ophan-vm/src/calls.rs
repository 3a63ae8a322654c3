//! The machine's calls and returns, under the contract of [`crate::machine`].
//!
//! A call is followed by its target, the registers of its arguments (four to a word), and a slot and a register for
//! each result (two to a word). The arguments are copied to just above the caller's frame. There they are the slots
//! for an [`Entry`](ophan_runtime::Entry), or the first registers of the callee's frame.

use ophan_runtime::helpers::HelperEntry;
use ophan_runtime::{Fault, Function, Runtime, Status};

use crate::instructions::Instruction;
use crate::machine::{Frame, Machine, Stop};
use crate::{Code, Purpose};

#[allow(unsafe_op_in_unsafe_fn, reason = "each body is one unsafe step under the contract of the module")]
impl Machine<'_> {
    /// Leaves `pc` at the list of results.
    #[inline(always)]
    unsafe fn pass_arguments(&mut self, i: &Instruction) -> *mut u64 {
        let slots = self.registers.add((*self.stack.top.code).frame_size);
        // A whole word at a time, for which the frame has room, so that most calls take one turn.
        let (mut to, end) = (slots, slots.add(i.a.into()));
        while to < end {
            let registers = self.pc.cast::<[u16; 4]>();
            for index in 0..4 {
                // Volatile, or the compiler unrolls the outer loop for long lists at the cost of short ones.
                to.add(index).write_volatile(self.get((*registers)[index]));
            }
            (to, self.pc) = (to.add(4), self.pc.add(1));
        }
        slots
    }

    /// A string that was passed to be changed comes back even from a callee that raised.
    #[inline(always)]
    unsafe fn take_results(&mut self, i: &Instruction, slots: *const u64, status: Status) -> Result<(), Stop> {
        let (list, count) = (self.pc.cast::<[u16; 2]>(), usize::from(i.b));
        let take = |index: usize| {
            let [slot, register] = *list.add(index);
            self.set(register, slots.add(slot.into()).read_volatile());
        };
        match count {
            0 => {}
            1 => take(0),
            // A `Vector3`.
            3 => (0..3).for_each(take),
            _ => (0..count).for_each(take),
        }
        self.pc = self.pc.add(count.div_ceil(2));
        if status == Status::Returned { Ok(()) } else { Err(Stop::Raised) }
    }

    #[inline(always)]
    pub unsafe fn call_host(&mut self, i: &Instruction, target: u64) -> Result<(), Stop> {
        let (function, slots) = (&*(target as *const Function), self.pass_arguments(i));
        let status = function.entry.get()(function, slots);
        self.take_results(i, slots, status)
    }

    #[inline(always)]
    pub unsafe fn call_helper(&mut self, i: &Instruction, target: u64) -> Result<(), Stop> {
        let slots = self.pass_arguments(i);
        let status = std::mem::transmute::<usize, HelperEntry>(target as usize)(self.runtime(), slots);
        self.take_results(i, slots, status)
    }

    #[inline(always)]
    pub unsafe fn call(&mut self, i: &Instruction, target: u64) -> Result<(), Stop> {
        let (function, mut slots) = (&*(target as *const Function), self.pass_arguments(i));
        let depth_left = self.stack.top.depth_left - i64::from(i.c);
        match function.countdown.get().checked_sub(1) {
            Some(countdown) => function.countdown.set(countdown),
            None => {
                match call_unless_interpreted(&*self.stack.top.code, function, slots, depth_left, self.stack.purpose) {
                    Called::Not => {}
                    Called::Done(status) => return self.take_results(i, slots, status),
                    Called::Suspended => {
                        return self.take_results(i, slots, Status::Returned).and(Err(Stop::Suspended));
                    }
                }
            }
        }
        let code = &*function.bytecode.get().cast::<Code>();
        if slots.wrapping_add(code.stack_size) > self.stack.end {
            let moved_by = self.stack.grow(&code.vm, slots, code.stack_size).ok_or(Fault::StackOverflow)?;
            self.registers = (self.registers as usize).wrapping_add(moved_by) as *mut u64;
            slots = (slots as usize).wrapping_add(moved_by) as *mut u64;
        }
        self.stack.callers.push(Frame { pc: self.pc, registers: self.registers, ..self.stack.top });
        self.switch_to(Frame { pc: code.words.as_ptr(), registers: slots, code, depth_left });
        Ok(())
    }

    #[inline(always)]
    unsafe fn leave(&mut self) {
        let caller = self.stack.callers.pop().unwrap_unchecked();
        self.switch_to(caller);
    }

    #[inline(always)]
    pub unsafe fn return_one(&mut self, i: &Instruction) {
        let value = self.get(i.a);
        self.leave();
        let [_, register] = *self.pc.cast::<[u16; 2]>();
        self.pc = self.pc.add(1);
        self.set(register, value);
    }

    #[inline(always)]
    pub unsafe fn return_list(&mut self, i: &Instruction) {
        let (list, registers) = (self.pc.cast::<u16>(), self.registers);
        self.return_with(i.a.into(), |index| registers.add((*list.add(index)).into()).read_volatile());
    }

    #[inline(always)]
    pub unsafe fn return_with(&mut self, count: usize, result: impl Fn(usize) -> u64) {
        self.leave();
        for index in 0..count {
            let [_, register] = *self.pc.cast::<[u16; 2]>().add(index);
            self.set(register, result(index));
        }
        self.pc = self.pc.add(count.div_ceil(2));
    }
}

enum Called {
    /// It has bytecode, and should get a frame.
    Not,
    Done(Status),
    Suspended,
}

/// # Safety
/// `slots` must be ready for a call of `function`.
#[inline(never)]
unsafe fn call_unless_interpreted(
    caller: &Code,
    function: &Function,
    slots: *mut u64,
    depth_left: i64,
    purpose: Purpose,
) -> Called {
    let runtime: &Runtime = function.runtime();
    if !function.is_host() {
        match caller.vm.policy().should_interpret(function, purpose) {
            Ok(true) => return Called::Not,
            Ok(false) => runtime.depth_left.set(depth_left),
            Err(exception) => return Called::Done(runtime.raise(exception)),
        }
    }
    // SAFETY: the caller's promise.
    let call = || unsafe { function.entry.get()(function, slots) };
    match if purpose != Purpose::Call && function.suspends() { runtime.offer_suspension(call) } else { (call(), false) }
    {
        (Status::Returned, true) => Called::Suspended,
        (status, _) => Called::Done(status),
    }
}
