//! A *visit* is a call of a sandbox's function from outside it. Its denials are added to the caller's for that long.
//!
//! Such a function starts by comparing [`Symbol::InnermostSandbox`](crate::Symbol) with its own. Where they differ it
//! takes the [`Step`]s here around a call of itself. That is an ordinary call, so a task can wait in it.

use std::rc::Rc;

use ophan_types::FuncRole;

use super::{SharedCode, Tenancy, Walls};
use crate::helpers::HelperEntry;
use crate::{AccountId, Blame, Exception, Family, Fault, Function, Runtime, Status, ValueCell};

/// The helpers that compiled code calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// `(tenancy, function, this or null) -> is_admitted`
    Enter,
    /// `()`, after a call that has returned.
    Leave,
    /// `()`, after one that has raised. It raises that again, unless that has been dealt with.
    Unwind,
    /// `(tenancy, function) -> result`, in the place of a call that was not made or was cut short. It gives only a
    /// result that is a reference or an object, as any other is zero, and raises where nothing can stand in.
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
    tenancy: Tenancy,
    shared: Option<SharedCode>,
    this: u64,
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
    innermost: u64,
    account: AccountId,
    memory_faults: u32,
    has_refused: bool,
    has_run_out: bool,
}

/// The visits that a task is waiting in, the innermost first.
#[derive(Default)]
pub struct Paused(Vec<Request>);

impl Paused {
    /// For a reload: `address` gives the new address of an object that was called.
    pub fn follow_objects(&mut self, address: impl Fn(u64) -> u64) {
        self.0.iter_mut().for_each(|request| request.this = address(request.this));
    }
}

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
            let walls = self.walls_of(request.tenancy);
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

    fn walls_of(&self, tenancy: Tenancy) -> Rc<Walls> {
        self.sandbox(tenancy.sandbox).expect("a sandbox lasts as long as its runtime")
    }

    fn terms_for(&self, walls: &Walls, request: Request) -> Terms {
        if request.shared.is_some_and(|code| walls.sharers.borrow().contains(&(self.paying_account(), code))) {
            Terms::Free
        } else if request.shared.is_none() && request.tenancy != walls.tenancy() {
            // Shared code has no globals to lose, and a later term may have declared it again.
            Terms::Closed
        } else if walls.warden.get().is_some() {
            walls.ask(|warden| warden.admit(request.this as usize)).unwrap_or(Terms::Closed)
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
        sandboxes.innermost.set(match (terms, request.shared) {
            (Terms::Closed, _) => Tenancy::NONE.bits(),
            (_, Some(_)) => request.tenancy.bits() | Tenancy::SHARED_ONLY,
            (_, None) => request.tenancy.bits(),
        });
        if terms == Terms::Pays {
            self.switch_account(walls.account);
            walls.has_refused.set(false);
        }
        sandboxes.visits.borrow_mut().push(Visit { request, walls, terms, before });
    }

    /// Also says whether the warden has dealt with the exception.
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
        let is_dealt_with = walls.ask(|warden| warden.dismiss(exception)).unwrap_or(false);
        walls.has_refused.set(before.has_refused);
        walls.has_run_out.set(before.has_run_out);
        (visit, is_dealt_with)
    }
}

unsafe extern "C" fn enter(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: the lowering passes the slots that the step's documentation lists.
    let [tenancy, function, this, is_admitted] = unsafe { &mut *slots.cast::<[u64; 4]>() };
    // SAFETY: as above.
    let shared = SharedCode::of(&runtime.registry(), unsafe { &*(*function as *const Function) }.id());
    let request = Request { tenancy: Tenancy::from_bits(*tenancy), shared, this: *this };
    let walls = runtime.walls_of(request.tenancy);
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
    let Some(exception) = pass_on(runtime, runtime.take_exception()) else { return Status::Returned };
    // Not raised anew, which would count a lack of memory against the caller.
    runtime.pending.set(Some(exception));
    Status::Raised
}

/// Ends the visit that an exception has come out of, and gives that back unless it stops here.
fn pass_on(runtime: &Runtime, exception: Exception) -> Option<Exception> {
    // An interruption is no sandbox's doing, and must get all the way out.
    if exception.fault() == Some(Fault::Interrupted) {
        runtime.end_visit(None);
        return Some(exception);
    }
    let (visit, is_dealt_with) = runtime.end_visit(Some(&exception));
    match visit.terms {
        Terms::Free => Some(exception),
        Terms::Pays if is_dealt_with => None,
        Terms::Pays => {
            let blame = blame_for(runtime, &visit, &exception);
            Some(exception.blaming(blame))
        }
        // It stops at the outermost that is closed.
        Terms::Closed => (runtime.sandboxes.visits.borrow().last()?.terms == Terms::Closed).then_some(exception),
    }
}

/// The stack is shared, so it may have been the caller who used it up. Another sandbox could do that on purpose.
fn blame_for(runtime: &Runtime, visit: &Visit, exception: &Exception) -> Blame {
    let (is_overflow, calls) = (exception.fault() == Some(Fault::StackOverflow), exception.omitted_frames());
    match visit.before.account {
        AccountId::MAIN if is_overflow && calls == 0 => Blame::Running,
        caller if caller != AccountId::MAIN && is_overflow && (calls as i64) < runtime.depth_limit() / 2 => {
            Blame::Nobody
        }
        _ => Blame::Sandbox(visit.walls.account),
    }
}

unsafe extern "C" fn stand_in(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: see `enter`.
    let (tenancy, function) = unsafe { (Tenancy::from_bits(*slots), &*(*slots.add(1) as *const Function)) };
    let Some(result) = empty_result(function) else {
        let owner = runtime.walls_of(tenancy).ask(|warden| warden.name()).unwrap_or_else(|| "its sandbox".into());
        let name = runtime.registry().function_name(function.id());
        let message = format!("`{name}` has no result to give, as its call into {owner} was stopped");
        return runtime.raise(Exception::new(message).blaming(Blame::Nobody));
    };
    // SAFETY: there are as many slots as a result of this kind takes.
    unsafe { slots.add(2).copy_from(result.as_ptr(), result.len()) };
    Status::Returned
}

fn empty_result(function: &Function) -> Option<Vec<u64>> {
    let (registry, id) = (function.runtime().registry(), function.id());
    let (role, returns_reference) = (registry[id].role, registry[id].signature.returns_reference);
    // A constructor may compile more.
    drop(registry);
    let ty = function.result_type();
    match ty.family() {
        _ if role == FuncRole::Constructor => None,
        Family::Object => Some(vec![ty.construct().ok()?.into_bits()]),
        _ if returns_reference => Some(ValueCell::new(ty).ok()?.reference().ok()?.into_slots().into()),
        _ => Some(Vec::new()),
    }
}
