//! Keeps one party's scripts, such as a mod's, to memory and API groups of their own, whichever module they call.

use std::cell::{Cell, OnceCell};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::{Rc, Weak};

use ophan_runtime::{AccountId, Entry, Exception, Function, Runtime, Status};
use ophan_types::FuncId;

use crate::engine::Core;
use crate::{Error, Result};

/// An account for memory, and a list of API groups. [`Engine::sandbox`](crate::Engine::sandbox) makes one.
///
/// [`Source::groups`](crate::Source::groups) keeps a module from naming a function. This also keeps it from reaching
/// one through a module that may. Where the collector or a reload ends an object, its destructor runs in the sandbox that
/// it was made in, or outside all.
pub struct Sandbox(Rc<Walls>);

pub(crate) struct Walls {
    core: Weak<Core>,
    account: AccountId,
    /// The functions that it may not call, with their shims.
    denied: Box<[(FuncId, Entry)]>,
    has_refused: Cell<bool>,
    has_run_out: Cell<bool>,
    around_strays: OnceCell<Box<Around>>,
}

type Around = dyn Fn(bool, &mut dyn FnMut());

impl Sandbox {
    pub(crate) fn new(core: &Rc<Core>, groups: &[&str], memory_limit: usize) -> Result<Self> {
        let account = core.runtime.new_account(memory_limit);
        let account = account.ok_or_else(|| Error::lookup("the engine has too many sandboxes".into()))?;
        let registry = core.runtime.registry();
        let denied = registry.functions().filter(|(_, def)| {
            let is_template =
                !def.type_parameters.is_empty() || def.owner.is_some_and(|it| registry[it].template.is_some());
            !def.group.is_empty() && !groups.contains(&&*def.group) && !is_template
        });
        let denied = core.within(None, || denied.map(|(id, _)| (id, core.runtime.function(id).entry.get())).collect());
        let (has_refused, has_run_out, around_strays) = Default::default();
        let walls =
            Rc::new(Walls { core: Rc::downgrade(core), account, denied, has_refused, has_run_out, around_strays });
        core.all_walls.borrow_mut().insert(account, walls.clone());
        core.runtime.confine.set(Some(confine_destructors));
        Ok(Self(walls))
    }

    /// Has `around` call the destructors for which the collector or a reload enters this sandbox (with `true`), or
    /// leaves it for none. Without this they spend the fuel of whatever script is running.
    #[doc(hidden)]
    pub fn wrap_stray_destructors(&self, around: impl Fn(bool, &mut dyn FnMut()) + 'static) {
        self.0.around_strays.get_or_init(|| Box::new(around));
    }

    /// Runs `during`, in which scripts allocate from this sandbox's account, and get an exception from any function
    /// of another API group that was bound before the sandbox was made.
    pub fn run<R>(&self, during: impl FnOnce() -> R) -> R {
        self.0.has_refused.set(false);
        let Some(core) = self.0.core.upgrade() else { return during() };
        let faults = core.runtime.memory_faults.get();
        let result = core.within(Some(self.0.clone()), during);
        self.0.has_run_out.set(core.runtime.memory_faults.get() != faults);
        result
    }

    /// Whether a script ran out of memory in the latest [`run`](Self::run), even if it caught that.
    pub fn has_run_out_of_memory(&self) -> bool {
        self.0.has_run_out.get()
    }

    /// Whether it has refused a call since the latest [`run`](Self::run) began.
    pub fn has_refused(&self) -> bool {
        self.0.has_refused.get()
    }

    /// The bytes that count against its limit.
    pub fn memory_used(&self) -> usize {
        self.0.core.upgrade().map_or(0, |core| core.runtime.memory_used(self.0.account))
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox").field("memory_used", &self.memory_used()).finish_non_exhaustive()
    }
}

impl Core {
    /// Runs `during` inside some walls, or outside all.
    pub(crate) fn within<R>(&self, walls: Option<Rc<Walls>>, during: impl FnOnce() -> R) -> R {
        struct Restore<'a>(&'a Core, Option<Rc<Walls>>);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.switch(self.1.take());
            }
        }
        let _restore = Restore(self, self.switch(walls));
        during()
    }

    /// Swaps entries in the function table, so that a call which is allowed pays for no check.
    fn switch(&self, walls: Option<Rc<Walls>>) -> Option<Rc<Walls>> {
        let outer = self.walls.replace(walls.clone());
        for &(id, shim) in outer.iter().flat_map(|outer| &outer.denied) {
            self.runtime.function(id).entry.set(shim);
        }
        for &(id, _) in walls.iter().flat_map(|walls| &walls.denied) {
            self.runtime.function(id).entry.set(refuse);
        }
        self.runtime.switch_account(walls.map_or(AccountId::MAIN, |walls| walls.account));
        outer
    }
}

fn confine_destructors(runtime: &Runtime, account: AccountId, destructors: &mut dyn FnMut()) {
    let Ok(core) = Core::of(runtime) else { return destructors() };
    let (outer, inner) = (core.walls.borrow().clone(), core.all_walls.borrow().get(&account).cloned());
    if outer.as_ref().map_or(AccountId::MAIN, |walls| walls.account) == account {
        return destructors();
    }
    let faults = runtime.memory_faults.get();
    let around = inner.as_ref().or(outer.as_ref()).and_then(|walls| walls.around_strays.get());
    core.within(inner.clone(), || match around {
        // A panic must not unwind through compiled code.
        Some(around) => drop(catch_unwind(AssertUnwindSafe(|| around(inner.is_some(), destructors)))),
        None => destructors(),
    });
    // They are not the fault of whoever was running.
    runtime.memory_faults.set(faults);
}

/// Follows the convention for any signature, since it touches no slot.
extern "C" fn refuse(function: &Function, _slots: *mut u64) -> Status {
    let runtime = function.runtime();
    if let Some(walls) = Core::of(runtime).ok().and_then(|core| core.walls.borrow().clone()) {
        walls.has_refused.set(true);
    }
    let message = {
        let registry = runtime.registry();
        format!("`{}` needs the permission `{}`", registry.function_name(function.id()), registry[function.id()].group)
    };
    runtime.raise(Exception::new(message))
}
