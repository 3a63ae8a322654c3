//! Calls that can be suspended, and go on later.

use std::cell::RefCell;
use std::rc::Rc;

use ophan_runtime::sandbox::visit::Paused;
use ophan_runtime::{Exception, Fault, Status};
use ophan_types::FuncId;
use rustc_hash::FxHashMap;

use crate::driver::{Outcome, Stack, drive};
use crate::machine::{Frame, Stop};
use crate::{Code, Purpose, Vm};

pub enum Progress {
    Suspended,
    /// The slots of the call, with its results.
    Finished(Vec<u64>),
}

struct Frames {
    stack: Stack,
    /// `None` once the task has ended.
    top: Option<Frame>,
}

/// The frames of all of a VM's tasks, by their address.
pub(crate) type Tasks = RefCell<FxHashMap<usize, Rc<Shared>>>;

pub(crate) struct Shared(RefCell<Frames>);

impl Vm {
    /// The functions that tasks are in the middle of, in no order. No task may be running.
    pub fn suspended_functions(&self) -> Vec<FuncId> {
        let mut functions = Vec::new();
        for task in self.tasks.borrow().values() {
            let Frames { stack, top } = &*task.0.borrow();
            // SAFETY: a frame's code outlives its task.
            let codes = stack.callers.iter().chain(top).filter_map(|frame| unsafe { frame.code.as_ref() });
            functions.extend(codes.map(|code| code.function().id()));
        }
        functions
    }
}

/// Dropping one unwinds its frames, which releases what they hold.
pub struct Task {
    vm: Rc<Vm>,
    frames: Rc<Shared>,
    slots: Vec<u64>,
    caught: Option<Exception>,
    pub(crate) visits: Paused,
    has_started: bool,
}

impl Task {
    /// # Safety
    /// `slots` must be ready for a call of `code`. The arguments and the runtime must outlive the task, and so must
    /// the code of [`Vm::suspended_functions`].
    pub unsafe fn new(code: &Code, mut slots: Vec<u64>) -> Result<Self, Exception> {
        let mut stack = Stack::default();
        // SAFETY: the caller's promise; the slots' buffer does not move with the task.
        let top = unsafe { stack.start(code, slots.as_mut_ptr(), code.function().runtime().depth_limit()) }?;
        let frames = Rc::new(Shared(RefCell::new(Frames { stack, top: Some(top) })));
        code.vm.tasks.borrow_mut().insert(Rc::as_ptr(&frames) as usize, frames.clone());
        Ok(Self { vm: code.vm.clone(), frames, slots, caught: None, visits: Paused::default(), has_started: false })
    }

    /// With `fuel`, it is also suspended at its first charge after it has used that much.
    pub fn resume(&mut self, fuel: Option<u64>) -> Result<Progress, Exception> {
        self.go_on(fuel, None)
    }

    /// The outermost first.
    pub(crate) fn for_each_frame(&self, visit: impl FnMut(&mut Frame)) {
        let Frames { stack, top } = &mut *self.frames.0.borrow_mut();
        stack.callers.iter_mut().skip(1).chain(top).for_each(visit);
    }

    /// Says that the outermost frame is in this code now.
    pub(crate) fn set_exit(&mut self, code: &Code) {
        self.frames.0.borrow_mut().stack.callers[0].pc = code.exit.as_ptr();
    }

    fn go_on(&mut self, fuel: Option<u64>, stopped: Option<Stop>) -> Result<Progress, Exception> {
        let Frames { stack, top } = &mut *self.frames.0.borrow_mut();
        let frame = top.ok_or_else(|| Exception::new("The task has already ended"))?;
        // SAFETY: `new` was promised that the code outlives us.
        let runtime = unsafe { &*frame.code }.function().runtime();
        if runtime.stack_left() == 0 && stopped.is_none() {
            return Err(Fault::StackOverflow.into());
        }
        (*top, stack.top, self.has_started) = (None, frame, true);
        stack.purpose = if fuel.is_some() { Purpose::Turn } else { Purpose::Task };
        runtime.swap_caught(&mut self.caught);
        // SAFETY: this is where the stack stopped, which is just after an instruction that can raise if it has started.
        let turn = |closed: Option<Fault>| unsafe { drive(stack, stopped.or(closed.map(Stop::Fault))) };
        let run = || runtime.running(|| runtime.revisiting(&mut self.visits, turn));
        let outcome = runtime.take_turn(fuel.unwrap_or(u64::MAX), run);
        runtime.swap_caught(&mut self.caught);
        match outcome {
            Outcome::Ended(Status::Returned) => Ok(Progress::Finished(std::mem::take(&mut self.slots))),
            Outcome::Ended(Status::Raised) => Err(runtime.take_exception()),
            Outcome::Suspended(frame) => {
                *top = Some(frame);
                Ok(Progress::Suspended)
            }
        }
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        if self.has_started && self.frames.0.borrow().top.is_some() {
            // The instruction that it stopped after now raises what no script can catch.
            drop(self.go_on(None, Some(Stop::Fault(Fault::Interrupted))));
        }
        self.frames.0.borrow_mut().stack.free(&self.vm);
        self.vm.tasks.borrow_mut().remove(&(Rc::as_ptr(&self.frames) as usize));
    }
}
