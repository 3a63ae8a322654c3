//! A *visit* is a call of a sandbox's function from outside it. Its denials are added to the caller's for that long.
//!
//! Such a function starts by comparing [`Symbol::InnermostSandbox`](crate::Symbol) with its own. Where they differ it
//! takes the [`Step`]s here around a call of itself. That is an ordinary call, so a task can wait in it.

use std::rc::Rc;

use ophan_types::FuncRole;

use super::Walls;
use crate::helpers::HelperEntry;
use crate::{AccountId, Exception, Family, Fault, Function, Runtime, Status, Value};

/// The helpers that compiled code calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// `(sandbox, is_shared, this or null) -> is_admitted`
    Enter,
    /// `()`, after a call that has returned.
    Leave,
    /// `()`, after one that has raised. It raises that again, unless the visit has closed the sandbox.
    Unwind,
    /// `(function) -> object`, in the place of a call into a closed sandbox. It gives an object only for a result
    /// that is one, as any other is zero, and raises where nothing can stand in.
    StandIn,
}

/// How a [`Warden`](super::Warden) lets a visit be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terms {
    /// At the caller's expense.
    Free,
    /// With the sandbox's account, until the warden is told that it is over.
    Pays,
    /// Not at all.
    Closed,
}

/// Enough to begin a visit again after a wait.
#[derive(Clone, Copy)]
struct Request {
    sandbox: AccountId,
    is_shared: bool,
    this: usize,
}

pub(super) struct Visit {
    request: Request,
    walls: Rc<Walls>,
    terms: Terms,
    before: Before,
}

/// What the end of a visit puts back.
struct Before {
    depth: usize,
    innermost: AccountId,
    account: AccountId,
    memory_faults: u32,
    has_refused: bool,
    has_run_out: bool,
}

/// The visits that a task is waiting in, the innermost first.
#[derive(Default)]
pub struct Paused(Vec<Request>);

impl Step {
    pub fn can_raise(self) -> bool {
        matches!(self, Self::Unwind | Self::StandIn)
    }

    pub(crate) fn entry(self) -> HelperEntry {
        match self {
            Self::Enter => enter,
            Self::Leave => leave,
            Self::Unwind => unwind,
            Self::StandIn => stand_in,
        }
    }
}

impl Runtime {
    /// Runs a task's turn inside the visits that it has waited in, and then leaves those that it will wait in. If one of
    /// their sandboxes has closed meanwhile, `turn` is given what it must raise to get out of that.
    #[inline]
    pub fn revisiting<R>(&self, paused: &mut Paused, turn: impl FnOnce(Option<Fault>) -> R) -> R {
        let (outside, mut is_closed) = (self.sandboxes.visits.borrow().len(), false);
        while let Some(request) = paused.0.pop() {
            let walls = self.walls_of(request);
            let terms = if is_closed { Terms::Closed } else { self.terms_for(&walls, request) };
            self.begin_visit(walls, request, terms);
            is_closed = terms == Terms::Closed;
        }
        let result = turn(is_closed.then_some(Fault::BudgetExhausted));
        while self.sandboxes.visits.borrow().len() > outside {
            paused.0.push(self.end_visit(None).0.request);
        }
        result
    }

    fn walls_of(&self, request: Request) -> Rc<Walls> {
        self.sandbox(request.sandbox).expect("a sandbox lasts as long as its runtime")
    }

    fn terms_for(&self, walls: &Walls, request: Request) -> Terms {
        if request.is_shared && walls.sharers.borrow().contains(&self.paying_account()) {
            Terms::Free
        } else if walls.warden.get().is_some() {
            walls.ask(|warden| warden.admit(request.this)).unwrap_or(Terms::Closed)
        } else {
            Terms::Pays
        }
    }

    fn begin_visit(&self, walls: Rc<Walls>, request: Request, terms: Terms) {
        let sandboxes = &self.sandboxes;
        let before = Before {
            depth: sandboxes.depth(),
            innermost: sandboxes.innermost.get(),
            account: self.paying_account(),
            memory_faults: self.memory_faults.get(),
            has_refused: walls.has_refused.get(),
            has_run_out: walls.has_run_out.get(),
        };
        sandboxes.deny(&walls);
        // The frames of a closed one only unwind, and its destructors must find it closed.
        sandboxes.innermost.set(if terms == Terms::Closed { AccountId::MAIN } else { walls.account });
        if terms == Terms::Pays {
            self.switch_account(walls.account);
            walls.has_refused.set(false);
        }
        sandboxes.visits.borrow_mut().push(Visit { request, walls, terms, before });
    }

    /// Also says whether the sandbox is closed because of it.
    fn end_visit(&self, exception: Option<&Exception>) -> (Visit, bool) {
        let visit = self.sandboxes.visits.borrow_mut().pop().expect("a visit ends after it has begun");
        let Visit { walls, before, .. } = &visit;
        self.sandboxes.lift(before.depth);
        self.sandboxes.innermost.set(before.innermost);
        self.switch_account(before.account);
        if visit.terms != Terms::Pays {
            return (visit, false);
        }
        walls.has_run_out.set(self.memory_faults.replace(before.memory_faults) != before.memory_faults);
        let has_closed = walls.ask(|warden| warden.dismiss(exception)).unwrap_or(false);
        walls.has_refused.set(before.has_refused);
        walls.has_run_out.set(before.has_run_out);
        (visit, has_closed)
    }
}

unsafe extern "C" fn enter(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: the lowering passes the slots that the step's documentation lists.
    let [sandbox, is_shared, this, is_admitted] = unsafe { &mut *slots.cast::<[u64; 4]>() };
    let request = Request { sandbox: AccountId::from_bits(*sandbox), is_shared: *is_shared != 0, this: *this as usize };
    let walls = runtime.walls_of(request);
    let terms = runtime.terms_for(&walls, request);
    if terms != Terms::Closed {
        runtime.begin_visit(walls, request, terms);
    }
    *is_admitted = (terms != Terms::Closed).into();
    Status::Returned
}

extern "C" fn leave(runtime: &Runtime, _: *mut u64) -> Status {
    runtime.end_visit(None);
    Status::Returned
}

extern "C" fn unwind(runtime: &Runtime, _: *mut u64) -> Status {
    let mut exception = runtime.take_exception();
    // An interruption is no sandbox's doing, and must get all the way out.
    let is_interrupted = exception.fault() == Some(Fault::Interrupted);
    let (visit, has_closed) = runtime.end_visit((!is_interrupted).then_some(&exception));
    let is_out_of_closed = || {
        let is_closed = |visit: &Visit| visit.terms == Terms::Closed;
        is_closed(&visit) && !runtime.sandboxes.visits.borrow().last().is_some_and(is_closed)
    };
    if !is_interrupted && (has_closed || is_out_of_closed()) {
        return Status::Returned;
    }
    if visit.terms == Terms::Pays && !is_interrupted {
        exception.note_sandbox(visit.walls.account);
    }
    // Not raised anew, which would count a lack of memory against the caller.
    runtime.pending.set(Some(exception));
    Status::Raised
}

unsafe extern "C" fn stand_in(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: see `enter`.
    let function = unsafe { &*(*slots as *const Function) };
    let refusal = {
        let (registry, id) = (runtime.registry(), function.id());
        let must_run = registry[id].signature.returns_reference || registry[id].role == FuncRole::Constructor;
        must_run.then(|| format!("`{}` belongs to a mod or a sandbox that has stopped", registry.function_name(id)))
    };
    // SAFETY: there is a slot for a result that is an object.
    let give = |object: Value| unsafe { *slots.add(1) = object.into_bits() };
    match refusal {
        Some(message) => runtime.raise(Exception::new(message)),
        None if function.result_type().family() != Family::Object => Status::Returned,
        None => runtime.status_of(function.result_type().construct().map(give)),
    }
}
