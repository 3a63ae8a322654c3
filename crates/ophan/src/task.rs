//! Calls that are made in turns.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::rc::Rc;
use std::task::Poll;

use ophan_runtime::probe::{MAIN_STRAND, Strand};
use ophan_runtime::{Exception, Function, Object};
use ophan_types::{FuncId, TypeId};
use ophan_vm::Progress;

use crate::engine::Core;
use crate::glue::call::Slots;
use crate::{Args, Data, Error, Result};

/// A call with all that it needs alive. The fields are dropped in this order.
pub(crate) struct Job {
    frames: Option<ophan_vm::Task>,
    function: FuncId,
    slots: Vec<u64>,
    result_at: usize,
    strand: Strand,
    _arguments: Vec<Object>,
    core: Rc<Core>,
}

impl Job {
    /// # Safety
    /// `A` must fit the parameters of `function`, which is of that engine, and `this` must be an object of its type if
    /// it takes one. No argument may be erased, as those are only borrowed.
    pub unsafe fn new<A: Args>(
        core: &Rc<Core>,
        function: &Function,
        this: Option<Object>,
        args: A::Items<'_>,
    ) -> Result<Self, Exception> {
        let mut slots = Slots::new(this.as_ref());
        // SAFETY: the caller's promise.
        let arguments = unsafe { A::push(args, function, &mut slots) }?.into_iter().chain([this]).flatten().collect();
        // SAFETY: those are the function's slots.
        Ok(unsafe { Self::from_slots(core, function, slots.as_mut_slice().to_vec(), arguments) })
    }

    /// # Safety
    /// `slots` must be the arguments of `function`, which is of that engine, and `arguments` must keep them alive.
    pub unsafe fn from_slots(
        core: &Rc<Core>,
        function: &Function,
        mut slots: Vec<u64>,
        arguments: Vec<Object>,
    ) -> Self {
        let result_at = slots.len();
        // A returned reference takes two.
        slots.resize(result_at + function.result_type().slot_count().max(2), 0);
        let strand = core.runtime.new_strand();
        Self {
            frames: None,
            function: function.id(),
            slots,
            result_at,
            strand,
            _arguments: arguments,
            core: core.clone(),
        }
    }

    /// # Panics
    /// Unless it is a global function without parameters.
    pub fn entry(core: &Rc<Core>, function: FuncId) -> Result<Self, Exception> {
        let def = &core.runtime.registry()[function];
        assert!(def.receiver().is_none() && def.signature.params.is_empty(), "an entry takes nothing");
        // SAFETY: just checked.
        let mut job = unsafe { Self::new::<()>(core, core.runtime.function(function), None, ()) }?;
        job.strand = MAIN_STRAND;
        Ok(job)
    }

    /// Runs it until it suspends, or else gives its result to `finish`, which owns that. Only what can suspend runs
    /// in frames that can be kept.
    fn resume<R>(
        mut self,
        fuel: Option<u64>,
        finish: impl FnOnce(&Function, &mut [u64]) -> R,
    ) -> Result<Turn<R>, Exception> {
        let (function, tiers) = (self.core.runtime.function(self.function), &self.core.tiers);
        let _turn = self.core.runtime.observe_turn(self.strand);
        if self.frames.is_none() && !function.is_host() && (fuel.is_some() || tiers.can_suspend(function)) {
            // SAFETY: `new` made the slots for this function, and we keep the arguments and the runtime.
            self.frames = Some(unsafe { tiers.start_task(function, &self.slots) }?);
        }
        match self.frames.as_mut().map(|frames| frames.resume(fuel)).transpose()? {
            Some(Progress::Suspended) => return Ok(Turn::Suspended(self)),
            Some(Progress::Finished(slots)) => self.slots = slots,
            // SAFETY: as above.
            None => unsafe { function.call(&mut self.slots) }?,
        }
        Ok(Turn::Finished(finish(function, &mut self.slots[self.result_at..])))
    }

    /// Resumes a function of any result type, and keeps only an `int`.
    pub fn resume_for_code(self) -> Result<Turn<i32>, Exception> {
        self.resume(None, |function, result| {
            let ty = function.result_type();
            if ty.is_counted() || function.runtime().registry()[function.id()].signature.returns_reference {
                // SAFETY: a counted result, like the owner of a reference, is ours.
                drop(unsafe { Object::from_bits(result[0]) });
                return 0;
            }
            if ty.ty().id == TypeId::INT { result[0] as i32 } else { 0 }
        })
    }
}

impl Drop for Job {
    /// The frames unwind in a turn of their own.
    fn drop(&mut self) {
        let _turn = self.core.runtime.observe_turn(self.strand);
        self.frames = None;
    }
}

pub(crate) enum Turn<R> {
    Suspended(Job),
    Finished(R),
}

/// A call that a bound function can [`suspend`](crate::Call::suspend), and that the host resumes when it likes.
///
/// Dropping it unwinds the script's frames, which releases what they hold.
pub struct Task<R = ()> {
    job: Option<Job>,
    /// Invariant, as the function that it came from is.
    result: PhantomData<fn(R) -> R>,
}

impl<R: Data> Task<R> {
    /// # Safety
    /// `R` must fit the result of the job's function.
    pub(crate) unsafe fn new(job: Job) -> Self {
        Self { job: Some(job), result: PhantomData }
    }

    /// Runs it until it is suspended or ends. Once it has ended, by a result or an error, this is an error.
    pub fn resume(&mut self) -> Result<Poll<R>> {
        self.take_turn(None)
    }

    /// As [`resume`](Self::resume), but the task is also suspended once it has used this much fuel, wherever it is.
    ///
    /// All of it runs in the VM. A bound function, and any script that it calls back, finishes first; the engine's
    /// own [budget](crate::Engine::set_budget) still bounds those.
    pub fn resume_for(&mut self, fuel: u64) -> Result<Poll<R>> {
        self.take_turn(Some(fuel))
    }

    fn take_turn(&mut self, fuel: Option<u64>) -> Result<Poll<R>> {
        let job = self.job.take().ok_or_else(|| Error::lookup("the task has ended".into()))?;
        let core = job.core.clone();
        if core.is_closed.get() {
            return Err(Error::EngineGone);
        }
        // SAFETY: see `new`.
        let turn = job.resume(fuel, |_, result| unsafe { R::take(result.as_mut_ptr()) });
        match turn.map_err(|exception| core.uncaught(exception))? {
            Turn::Suspended(job) => self.job = Some(job),
            Turn::Finished(result) => return result.map(Poll::Ready).map_err(|exception| core.uncaught(exception)),
        }
        Ok(Poll::Pending)
    }
}
