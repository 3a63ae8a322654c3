//! Coroutines, which take turns in the order in which they were created.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use ophan_runtime::{AccountId, Charge, Exception, Fault};
use ophan_types::FuncId;

use super::Result;
use super::dictionary::Dictionary;
use crate::engine::Core;
use crate::task::{Job, Turn};
use crate::{Binder, Call, Callback, Error, Handle, Uncaught};

/// What one coroutine is charged to the heap: its places in queues that double, its task, and its first frames.
const COROUTINE_BYTES: usize = 2 << 10;

/// A round pays for collecting this much of the heap, which counts as no less than the second.
const COLLECTED_BYTES_PER_ROUND: usize = 64;
const LEAST_COLLECTED_BYTES: usize = 64 << 10;

type Arguments = (Option<Handle<Dictionary>>,);

/// Those that were created, and have not joined the round yet.
#[derive(Default)]
pub struct Coroutines(RefCell<VecDeque<(Callback<Arguments>, Arguments, Charge)>>);

pub fn bind(b: &mut Binder, coroutines: &Rc<Coroutines>) {
    b.funcdef::<Arguments, ()>("coroutine").doc("The function that a coroutine runs.");
    let coroutines = Rc::downgrade(coroutines);
    let create =
        move |call: &Call, function: Option<Callback<Arguments>>, argument: Option<Handle<Dictionary>>| -> Result {
            if let Some((function, coroutines)) = function.zip(coroutines.upgrade()) {
                let mut charge = call.charge();
                charge.set(COROUTINE_BYTES)?;
                coroutines.0.borrow_mut().push_back((function, (argument,), charge));
            }
            Ok(())
        };
    b.function("createCoRoutine", create)
        .params(["function", "arguments"])
        .doc("Adds a coroutine, which starts when its turn comes.");
    b.function("yield", Call::suspend).suspends().doc("Lets the next coroutine run.");
}

impl Coroutines {
    /// Runs `entry` as the first coroutine, until all have ended or one has met a limit.
    pub(crate) fn run(&self, core: &Rc<Core>, entry: FuncId, report: impl FnMut(&Uncaught)) -> crate::Result<i32> {
        let outcome = self.take_turns(core, entry, report);
        // A run that is cut short leaves none for the next.
        drop(self.0.take());
        outcome
    }

    fn take_turns(&self, core: &Rc<Core>, entry: FuncId, mut report: impl FnMut(&Uncaught)) -> crate::Result<i32> {
        // Only the entry has no charge.
        let mut round = VecDeque::from([(Job::entry(core, entry).map_err(|it| core.uncaught(it))?, None)]);
        let mut next_round = VecDeque::new();
        let (mut outcome, mut rounds) = (Ok(0), 0);
        while let Some((job, charge)) = round.pop_front() {
            // A turn has a cost even if it runs no loop, or coroutines that only create others would never stop.
            match core.runtime.spend(1).and_then(|()| job.resume_for_code()) {
                Ok(Turn::Suspended(job)) => next_round.push_back((job, charge)),
                Ok(Turn::Finished(code)) if charge.is_none() => outcome = Ok(code),
                Ok(Turn::Finished(_)) => {}
                Err(exception) if ends_the_run(&exception) => return Err(core.uncaught(exception)),
                Err(exception) => match core.uncaught(exception) {
                    Error::Exception(uncaught) if charge.is_some() => report(&uncaught),
                    error => outcome = Err(error),
                },
            }
            for (function, arguments, charge) in self.0.take() {
                round.push_back((function.start(arguments).map_err(|it| core.uncaught(it))?, Some(charge)));
            }
            if round.is_empty() {
                std::mem::swap(&mut round, &mut next_round);
                // Allocation drives the collector, but a script may be waiting for a destructor without allocating.
                rounds += 1;
                if rounds * COLLECTED_BYTES_PER_ROUND
                    >= core.runtime.memory_used(AccountId::MAIN).max(LEAST_COLLECTED_BYTES)
                {
                    core.runtime.collect_garbage();
                    rounds = 0;
                }
            }
        }
        outcome
    }
}

/// All coroutines share the budget and the heap, so the others would only fail in turn.
fn ends_the_run(exception: &Exception) -> bool {
    !exception.is_catchable() || exception.fault() == Some(Fault::OutOfMemory)
}
