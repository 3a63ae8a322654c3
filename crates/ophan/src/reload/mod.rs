//! Replaces modules by new builds of themselves, and keeps their state.
//!
//! The new build is compiled beside the old one. [`pairing`] finds what stands for what, [`variables`] decides where
//! each value comes from, and [`swap`] moves the heap, runs the new initialisers, and then commits or goes back.

mod imports;
mod initializers;
mod likeness;
mod pairing;
mod report;
mod swap;
mod tasks;
mod variables;

use std::fmt;
use std::rc::Rc;

use ophan_runtime::Tracer;
use ophan_types::{Declarations, ModuleId};
use rustc_hash::FxHashSet;

pub use self::report::{Loss, Reloaded};
use crate::compile::Relation;
use crate::engine::Core;
use crate::{Error, Module, Result, ScriptObject, Source, Uncaught};

/// What a host may do while a [`Reload`] is applied.
pub trait ReloadHost {
    /// Reports the [erased](crate::erased) values and objects that the host keeps outside any script object, so that
    /// they follow the reload. It is called more than once.
    fn trace(&mut self, _tracer: &mut Tracer<'_>) {}

    /// Calls `script`, which runs initialisers or an `OnReload` of a new build. If they are those of an adopted object,
    /// its [number](Reload::adopt) is given. This is the place to set a budget, or to enter a sandbox.
    fn run(&mut self, _module: &Module, _adopted: Option<usize>, script: &mut dyn FnMut()) {
        script();
    }

    /// Follows the [`run`](Self::run) of an `OnReload` that has raised. That is also in [`Reloaded::exceptions`].
    fn on_exception(&mut self, _module: &Module, _uncaught: &Uncaught) {}

    /// The reload can no longer fail. This is the last moment at which the old builds can be called.
    fn before_commit(&mut self) {}
}

impl ReloadHost for () {}

/// New builds of some modules, compiled but not yet in use. Dropping it leaves everything as it was.
#[must_use = "nothing changes until it is applied"]
pub struct Reload {
    core: Rc<Core>,
    /// Each old module and its new build.
    modules: Vec<(Module, Module)>,
    old: Declarations,
    /// The `shared` entities of the old modules, which the new ones must not find.
    withdrawn: Declarations,
    adopted: Vec<(ScriptObject, Vec<String>)>,
    keeps_state: bool,
}

impl Reload {
    pub(crate) fn prepare<'s>(
        core: &Rc<Core>,
        changed: &[Module],
        mut source_of: impl FnMut(&Module) -> Result<Source<'s>>,
    ) -> Result<Self> {
        let old_modules = with_sharers(core, changed)?;
        if core.is_reloading.replace(true) {
            return Err(Error::lookup("another reload has not been applied yet".into()));
        }
        core.tiers.settle_heirs();
        let old = core.runtime.registry().declarations_of(&old_modules.iter().map(Module::id).collect());
        let withdrawn = core.checker.borrow_mut().withdraw(&core.runtime.registry(), &old);
        let mut reload =
            Self { core: core.clone(), modules: Vec::new(), old, withdrawn, adopted: Vec::new(), keeps_state: true };
        for old in old_modules {
            let mut source = source_of(&old)?;
            source.groups = source.groups.or_else(|| old.compiled.groups.clone());
            source.sandbox = source.sandbox.or_else(|| old.compiled.sandbox.clone());
            let new = core.compile(source, Relation::Replaces(&old.compiled, &reload.old))?;
            reload.modules.push((old, new));
        }
        Ok(reload)
    }

    /// Each old module with its new build. An import of a new build is bound as the old one's imports from that place
    /// were, unless you [bind](crate::Import::bind) it first.
    pub fn modules(&self) -> &[(Module, Module)] {
        &self.modules
    }

    /// Says that the host looks after this object, and gives it a number, counted from zero. The fields in `keep` keep
    /// their values even if their initialisers were edited, and calling its `OnReload` is left to the host.
    pub fn adopt(&mut self, object: &ScriptObject, keep: impl IntoIterator<Item = String>) -> usize {
        self.adopted.push((object.clone(), keep.into_iter().collect()));
        self.adopted.len() - 1
    }

    /// Makes the new builds start afresh: no object, global or task of the old ones is kept.
    pub fn forget_state(&mut self) {
        self.keeps_state = false;
    }

    /// Puts the new builds in the place of the old ones. After an error, the old code runs on with its old state.
    pub fn apply(self) -> Result<Reloaded> {
        self.apply_with(&mut ())
    }

    /// As [`apply`](Self::apply), for a host that keeps erased values, or that prepares for each run of script code.
    pub fn apply_with(mut self, host: &mut dyn ReloadHost) -> Result<Reloaded> {
        let core = self.core.clone();
        if !core.runtime.is_at_rest() {
            return Err(Error::lookup("a module cannot be reloaded while a script is running".into()));
        }
        self.modules.iter().try_for_each(|(old, new)| old.core().and(new.core()).map(drop))?;
        // Nothing is freed while a script may be running.
        core.runtime.running(|| core.runtime.tidying(|| swap::run(&mut self, host)))
    }
}

impl Drop for Reload {
    fn drop(&mut self) {
        let core = &self.core;
        self.modules.iter().for_each(|(_, new)| new.retire(core));
        let abandoned: FxHashSet<_> = self.modules.iter().map(|(_, new)| new.id()).collect();
        {
            let (registry, mut checker) = (core.runtime.registry(), core.checker.borrow_mut());
            if !abandoned.is_empty() {
                checker.withdraw(&registry, &registry.declarations_of(&abandoned));
            }
            self.withdrawn.types.retain(|&id| registry.has_type(id));
            self.withdrawn.functions.retain(|&id| registry.has_function(id));
            checker.share_again(&registry, &self.withdrawn);
        }
        self.adopted.clear();
        core.is_reloading.set(false);
        // The frame of a reload is long enough. A host that warms up will do so in the next.
        if core.tiers.has_warmed_up() { core.is_reclaim_due.set(true) } else { core.reclaim() }
    }
}

impl fmt::Debug for Reload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.modules.iter().map(|(old, _)| old)).finish()
    }
}

/// These modules and all that use their `shared` entities, in the order in which they were compiled.
fn with_sharers(core: &Rc<Core>, changed: &[Module]) -> Result<Vec<Module>> {
    let id_of =
        |module: &Module| if Rc::ptr_eq(&module.core()?, core) { Ok(module.id()) } else { Err(Error::WrongEngine) };
    let mut ids = changed.iter().map(id_of).collect::<Result<FxHashSet<ModuleId>>>()?;
    let (modules, first) = (core.modules.borrow(), ids.iter().min().map_or(usize::MAX, |id| id.index()));
    let mut found = Vec::new();
    // A module uses only earlier ones.
    for compiled in modules.iter().skip(first) {
        if !ids.contains(&compiled.checked.id) && compiled.uses.is_disjoint(&ids) {
            continue;
        }
        ids.insert(compiled.checked.id);
        if compiled.is_published.get() {
            return Err(Error::lookup(format!(
                "`{}` is declared to all modules, so it cannot be reloaded",
                compiled.name
            )));
        }
        found.extend(
            (!compiled.is_discarded.get() && !compiled.is_snippet).then(|| Module::new(core, compiled.clone())),
        );
    }
    Ok(found)
}

impl Module {
    /// Replaces this module by a new build, which takes over its objects, globals and tasks, and which this handle is
    /// to from then on. Other handles to the old build, and to its functions and classes, give errors.
    ///
    /// A module whose `shared` entities others use is reloaded with those, by [`Engine::reload`](crate::Engine::reload).
    pub fn reload<'a>(&mut self, source: impl Into<Source<'a>>) -> Result<Reloaded> {
        let mut source = Some(source.into());
        let source_of = |other: &Self| {
            let message =
                || format!("`{}` shares with `{}`, so both must be reloaded together", other.name(), self.name());
            source.take().ok_or_else(|| Error::lookup(message()))
        };
        let reloaded = Reload::prepare(&self.core()?, std::slice::from_ref(self), source_of)?.apply()?;
        *self = reloaded.modules()[0].clone();
        Ok(reloaded)
    }
}
