//! The settings of a new engine.

use std::io::Write;
use std::path::PathBuf;

use ophan_runtime::HeapChecks;

use crate::debug::Debugger;
use crate::engine::PragmaHook;
use crate::library::Settings;
use crate::{Backend, Dialect, Engine, LibraryPart, Result};

/// Made by [`Engine::builder`].
#[must_use]
pub struct EngineBuilder {
    pub(crate) backend: Backend,
    pub(crate) optimize: bool,
    pub(crate) time_slicing: bool,
    pub(crate) compiler_thread: bool,
    pub(crate) dialect: Dialect,
    pub(crate) pragma: Option<Box<PragmaHook>>,
    pub(crate) memory_limit: usize,
    pub(crate) heap_checks: HeapChecks,
    pub(crate) depth_limit: Option<u32>,
    pub(crate) library: Settings,
    pub(crate) debugger: Option<Box<dyn Debugger>>,
    pub(crate) profile: bool,
}

impl EngineBuilder {
    pub(crate) fn new() -> Self {
        Self {
            backend: Backend::default(),
            optimize: true,
            time_slicing: false,
            compiler_thread: true,
            dialect: Dialect::default(),
            pragma: None,
            memory_limit: 1 << 30,
            heap_checks: HeapChecks::default(),
            depth_limit: None,
            library: Settings::default(),
            debugger: None,
            profile: false,
        }
    }

    /// Chooses how scripts run. Every back end gives the same results.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// With `false`, [`Backend::Auto`] starts no thread: a script waits while what is hot is compiled, and so moves to
    /// machine code at the same point in every run. That also happens where no thread can be started.
    pub fn compiler_thread(self, compiler_thread: bool) -> Self {
        Self { compiler_thread, ..self }
    }

    /// Turns the optimiser off, or on again.
    pub fn optimize(self, optimize: bool) -> Self {
        Self { optimize, ..self }
    }

    /// Allows [`Task::resume_for`](crate::Task::resume_for). A script may then be paused in any loop while the host
    /// changes its objects, so the optimiser can assume less, and loops run a little slower.
    pub fn time_slicing(self, time_slicing: bool) -> Self {
        Self { time_slicing, ..self }
    }

    /// Sets the language's switches, and the words that `#if` knows.
    pub fn dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// Gives `hook` the text of each `#pragma`. An `Err` is a compile error there. Without a hook they are ignored.
    pub fn pragma(self, hook: impl Fn(&str) -> Result<(), String> + 'static) -> Self {
        Self { pragma: Some(Box::new(hook)), ..self }
    }

    /// Caps the script heap; going past it is a script exception. The default is 1 GiB, and the most is 15.
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// For tests: collects garbage whenever an object is made, and poisons freed memory, so that a mistake in Ophan or
    /// in a [`Trace`](crate::erased::Trace) shows at once. A heap of more than some hundred objects gets a small step
    /// of the collector each time instead. Scripts run many times slower.
    pub fn stress_heap(mut self, is_stressed: bool) -> Self {
        self.heap_checks.is_stressed = is_stressed;
        self
    }

    /// For memory checkers such as Valgrind: with `false`, each object is an allocation of its own from the system's
    /// allocator, whatever the program's global one is. Scripts give the same results, more slowly.
    pub fn pool_objects(mut self, is_pooled: bool) -> Self {
        self.heap_checks.is_unpooled = !is_pooled;
        self
    }

    /// Caps how deep script calls may nest; going past it is a script exception. The default is 100,000.
    pub fn depth_limit(self, calls: u32) -> Self {
        Self { depth_limit: Some(calls), ..self }
    }

    /// Sends `print` and `println` here instead of to standard output.
    pub fn output(mut self, output: impl Write + 'static) -> Self {
        self.library.output = Some(Box::new(output));
        self
    }

    /// Gives scripts `file` and `filesystem`, which reach this folder and nothing outside it.
    pub fn grant_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.library.folder = Some(folder.into());
        self
    }

    /// Sets what `getCommandLineArgs` returns.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Self {
        self.library.arguments = arguments.into_iter().map(Into::into).collect();
        self
    }

    /// Leaves a part of the standard library out, so that the host can bind those names itself.
    pub fn without(mut self, part: LibraryPart) -> Self {
        self.library.omitted.push(part);
        self
    }

    /// Makes a failed `assert` of a comparison show both values, at some cost to each one that holds.
    pub fn explain_assertions(mut self, explain: bool) -> Self {
        self.library.explains_assertions = explain;
        self
    }

    /// Lets a debugger follow the scripts. They then run on the VM without the optimiser, and are not profiled.
    pub fn debugger(self, debugger: impl Debugger + 'static) -> Self {
        Self { debugger: Some(Box::new(debugger)), ..self }
    }

    /// Counts and times every call of a script function, on any back end; see [`Engine::profiler`].
    pub fn profile(self, profile: bool) -> Self {
        Self { profile, ..self }
    }

    /// Fails only if the granted folder cannot be opened.
    pub fn build(self) -> Result<Engine> {
        Engine::build(self)
    }
}
