//! One call in progress, as a debugger sees it.

use std::rc::{Rc, Weak};

use ophan_runtime::probe::Strand;
use ophan_runtime::{Location, Value};
use ophan_syntax::source::to_text;
use ophan_types::FuncId;

use super::tracker::Activation;
use super::{Tracker, Variable};
use crate::engine::Core;
use crate::snippet::Surroundings;
use crate::{Error, Position, Result};

/// What one evaluation may use, apart from the scripts' own budget. It ends an endless loop in a second or so.
const EVALUATION_FUEL: u64 = 2_000_000;

/// A call of a script function. It can be kept, and has no variables once the call has ended.
#[derive(Clone, Debug)]
pub struct Frame {
    core: Weak<Core>,
    thread: Strand,
    /// How many calls of its thread are around it.
    depth: usize,
    id: u64,
    function: FuncId,
    position: Position,
}

impl Frame {
    pub(super) fn innermost(core: &Rc<Core>, thread: Strand) -> Option<Self> {
        let count = core.tracker.as_ref()?.threads.borrow().get(&thread)?.len();
        Self::at(core, thread, count.checked_sub(1)?)
    }

    fn at(core: &Rc<Core>, thread: Strand, depth: usize) -> Option<Self> {
        let threads = core.tracker.as_ref()?.threads.borrow();
        let &Activation { id, at, .. } = threads.get(&thread)?.get(depth)?;
        Some(Self { core: Rc::downgrade(core), thread, depth, id, function: at.function, position: core.position(at)? })
    }

    /// A number that is larger for every later call in this engine.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// 1 for the host's calls and a program's entry. Each coroutine and each task has a number of its own.
    pub fn thread(&self) -> u32 {
        self.thread
    }

    /// How many calls of its thread are around it.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The function's name, such as `Door::open`.
    pub fn function(&self) -> String {
        self.core.upgrade().map(|core| core.runtime.registry().function_name(self.function)).unwrap_or_default()
    }

    /// How far it had got when this was made.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Whether the call has not ended yet.
    pub fn is_live(&self) -> bool {
        self.with_activation(|_| ()).is_some()
    }

    /// The call of its thread that has this [`depth`](Self::depth) now.
    pub fn at_depth(&self, depth: usize) -> Option<Self> {
        Self::at(&self.core.upgrade()?, self.thread, depth)
    }

    /// The innermost call of every thread of its engine, the suspended ones too, by the threads' numbers.
    pub fn threads(&self) -> Vec<Self> {
        let Ok((core, tracker)) = self.engine() else { return Vec::new() };
        tracker.threads.borrow().keys().filter_map(|&thread| Self::innermost(&core, thread)).collect()
    }

    /// `this`, the parameters, and the local variables that are in scope and not hidden.
    pub fn locals(&self) -> Vec<Variable> {
        self.visible().into_iter().map(|(name, location)| Variable::root(self, name, location)).collect()
    }

    /// The global variables of the function's module, as they are declared.
    pub fn globals(&self) -> Vec<Variable> {
        let Ok((core, _)) = self.engine() else { return Vec::new() };
        let registry = core.runtime.registry();
        let Some(module) = registry[self.function].module else { return Vec::new() };
        let mut ids: Vec<_> = core.modules.borrow()[module.index()].checked.globals.iter().map(|it| it.0).collect();
        ids.sort_unstable();
        let variable = |id| {
            let location = core.runtime.global(id).and_then(|cell| Location::of(&cell)).ok()?;
            let (namespace, name) = (&registry[id].namespace, &registry[id].name);
            let name = if namespace.is_empty() { name.clone() } else { format!("{namespace}::{name}") };
            Some(Variable::root(self, name, location))
        };
        ids.into_iter().filter_map(variable).collect()
    }

    /// Runs statements as if they stood here, with access to private members, and gives the value of the last one
    /// if that is an expression without a `;`. They have a budget of their own.
    pub fn evaluate(&self, text: &str) -> Result<Variable> {
        let value = self.run(text, None)?;
        Ok(Variable::computed(self, text.to_owned(), value))
    }

    /// As `evaluate`, with one more variable.
    pub(super) fn run(&self, text: &str, extra: Option<(&str, &Location)>) -> Result<Value> {
        let (core, tracker) = self.engine()?;
        if !self.is_live() {
            return Err(Error::lookup("the call has ended".into()));
        }
        let mut variables = self.visible();
        // An object that is not built yet, or has been let go, cannot be passed.
        variables.retain(|(_, at)| !core.runtime.registry().is_object(at.ty()) || at.get().view().object().is_some());
        variables.extend(extra.map(|(name, location)| (name.to_owned(), location.clone())));
        let (names, locations): (Vec<_>, Vec<_>) =
            variables.into_iter().map(|(name, at)| ((name, at.ty()), at)).unzip();
        let snippet =
            tracker.snippets.compile(&core, Surroundings { function: self.function, variables: names }, text)?;

        let (runtime, budget, mut caught) = (&core.runtime, core.runtime.budget(), None);
        runtime.swap_caught(&mut caught);
        runtime.set_budget(EVALUATION_FUEL);
        let outcome = tracker.muted(|| runtime.function(snippet).call_on(&locations));
        runtime.set_budget(budget);
        runtime.swap_caught(&mut caught);
        outcome.map_err(|exception| core.uncaught(exception))
    }

    fn engine(&self) -> Result<(Rc<Core>, Rc<Tracker>)> {
        let core = Core::upgrade(&self.core)?;
        core.tracker.clone().map(|tracker| (core, tracker)).ok_or(Error::EngineGone)
    }

    fn with_activation<R>(&self, read: impl FnOnce(&Activation) -> R) -> Option<R> {
        let (_, tracker) = self.engine().ok()?;
        tracker.threads.borrow().get(&self.thread)?.get(self.depth).filter(|call| call.id == self.id).map(read)
    }

    fn visible(&self) -> Vec<(String, Location)> {
        let mut visible = Vec::<(String, Location)>::new();
        self.with_activation(|call| {
            for (name, location) in call.locals.iter().filter_map(|(name, it)| Some((to_text(name), it.location()?))) {
                visible.retain(|(outer, _)| *outer != name);
                visible.push((name, location));
            }
        });
        visible
    }
}
