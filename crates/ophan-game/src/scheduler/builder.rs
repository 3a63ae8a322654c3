//! The settings of a scheduler, and the engine that it makes from them.

use std::cell::RefCell;
use std::rc::Rc;

use ophan::{Dialect, Engine, EngineBuilder, LibraryPart};

use super::host::{Console, Core};
use super::round::Round;
use super::{Callback, Clock, Context, Host, Limits, Owner, Scheduler};
use crate::{Entry, Snapshot};

/// The settings of a [`Scheduler`]. Made by [`Scheduler::builder`].
#[must_use]
pub struct SchedulerBuilder {
    engine: EngineBuilder,
    console: Console,
    files: Snapshot,
    context: Context,
    fixed_rate: u32,
    limits: Limits,
}

impl SchedulerBuilder {
    pub(super) fn new() -> Self {
        // A game has its own `print` and its own loop, and a wall clock would make two runs differ.
        let omitted = [LibraryPart::Print, LibraryPart::Coroutines, LibraryPart::CommandLine, LibraryPart::Clock];
        Self {
            engine: omitted.into_iter().fold(Engine::builder().dialect(Self::dialect()), EngineBuilder::without),
            console: Box::new(|entry| eprintln!("{entry}")),
            files: Snapshot::default(),
            context: Context::Shared,
            fixed_rate: 60,
            limits: Limits::GAME,
        }
    }

    /// The AngelScript of games, in which `object.method` is a function and a module may be empty.
    #[doc(hidden)]
    pub fn dialect() -> Dialect {
        let mut dialect = Dialect::default();
        for option in ["bound_method_delegates", "script_names_first", "allow_empty_modules"] {
            dialect.set(option, "true").expect("these are switches");
        }
        dialect
    }

    /// Changes the settings of the engine, such as its back end.
    pub fn engine(self, change: impl FnOnce(EngineBuilder) -> EngineBuilder) -> Self {
        Self { engine: change(self.engine), ..self }
    }

    /// Gives each entry of the console to `console`, instead of printing it on standard error.
    pub fn console(self, console: impl FnMut(&Entry) + 'static) -> Self {
        Self { console: Box::new(console), ..self }
    }

    /// Loads scripts from these files.
    pub fn files(self, files: Snapshot) -> Self {
        Self { files, ..self }
    }

    /// Plays as a server or a client, which skips the scripts and callbacks that are tagged for the other.
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Sets the number of fixed steps in a second. The default is 60.
    pub fn fixed_rate(self, steps: u32) -> Self {
        Self { fixed_rate: steps.max(1), ..self }
    }

    /// Sets the fuel of one callback, and the bytes that scripts may hold. The defaults are 5,000,000 and 1 GiB.
    pub fn limits(self, fuel: u64, memory: usize) -> Self {
        Self { limits: Limits { fuel, memory }, ..self }
    }

    /// Makes the scheduler. Its engine has the part of the Script API that needs no world.
    pub fn build(self) -> ophan::Result<Scheduler> {
        let engine = Rc::new(self.engine.memory_limit(self.limits.memory).build()?);
        let host = Host(Rc::new(Core {
            engine: Rc::downgrade(&engine),
            meter: engine.meter(),
            context: self.context,
            clock: Clock::new(self.fixed_rate),
            game: Rc::new(Owner { limits: self.limits, of_mod: None }),
            files: RefCell::new(self.files),
            console: RefCell::new(self.console),
            roster: RefCell::default(),
            directory: Default::default(),
            library: RefCell::default(),
            events: RefCell::default(),
            coroutines: RefCell::default(),
            running: None.into(),
            agenda: Default::default(),
            state: Default::default(),
        }));
        engine.bind(|binder| crate::api::bind_core(binder, &host))?;
        Ok(Scheduler { host, rounds: [Callback::FixedUpdate, Callback::Update].map(Round::new), engine })
    }
}
