//! Keeps one party's scripts, such as a mod's, to memory and API groups of their own, whoever calls them and whichever
//! module they call.

use std::fmt;
use std::rc::{Rc, Weak};

use ophan_runtime::sandbox::{Denials, Walls, Warden};
use ophan_runtime::{AccountId, Exception};
use ophan_types::TypeKind;

use crate::engine::Core;
use crate::module::Compiled;
use crate::{Error, Result};

/// An account for memory, and a list of API groups. [`Engine::sandbox`](crate::Engine::sandbox) makes one.
///
/// [`Source::groups`](crate::Source::groups) keeps a module from naming a function. This also keeps it from reaching
/// one through a module that may. Scripts are inside it during [`run`](Self::run), and during any call of a module that
/// is [confined](crate::Source::sandbox) to it. Such a call adds its denials to the caller's, and a task keeps those
/// that were in force when it was made.
///
/// Where the collector or a reload ends an object, its destructor runs in the sandbox that it was made in, or outside all.
#[derive(Clone)]
pub struct Sandbox {
    core: Weak<Core>,
    walls: Rc<Walls>,
    pub(crate) groups: Rc<[String]>,
}

impl Sandbox {
    pub(crate) fn new(core: &Rc<Core>, groups: &[&str], memory_limit: usize) -> Result<Self> {
        let walls = core.runtime.new_sandbox(groups, memory_limit);
        let walls = walls.ok_or_else(|| Error::lookup("the engine has too many sandboxes".into()))?;
        Ok(Self { core: Rc::downgrade(core), walls, groups: groups.iter().map(|&group| group.into()).collect() })
    }

    /// Runs `during`, in which scripts allocate from this sandbox's account, and get an exception from any function
    /// of another API group that was bound before the sandbox was made.
    pub fn run<R>(&self, during: impl FnOnce() -> R) -> R {
        self.walls.has_refused.set(false);
        let Some(core) = self.core.upgrade() else { return during() };
        let faults = core.runtime.memory_faults.get();
        let result = core.runtime.within(Some(&self.walls), during);
        self.walls.has_run_out.set(core.runtime.memory_faults.get() != faults);
        result
    }

    /// Whether a script ran out of memory in the latest [`run`](Self::run), even if it caught that.
    pub fn has_run_out_of_memory(&self) -> bool {
        self.walls.has_run_out.get()
    }

    /// Whether it has refused a call since the latest [`run`](Self::run) began.
    pub fn has_refused(&self) -> bool {
        self.walls.has_refused.get()
    }

    /// The bytes that count against its limit.
    pub fn memory_used(&self) -> usize {
        self.core.upgrade().map_or(0, |core| core.runtime.memory_used(self.id()))
    }

    /// Only the first counts, and it must come before any module is confined.
    #[doc(hidden)]
    pub fn set_warden(&self, warden: impl Warden + 'static) {
        self.walls.warden.get_or_init(|| Box::new(warden));
    }

    /// For an exception that its warden is shown.
    #[doc(hidden)]
    pub fn error(&self, exception: &Exception) -> Error {
        self.core.upgrade().map_or(Error::EngineGone, |core| core.uncaught(exception.clone()))
    }

    /// As a [`Blame`](crate::internal::Blame) names it.
    #[doc(hidden)]
    pub fn id(&self) -> AccountId {
        self.walls.account
    }

    /// From now on, a call of a module that has been confined to it so far does nothing.
    #[doc(hidden)]
    pub fn end_term(&self) {
        self.walls.term.update(|term| term.wrapping_add(1));
    }

    /// Those that are in force, if some are another sandbox's.
    #[doc(hidden)]
    pub fn foreign_denials(&self) -> Option<Denials> {
        self.core.upgrade().map(|core| core.runtime.denials()).filter(|denials| denials.has_others_than(self.id()))
    }

    /// Adds some that it has given, while `during` runs.
    #[doc(hidden)]
    pub fn with_denials<R>(&self, denials: &Denials, during: impl FnOnce() -> R) -> R {
        let Some(core) = self.core.upgrade() else { return during() };
        core.runtime.with_denials(denials, during)
    }

    pub(crate) fn check_engine(&self, core: &Core) -> Result<()> {
        if std::ptr::eq(self.core.as_ptr(), core) { Ok(()) } else { Err(Error::WrongEngine) }
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox").field("memory_used", &self.memory_used()).finish_non_exhaustive()
    }
}

impl Core {
    /// Puts a new module's functions in its sandbox, and notes whose `shared` code it has declared again.
    pub(crate) fn confine(&self, module: &Compiled) {
        let Some(Sandbox { walls, .. }) = &module.sandbox else { return };
        let is_foreign = |name: &str| walls.warden.get().is_some_and(|warden| !warden.owns(name));
        let foreign = module.sources.files().filter(|(_, file)| is_foreign(file.name())).map(|(id, _)| id);
        self.tiers.confine(module.checked.id, walls.tenancy(), foreign.collect());

        let registry = self.runtime.registry();
        let types = module.checked.types.iter().map(|&id| &registry[id]);
        let constructors = types.filter(|it| matches!(it.kind, TypeKind::Class)).flat_map(|class| &class.constructors);
        for &id in constructors.chain(&module.checked.functions).filter(|&&id| registry[id].traits.is_shared) {
            let other = self.tiers.tenancy_of(&registry, id).filter(|other| other.sandbox != walls.account);
            other.and_then(|it| self.runtime.sandbox(it.sandbox)).inspect(|it| it.share(&registry, id, walls.account));
        }
    }
}
