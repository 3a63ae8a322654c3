//! The engine: it owns the runtime, binds, and compiles.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::{Rc, Weak};
use std::time::Duration;

use ophan_check::Checker;
use ophan_ir::Probes;
use ophan_runtime::{AccountId, Owner, Runtime};
use ophan_types::ModuleId;

use crate::bind::spec::BoundTypes;
use crate::compile::Relation;
use crate::debug::Tracker;
use crate::glue::state::Loans;
use crate::library::Library;
use crate::module::Compiled;
use crate::profile::Recorder;
use crate::reference::Reference;
use crate::sandbox::Sandbox;
use crate::task::Jobs;
use crate::tiers::{self, Tiers};
use crate::{
    Backend, Binder, Data, Dialect, EngineBuilder, Error, Handle, HostType, InterruptHandle, Module, Reload, Report,
    Result, Source, TypeUsage,
};

pub(crate) type PragmaHook = dyn Fn(&str) -> Result<(), String>;

/// One world of bindings, modules and objects. Dropping it releases them all, which runs their destructors.
pub struct Engine {
    pub(crate) core: Rc<Core>,
}

/// What handles point to, weakly. One that is in use keeps it alive even if the engine is dropped meanwhile.
pub(crate) struct Core {
    pub bound: RefCell<BoundTypes>,
    /// By `ModuleId`.
    pub modules: RefCell<Vec<Rc<Compiled>>>,
    /// What stands there for each one that has been freed.
    pub vacant_module: Rc<Compiled>,
    /// Those that are discarded, but that something still needs.
    pub discarded: RefCell<Vec<ModuleId>>,
    pub is_reloading: Cell<bool>,
    pub is_reclaim_due: Cell<bool>,
    /// The index of the first module that was compiled with all of the bindings.
    pub first_with_all_bindings: Cell<usize>,
    pub jobs: Jobs,
    pub library: Library,
    /// The types and functions before this are the standard library's.
    pub end_of_library: ophan_types::Mark,
    pub loans: Loans,
    /// The engine has been dropped, and only a task or a call in progress keeps this.
    pub is_closed: Cell<bool>,
    pub tiers: Rc<Tiers>,
    pub checker: RefCell<Checker>,
    pub dialect: Dialect,
    pub pragma: Option<Box<PragmaHook>>,
    pub tracker: Option<Rc<Tracker>>,
    pub recorder: Option<Rc<Recorder>>,
    pub runtime: Owner,
}

impl Core {
    pub fn of(runtime: &Runtime) -> Result<Rc<Self>> {
        let Some(core) = runtime.embedder.get().and_then(Weak::upgrade) else { return Err(Error::EngineGone) };
        core.downcast().map_err(|_| Error::WrongEngine)
    }

    #[inline]
    pub fn upgrade(weak: &Weak<Self>) -> Result<Rc<Self>> {
        let Some(core) = weak.upgrade().filter(|core| !core.is_closed.get()) else { return Err(Error::EngineGone) };
        Ok(core)
    }
}

impl Engine {
    /// An engine with the standard library and the default settings.
    pub fn new() -> Self {
        Self::builder().build().expect("the standard library binds, and no folder has to be opened")
    }

    /// Starts from the default settings.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::new()
    }

    pub(crate) fn build(settings: EngineBuilder) -> Result<Self> {
        let mut binder = Binder::default();
        let library = Library::bind(&mut binder, settings.library)?;
        let runtime = Owner::new(settings.heap_checks);
        let bound = RefCell::default();
        binder.declare(&runtime, &bound)?;
        let end_of_library = runtime.registry().mark();
        runtime.set_budget(u64::MAX);
        runtime.set_memory_limit(AccountId::MAIN, settings.memory_limit);
        if let Some(depth) = settings.depth_limit {
            runtime.set_depth_limit(depth);
        }
        let tracker = settings.debugger.map(Tracker::new);
        let recorder = (settings.profile && tracker.is_none()).then(Rc::<Recorder>::default);
        let (backend, optimize, probes) = if let Some(tracker) = &tracker {
            runtime.set_observer(tracker.clone());
            (Backend::Vm, false, Probes::Statements)
        } else {
            recorder.iter().for_each(|recorder| runtime.set_observer(recorder.clone()));
            (settings.backend, settings.optimize, if recorder.is_some() { Probes::Calls } else { Probes::None })
        };
        let EngineBuilder { time_slicing, compiler_thread, .. } = settings;
        let tiers =
            Tiers::install(&runtime, tiers::Settings { backend, optimize, time_slicing, compiler_thread, probes });
        let core = Rc::new(Core {
            bound,
            modules: RefCell::default(),
            vacant_module: Rc::new(Compiled::vacant()),
            discarded: RefCell::default(),
            is_reloading: Cell::new(false),
            is_reclaim_due: Cell::new(false),
            first_with_all_bindings: Cell::new(0),
            jobs: Jobs::default(),
            library,
            end_of_library,
            loans: Loans::default(),
            is_closed: Cell::new(false),
            tiers,
            checker: RefCell::default(),
            dialect: settings.dialect,
            pragma: settings.pragma,
            tracker,
            recorder,
            runtime,
        });
        core.runtime.embedder.get_or_init(|| Rc::downgrade(&core) as Weak<dyn Any>);
        Ok(Self { core })
    }

    /// Adds what `bind` binds, for the modules that are compiled from now on. If any of it is wrong, none is added.
    ///
    /// # Errors
    /// [`Error::Bind`], with the name and the Rust line of the wrong binding.
    pub fn bind(&self, bind: impl FnOnce(&mut Binder)) -> Result<()> {
        let mut binder = Binder::default();
        bind(&mut binder);
        self.core.note_new_bindings();
        binder.declare(&self.core.runtime, &self.core.bound)
    }

    /// Compiles a module and gives its globals their values.
    ///
    /// # Errors
    /// [`Error::Compile`] if it has mistakes, and [`Error::Exception`] if the initialiser of a global raises one.
    pub fn load<'a>(&self, source: impl Into<Source<'a>>) -> Result<Module> {
        let module = self.compile(source)?;
        module.initialize()?;
        Ok(module)
    }

    /// Compiles a module and runs nothing. Bind its [`imports`](Module::imports), then
    /// [`initialize`](Module::initialize) it.
    ///
    /// # Errors
    /// [`Error::Compile`] if it has mistakes.
    pub fn compile<'a>(&self, source: impl Into<Source<'a>>) -> Result<Module> {
        self.core.compile(source.into(), Relation::Alone)
    }

    /// Loads a module whose `shared` classes, interfaces and functions every later module sees, as it sees bindings.
    /// This is how a host offers interfaces for scripts to implement, and base classes for them to extend.
    pub fn declare<'a>(&self, source: impl Into<Source<'a>>) -> Result<Module> {
        let module = self.load(source)?;
        module.publish(&self.core);
        Ok(module)
    }

    /// Compiles new builds of the `changed` modules, and of all that use their `shared` entities, from what `source_of`
    /// gives for each. Nothing else happens until the result is [applied](Reload::apply).
    pub fn reload<'a>(
        &self,
        changed: &[Module],
        source_of: impl FnMut(&Module) -> Result<Source<'a>>,
    ) -> Result<Reload> {
        Reload::prepare(&self.core, changed, source_of)
    }

    /// Evaluates an expression of type `R`, or runs statements if that is `()`. It sees what every module sees;
    /// [`Module::eval`] also sees one module.
    pub fn eval<R: Data>(&self, snippet: &str) -> Result<R> {
        self.core.eval(snippet, None)
    }

    /// Runs statements as a console does: a last expression may have any type, and is [described](crate::erased::describe).
    pub fn show(&self, snippet: &str) -> Result<Option<String>> {
        self.core.show(snippet, &[])
    }

    /// Finds a type that every module sees, from its name as a script writes it: `const array<Door@>@`.
    pub fn type_named(&self, name: &str) -> Result<TypeUsage> {
        TypeUsage::named(&self.core, name, &[])
    }

    /// Finds a type from its [`id`](TypeUsage::id).
    pub fn type_with_id(&self, id: u32) -> Option<TypeUsage> {
        TypeUsage::with_id(&self.core, id)
    }

    /// Compiles a module only for its errors and warnings.
    pub fn check<'a>(&self, source: impl Into<Source<'a>>) -> Vec<Report> {
        self.core.diagnose(source.into())
    }

    /// Moves a value of a bound type to the script heap.
    pub fn create<T: HostType>(&self, value: T) -> Result<Handle<T>> {
        Handle::create(&self.core, value)
    }

    /// Lends `state` to the bound functions that take a [`State<T>`](crate::State), while `during` calls scripts.
    pub fn lend<T: 'static, R>(&self, state: &mut T, during: impl FnOnce() -> R) -> R {
        self.core.loans.lend(state, during)
    }

    /// Allows scripts this much more fuel: about one unit for each turn of a loop and each call. Running out raises
    /// an exception that they cannot catch. `u64::MAX`, the default, is no limit.
    #[inline]
    pub fn set_budget(&self, fuel: u64) {
        self.core.runtime.set_budget(fuel);
    }

    /// The fuel that is left.
    pub fn budget(&self) -> u64 {
        self.core.runtime.budget()
    }

    /// A way to spend that fuel outside a script.
    pub fn meter(&self) -> crate::Meter {
        crate::Meter(Rc::downgrade(&self.core))
    }

    /// A way to stop this engine's scripts from another thread.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        self.core.runtime.interrupt_handle()
    }

    /// Changes the cap on the script heap.
    pub fn set_memory_limit(&self, bytes: usize) {
        self.core.runtime.set_memory_limit(AccountId::MAIN, bytes);
    }

    /// The bytes that count against that cap.
    pub fn memory_used(&self) -> usize {
        self.core.runtime.memory_used(AccountId::MAIN)
    }

    /// Makes a sandbox that allows these API groups, and this many bytes apart from the engine's own cap.
    pub fn sandbox(&self, groups: &[&str], memory_limit: usize) -> Result<Sandbox> {
        Sandbox::new(&self.core, groups, memory_limit)
    }

    /// Runs `during` outside any sandbox that is running.
    pub fn outside_sandbox<R>(&self, during: impl FnOnce() -> R) -> R {
        self.core.runtime.within(None, during)
    }

    /// Spends about this long making functions ready for the VM, so that their first calls do not pause, and says
    /// whether all are ready. It suits a loading screen, or the spare time of a frame. With [`Backend::Jit`] it does
    /// nothing. Once a host has called it, a reload also leaves the freeing of the old build to the next call.
    pub fn warm_up(&self, time: Duration) -> bool {
        if self.core.is_reclaim_due.take() {
            self.core.reclaim();
        }
        self.core.tiers.warm_up(&self.core.runtime, time)
    }

    /// For how long in all this thread has been held up by making functions ready to run, and by the collections
    /// that allocating brings on. Compare two readings to see what a frame has paid.
    pub fn time_paused(&self) -> Duration {
        self.core.runtime.time_paused()
    }

    /// Frees all garbage cycles now. Allocation does that by itself, in small steps.
    pub fn collect_garbage(&self) {
        self.core.runtime.collect_garbage();
        self.core.reclaim();
    }

    /// Drops the engine, and gives how many bytes of its heap outlive it. That is zero unless the host still holds a
    /// task, a string or an erased value, a [`Trace`](crate::erased::Trace) leaves a handle out, or destructors never
    /// stop making objects.
    pub fn shut_down(self) -> usize {
        let core = self.core.clone();
        drop(self);
        // The rest of the core goes first, as it does when it is dropped.
        let runtime = Rc::try_unwrap(core).map(|core| core.runtime);
        runtime.map_or_else(|core| core.runtime.bytes_in_use().max(1), Owner::shut_down)
    }

    /// Says that the process ends with the engine, which may then leave the compiler's memory to the system.
    #[doc(hidden)]
    pub fn expect_exit(&self) {
        self.core.tiers.is_exiting.set(true);
    }

    /// Describes the bound functions and types, and lets a host call those functions with dynamic values.
    pub fn bindings(&self) -> crate::reflect::Bindings {
        crate::reflect::Bindings::new(&self.core)
    }

    /// A reference of all that is bound, in Markdown.
    pub fn reference(&self) -> String {
        Reference::new(&self.core.runtime.registry()).markdown()
    }

    /// All that is bound as script declarations: the `as.predefined` file that AngelScript's editor plugins read.
    pub fn predefined(&self) -> String {
        Reference::new(&self.core.runtime.registry()).predefined()
    }

    /// A copy of what is declared, for Ophan's own editor tools. It is not part of the API.
    #[doc(hidden)]
    pub fn declarations(&self) -> ophan_check::Host {
        let Core { runtime, checker, dialect, .. } = &*self.core;
        ophan_check::Host::new(runtime.registry().clone(), checker.borrow().clone(), dialect.0.clone())
    }

    /// Flushes what `print` has written to the [`output`](EngineBuilder::output).
    pub fn flush_output(&self) -> std::io::Result<()> {
        self.core.library.flush()
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("memory_used", &self.memory_used()).finish_non_exhaustive()
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Engine {
    /// Destructors run here, while the handles that their bound functions use still find the core.
    fn drop(&mut self) {
        self.core.runtime.tidying(|| self.core.runtime.release_all());
        self.core.is_closed.set(true);
        self.core.tiers.close();
        drop(self.flush_output());
    }
}
