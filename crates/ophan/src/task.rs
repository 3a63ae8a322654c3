//! Calls that are made in turns.

#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::rc::{Rc, Weak};
use std::task::Poll;

use ophan_runtime::probe::{MAIN_STRAND, Strand};
use ophan_runtime::sandbox::Denials;
use ophan_runtime::{Exception, Function, Object, Runtime};
use ophan_types::{FuncId, TypeId};

use crate::engine::Core;
use crate::glue::call::Slots;
use crate::{Args, Data, Error, Result};

/// A call with all that it needs alive. The fields are dropped in this order.
pub(crate) struct Job {
    shared: Rc<SharedJob>,
    /// Those that were in force when it was made.
    denials: Denials,
    core: Rc<Core>,
}

/// The part of a job that a reload changes.
pub(crate) struct SharedJob {
    pub function: Cell<FuncId>,
    strand: Cell<Strand>,
    pub progress: RefCell<Progress>,
}

/// The fields are dropped in this order.
#[derive(Default)]
pub(crate) struct Progress {
    pub frames: Option<ophan_vm::Task>,
    pub slots: Vec<u64>,
    result_at: usize,
    pub arguments: Vec<Object>,
    pub is_stopped: bool,
}

impl SharedJob {
    /// The frames unwind in a turn of their own.
    pub fn stop(&self, runtime: &Runtime) {
        let _turn = runtime.observe_turn(self.strand.get());
        drop(self.progress.replace(Progress { is_stopped: true, ..Progress::default() }));
    }
}

/// All the jobs of an engine, oldest first.
#[derive(Default)]
pub(crate) struct Jobs(RefCell<Vec<Weak<SharedJob>>>);

impl Jobs {
    fn add(&self, job: &Rc<SharedJob>) {
        let mut jobs = self.0.borrow_mut();
        if jobs.len() == jobs.capacity() {
            jobs.retain(|job| job.strong_count() > 0);
            let live = jobs.len();
            jobs.reserve(live);
        }
        jobs.push(Rc::downgrade(job));
    }

    /// Those that have not been stopped.
    pub fn all(&self) -> Vec<Rc<SharedJob>> {
        let is_stopped = |job: &SharedJob| job.progress.try_borrow().is_ok_and(|progress| progress.is_stopped);
        self.0.borrow().iter().filter_map(Weak::upgrade).filter(|job| !is_stopped(job)).collect()
    }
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
        let progress = RefCell::new(Progress { slots, result_at, arguments, ..Progress::default() });
        let shared = Rc::new(SharedJob {
            function: Cell::new(function.id()),
            strand: Cell::new(core.runtime.new_strand()),
            progress,
        });
        core.jobs.add(&shared);
        Self { shared, denials: core.runtime.denials(), core: core.clone() }
    }

    /// # Panics
    /// Unless it is a global function without parameters.
    pub fn entry(core: &Rc<Core>, function: FuncId) -> Result<Self, Exception> {
        let def = &core.runtime.registry()[function];
        assert!(def.receiver().is_none() && def.signature.params.is_empty(), "an entry takes nothing");
        // SAFETY: just checked.
        let job = unsafe { Self::new::<()>(core, core.runtime.function(function), None, ()) }?;
        job.shared.strand.set(MAIN_STRAND);
        Ok(job)
    }

    /// Runs it until it suspends, or else gives its result to `finish`, which owns that. Only what can suspend runs
    /// in frames that can be kept.
    fn resume<R>(
        self,
        fuel: Option<u64>,
        finish: impl FnOnce(&Function, &mut [u64]) -> R,
    ) -> Result<Turn<R>, Exception> {
        let mut progress = self.shared.progress.borrow_mut();
        let Progress { frames, slots, result_at, is_stopped: false, .. } = &mut *progress else {
            return Err(Error::ModuleGone.into());
        };
        let (function, tiers) = (self.core.runtime.function(self.shared.function.get()), &self.core.tiers);
        let _turn = self.core.runtime.observe_turn(self.shared.strand.get());
        if frames.is_none() && !function.is_host() && (fuel.is_some() || tiers.can_suspend(function)) {
            // SAFETY: `new` made the slots for this function, and we keep the arguments and the runtime.
            *frames = Some(unsafe { tiers.start_task(function, slots) }?);
        }
        let turn = || match frames {
            Some(frames) => frames.resume(fuel).map(Some),
            // SAFETY: as above.
            None => unsafe { function.call(slots) }.map(|()| None),
        };
        match self.core.runtime.with_denials(&self.denials, turn)? {
            Some(ophan_vm::Progress::Suspended) => {
                drop(progress);
                return Ok(Turn::Suspended(self));
            }
            Some(ophan_vm::Progress::Finished(results)) => *slots = results,
            None => {}
        }
        Ok(Turn::Finished(finish(function, &mut slots[*result_at..])))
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
    fn drop(&mut self) {
        self.shared.stop(&self.core.runtime);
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
    /// The engine must allow [time slicing](crate::EngineBuilder::time_slicing).
    ///
    /// All of it runs in the VM. A bound function, and any script that it calls back, finishes first; the engine's
    /// own [budget](crate::Engine::set_budget) still bounds those.
    pub fn resume_for(&mut self, fuel: u64) -> Result<Poll<R>> {
        if self.job.as_ref().is_some_and(|job| !job.core.tiers.time_slicing) {
            return Err(Error::lookup("`resume_for` needs an engine that was built with `time_slicing(true)`".into()));
        }
        self.take_turn(Some(fuel))
    }

    /// Whether a reload has stopped it, because a function that it was waiting in has changed. Resuming it is an error.
    pub fn is_stopped(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.shared.progress.borrow().is_stopped)
    }

    fn take_turn(&mut self, fuel: Option<u64>) -> Result<Poll<R>> {
        if self.is_stopped() {
            return Err(Error::ModuleGone);
        }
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
