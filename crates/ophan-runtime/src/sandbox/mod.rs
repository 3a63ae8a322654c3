//! Keeps one party's scripts, such as a mod's, to memory and API groups of their own.
//!
//! A denied function's entry in the function table is swapped, so a call that is allowed pays for no check. The host
//! enters a sandbox with [`Runtime::within`], and a script by calling one of its functions, which is a [`visit`].

mod tenancy;
pub mod visit;

use std::cell::{Cell, OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use ophan_types::{FuncId, Registry};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::tenancy::SharedCode;
pub use self::tenancy::Tenancy;
use self::visit::{Terms, Visit};
use crate::link::Link;
use crate::{AccountId, Blame, Exception, Function, Runtime, Status};

/// One sandbox. Its account is also its id.
pub struct Walls {
    pub account: AccountId,
    /// In the order of their ids.
    denied: Box<[Link<Function>]>,
    pub has_refused: Cell<bool>,
    pub has_run_out: Cell<bool>,
    /// How many times the host has closed it to the modules that it had.
    pub term: Cell<u32>,
    /// Other sandboxes that have declared some of its `shared` code too, and so run that at their own expense.
    sharers: RefCell<FxHashSet<(AccountId, SharedCode)>>,
    pub warden: OnceCell<Box<dyn Warden>>,
}

/// What a host that knows whose a sandbox is may add to it.
pub trait Warden {
    /// Whose it is, for a message.
    fn name(&self) -> String;

    /// Whether a file that one of its modules includes is its own. `shared` code in any other is not confined.
    fn owns(&self, file: &str) -> bool;

    /// A visit begins, or goes on after a wait. `this` is the address of the object that was called, or zero.
    fn admit(&self, this: usize) -> Terms;

    /// A visit that [paid](Terms::Pays) ends, or begins to wait. Says whether the warden has dealt with its exception.
    fn dismiss(&self, exception: Option<&Exception>) -> bool;

    /// Calls the destructors for which the collector or a reload enters the sandbox, or else leaves it for none.
    fn run_strays(&self, is_entering: bool, destructors: &mut dyn FnMut());
}

/// Some sandboxes, each once, whose denials add up.
#[derive(Clone, Default)]
pub struct Denials(SmallVec<[Rc<Walls>; 1]>);

impl std::fmt::Debug for Denials {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.iter().map(|walls| walls.account)).finish()
    }
}

pub(crate) struct Sandboxes {
    /// Every one that was made, since its objects and its code may outlive the host's handle.
    all: RefCell<FxHashMap<AccountId, Rc<Walls>>>,
    /// The bits of the [`Tenancy`] that was entered last, whose functions need no visit.
    pub innermost: Cell<u64>,
    in_force: RefCell<Denials>,
    visits: RefCell<Vec<Visit>>,
}

impl Sandboxes {
    pub fn new() -> Self {
        let (all, in_force, visits) = Default::default();
        Self { all, innermost: Cell::new(Tenancy::NONE.bits()), in_force, visits }
    }

    fn depth(&self) -> usize {
        self.in_force.borrow().0.len()
    }

    fn deny(&self, walls: &Rc<Walls>) {
        let Denials(in_force) = &mut *self.in_force.borrow_mut();
        if !in_force.iter().any(|it| Rc::ptr_eq(it, walls)) {
            walls.deny();
            in_force.push(walls.clone());
        }
    }

    /// Takes back all denials but those of the first `depth` sandboxes.
    fn lift(&self, depth: usize) {
        let Denials(in_force) = &mut *self.in_force.borrow_mut();
        if in_force.len() > depth {
            in_force.drain(depth..).for_each(|walls| walls.denied.iter().for_each(|function| function.allow()));
            in_force.iter().for_each(|walls| walls.deny());
        }
    }

    fn replace(&self, denials: &Denials) {
        self.lift(0);
        denials.0.iter().for_each(|walls| self.deny(walls));
    }
}

impl Denials {
    pub fn has_others_than(&self, sandbox: AccountId) -> bool {
        self.0.iter().any(|walls| walls.account != sandbox)
    }
}

impl Walls {
    /// That of a module which is confined to it now.
    pub fn tenancy(&self) -> Tenancy {
        Tenancy { sandbox: self.account, term: self.term.get() }
    }

    /// Notes that a module of another sandbox has declared this function again, or its class.
    pub fn share(&self, registry: &Registry, function: FuncId, with: AccountId) {
        let mut sharers = self.sharers.borrow_mut();
        if sharers.len() == sharers.capacity() {
            sharers.retain(|(_, code)| code.exists(registry));
        }
        sharers.extend(SharedCode::of(registry, function).map(|code| (with, code)));
    }

    fn deny(&self) {
        self.denied.iter().for_each(|function| function.entry.set(refuse));
    }

    fn denies(&self, id: FuncId) -> bool {
        self.denied.binary_search_by_key(&id, |function| function.id()).is_ok()
    }

    /// Gives nothing without a warden, or if it panics: that must not unwind through compiled code.
    fn ask<R>(&self, question: impl FnOnce(&dyn Warden) -> R) -> Option<R> {
        let warden = self.warden.get()?;
        catch_unwind(AssertUnwindSafe(|| question(&**warden))).ok()
    }
}

/// Calls its function even if a host's code panics.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

impl Runtime {
    /// Makes a sandbox that denies the functions bound so far in any other API group, unless there are too many.
    pub fn new_sandbox(&self, groups: &[&str], memory_limit: usize) -> Option<Rc<Walls>> {
        let (account, registry) = (self.new_account(memory_limit)?, self.registry());
        let denied = registry.functions().filter(|(_, def)| {
            let is_template =
                !def.type_parameters.is_empty() || def.owner.is_some_and(|it| registry[it].template.is_some());
            !def.group.is_empty() && !groups.contains(&&*def.group) && !is_template
        });
        let denied = denied.map(|(id, _)| Link::new(self.function(id))).collect();
        let (has_refused, has_run_out, term, sharers, warden) = Default::default();
        let walls = Rc::new(Walls { account, denied, has_refused, has_run_out, term, sharers, warden });
        self.sandboxes.all.borrow_mut().insert(account, walls.clone());
        Some(walls)
    }

    pub fn has_sandboxes(&self) -> bool {
        !self.sandboxes.all.borrow().is_empty()
    }

    pub fn sandbox(&self, id: AccountId) -> Option<Rc<Walls>> {
        self.sandboxes.all.borrow().get(&id).cloned()
    }

    /// Runs `during` inside one sandbox of this runtime and no other, or outside all.
    pub fn within<R>(&self, walls: Option<&Rc<Walls>>, during: impl FnOnce() -> R) -> R {
        let (sandboxes, tenancy) = (&self.sandboxes, walls.map_or(Tenancy::NONE, |walls| walls.tenancy()));
        let (denials, innermost) = (self.denials(), sandboxes.innermost.replace(tenancy.bits()));
        let account = self.switch_account(tenancy.sandbox);
        let _restore = Finally(|| {
            sandboxes.replace(&denials);
            sandboxes.innermost.set(innermost);
            self.switch_account(account);
        });
        sandboxes.replace(&Denials(walls.into_iter().cloned().collect()));
        during()
    }

    /// Those that are in force, for a call that is made later.
    pub fn denials(&self) -> Denials {
        self.sandboxes.in_force.borrow().clone()
    }

    /// Adds some of this runtime's to those in force while `during` runs.
    pub fn with_denials<R>(&self, denials: &Denials, during: impl FnOnce() -> R) -> R {
        let depth = self.sandboxes.depth();
        let _restore = Finally(|| self.sandboxes.lift(depth));
        denials.0.iter().for_each(|walls| self.sandboxes.deny(walls));
        during()
    }

    /// Calls the destructors of a [stray](Self::tidying) in the sandbox whose account pays for it, or outside all.
    pub(crate) fn confine_destructors(&self, account: AccountId, destructors: &mut dyn FnMut()) {
        let (inner, outer) = (self.sandbox(account), self.denials().0.pop());
        let innermost = Tenancy::from_bits(self.sandboxes.innermost.get());
        if innermost.sandbox == account && self.sandboxes.depth() == usize::from(inner.is_some()) {
            return destructors();
        }
        let faults = self.memory_faults.get();
        self.within(inner.as_ref(), || {
            match inner.as_ref().or(outer.as_ref()).filter(|it| it.warden.get().is_some()) {
                Some(walls) => _ = walls.ask(|warden| warden.run_strays(inner.is_some(), destructors)),
                None => destructors(),
            }
        });
        // They are not the fault of whoever was running.
        self.memory_faults.set(faults);
    }
}

/// Follows the convention for any signature, since it touches no slot.
extern "C" fn refuse(function: &Function, _slots: *mut u64) -> Status {
    let (runtime, id) = (function.runtime(), function.id());
    let mut message = {
        let registry = runtime.registry();
        format!("`{}` needs the permission `{}`", registry.function_name(id), registry[id].group)
    };
    let Denials(mut denying) = runtime.denials();
    denying.retain(|walls| walls.denies(id));
    if let Some(payer) = denying.iter().find(|walls| walls.account == runtime.paying_account()) {
        payer.has_refused.set(true);
        return runtime.raise(Exception::new(message));
    }
    let name = denying.last().and_then(|walls| walls.ask(|warden| warden.name()));
    message.extend(name.map(|name| format!(", which {name} lacks")));
    runtime.raise(Exception::new(message).blaming(Blame::Nobody))
}
