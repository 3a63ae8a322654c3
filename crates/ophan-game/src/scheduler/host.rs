//! The side of the scheduler that languages and bound functions see, and that they may use while a script runs.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use ophan::internal::{Blame, Denials};
use ophan::{Engine, Exception, Meter};
use rustc_hash::FxHashSet;

use super::coroutines::Coroutines;
use super::directory::Directory;
use super::events::Events;
use super::loading::Library;
use super::roster::Roster;
use super::{Clock, Failure, InstanceId, Owner, Signal};
use crate::world::{Id, NO_ENTITY};
use crate::{Context, Entry, Level, Snapshot};

pub(crate) type Console = Box<dyn FnMut(&Entry)>;

/// A handle to a [`Scheduler`](super::Scheduler), for a language or a bound function to keep.
#[derive(Clone)]
pub struct Host(pub(crate) Rc<Core>);

pub(crate) struct Core {
    /// The engine's bindings hold the host, so only the scheduler keeps the engine.
    pub engine: Weak<Engine>,
    pub meter: Meter,
    pub context: Context,
    pub clock: Clock,
    pub game: Rc<Owner>,
    pub files: RefCell<Snapshot>,
    pub console: RefCell<Console>,
    pub roster: RefCell<Roster>,
    pub directory: Directory,
    pub library: RefCell<Library>,
    pub events: RefCell<Events>,
    pub coroutines: RefCell<Coroutines>,
    /// The instance whose code was called, and its entity.
    pub running: Cell<Option<(InstanceId, Id)>>,
    pub agenda: Agenda,
    /// The game that drives it, if one does. Only the bridge uses this.
    pub state: std::cell::OnceCell<Weak<crate::state::State>>,
}

/// What scripts have asked for or caused, and the scheduler has yet to act on.
#[derive(Default)]
pub(crate) struct Agenda {
    /// Those that wait for their `Start`.
    pub newcomers: RefCell<Vec<InstanceId>>,
    /// Those that were switched on or off.
    pub switched: RefCell<Vec<InstanceId>>,
    pub has_switched: Cell<bool>,
    pub detached: RefCell<Vec<InstanceId>>,
    pub wants_to_quit: Cell<bool>,
    pub failures: Cell<usize>,
    pub last_error: RefCell<Option<Entry>>,
    /// The owner of code that runs for no instance, such as the initialiser of a global.
    pub bystander: RefCell<Option<Rc<Owner>>>,
    pub said: RefCell<FxHashSet<Entry>>,
}

impl Host {
    /// The engine that has the Script API, unless the scheduler is gone.
    pub fn engine(&self) -> Result<Rc<Engine>, Exception> {
        self.0.engine.upgrade().ok_or_else(|| Exception::new("The game has ended"))
    }

    /// The fuel of the callback that is running. Every language draws on it.
    pub fn meter(&self) -> &Meter {
        &self.0.meter
    }

    /// The time.
    #[inline]
    pub fn clock(&self) -> &Clock {
        &self.0.clock
    }

    /// The side that the game plays.
    pub fn context(&self) -> Context {
        self.0.context
    }

    /// The files that `owner` may read.
    pub fn files(&self, owner: &Owner) -> Snapshot {
        let files = self.0.files.borrow();
        owner.of_mod.as_ref().map_or_else(|| files.clone(), |rights| files.seen_from(&rights.folder))
    }

    /// The instance whose code was called.
    pub fn running(&self) -> Option<InstanceId> {
        self.0.running.get().map(|(id, _)| id)
    }

    /// Its entity, or 0.
    #[inline(always)]
    pub fn running_entity(&self) -> Id {
        self.0.running.get().map_or(NO_ENTITY, |(_, entity)| entity)
    }

    /// The instance whose code was called, for a function that means nothing without one.
    pub(crate) fn caller(&self) -> Result<InstanceId, Exception> {
        self.running().ok_or_else(|| Exception::new("No instance is running; do this in a callback such as `Start`"))
    }

    /// The owner of the code that is running.
    pub fn running_owner(&self) -> Rc<Owner> {
        let of_instance = || Some(self.0.roster.borrow().get(self.running()?)?.blueprint.owner.clone());
        of_instance().or_else(|| self.0.agenda.bystander.borrow().clone()).unwrap_or_else(|| self.0.game.clone())
    }

    /// Writes to the console.
    pub fn say(&self, entry: &Entry) {
        if entry.level() == Level::Error {
            self.0.agenda.last_error.replace(Some(entry.clone()));
        }
        self.0.console.borrow_mut()(entry);
    }

    /// Writes a diagnostic, unless it was written before: many modules may include one file.
    pub fn say_once(&self, entry: &Entry) {
        if self.0.agenda.said.borrow_mut().insert(entry.clone()) {
            self.say(entry);
        }
    }

    /// Asks for the game to end after this frame.
    pub fn quit(&self) {
        self.0.agenda.wants_to_quit.set(true);
    }

    /// Runs script code for an owner, and for one of its instances if `running` is one.
    pub(crate) fn run_as<R>(
        &self,
        owner: &Rc<Owner>,
        running: Option<(InstanceId, Id)>,
        work: impl FnOnce() -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        let engine = self.engine().map_err(|gone| Failure::new(gone.to_string()))?;
        let outer = (self.0.running.replace(running), self.0.agenda.bystander.replace(Some(owner.clone())));
        let is_outermost = outer.0.is_none() && outer.1.is_none();
        let confined =
            || match owner.of_mod.as_ref().and_then(|rights| Some((rights, self.inherited_denials(running?.0)?))) {
                Some((rights, denials)) => rights.sandbox.with_denials(&denials, work),
                None => work(),
            };
        let outcome = owner.run(&engine, is_outermost.then(|| self.clock().frame()), confined);
        self.0.running.set(outer.0);
        self.0.agenda.bystander.replace(outer.1);
        outcome
    }

    fn inherited_denials(&self, id: InstanceId) -> Option<Rc<Denials>> {
        self.0.roster.borrow().get(id)?.blueprint.denials.clone()
    }

    /// As `run_as`, for dropping things, which can run destructors but cannot fail. It is done even if no budget is left.
    pub(crate) fn clean_up(&self, owner: &Rc<Owner>, running: Option<(InstanceId, Id)>, work: impl FnOnce()) {
        let mut work = Some(work);
        drop(self.run_as(owner, running, || Ok(work.take().map(|work| work()))));
        if let Some(work) = work {
            self.0.engine.upgrade().inspect(|engine| engine.set_budget(0));
            work();
        }
    }

    /// Whether the code that is running is the game's, or of the same mod as an instance.
    pub(crate) fn may_act_for(&self, id: InstanceId) -> bool {
        let asker = self.running_owner();
        asker.of_mod.is_none()
            || self.0.roster.borrow().get(id).is_some_and(|it| Rc::ptr_eq(&it.blueprint.owner, &asker))
    }

    /// Whether script code is running.
    pub(crate) fn is_busy(&self) -> bool {
        self.running().is_some() || self.0.agenda.bystander.borrow().is_some()
    }

    /// Runs script code for an instance that has not failed, which does if the code does.
    pub(crate) fn run_for<R>(&self, id: InstanceId, work: impl FnOnce() -> Result<R, Failure>) -> Option<R> {
        let roster = self.0.roster.borrow();
        let record = roster.get(id).filter(|it| !it.life.has_failed && !it.blueprint.owner.is_stopped())?;
        let (owner, entity) = (record.blueprint.owner.clone(), record.blueprint.entity);
        drop(roster);
        self.run_as(&owner, Some((id, entity)), work).inspect_err(|failure| self.fail(id, failure)).ok()
    }

    /// Calls one instance, if it defines the callback.
    pub(crate) fn send(&self, id: InstanceId, signal: &Signal) {
        let defining = |roster: &Roster| roster.get(id).filter(|it| it.defines(signal.callback))?.instance.clone();
        let Some(instance) = defining(&self.0.roster.borrow()) else { return };
        self.run_for(id, || instance.call(signal));
    }

    /// Stops an instance, and its whole mod if that has gone past its limits. Where the fault is not the instance's, that
    /// goes on with its next callback.
    #[cold]
    pub(crate) fn fail(&self, id: InstanceId, failure: &Failure) {
        let failure = &failure.explained(self);
        let owner = self.0.roster.borrow().get(id).map(|record| record.blueprint.owner.clone());
        let owner = owner.as_ref().unwrap_or(&self.0.game);
        let is_excused = !failure.is_breach() && self.blame_another(owner, failure);
        if is_excused && self.instance(id).is_some() {
            return;
        }
        self.0.roster.borrow_mut().update(id, |life| life.has_failed = true);
        if !is_excused {
            self.blame(owner, failure);
        }
        self.clean_up(owner, None, || self.stop_coroutines(id));
    }

    /// Reports a failure and acts on it, unless it is the fault of `owner`. Says whether it has.
    fn blame_another(&self, owner: &Rc<Owner>, failure: &Failure) -> bool {
        let is_blamed =
            |it: &&Rc<Owner>| it.of_mod.as_ref().is_some_and(|it| failure.blame() == Blame::Sandbox(it.sandbox.id()));
        let culprit = self.0.library.borrow().mods.iter().find(is_blamed).cloned();
        match culprit.filter(|culprit| !Rc::ptr_eq(culprit, owner)) {
            Some(culprit) => self.stop_mod(&culprit, failure),
            None if failure.blame() == Blame::Nobody => self.report_once(&failure.entry()),
            None => return false,
        }
        true
    }

    /// Reports a failure, and stops a mod for a breach.
    pub(crate) fn blame(&self, owner: &Owner, failure: &Failure) {
        match owner.of_mod.is_some() && failure.is_breach() {
            true => self.stop_mod(owner, failure),
            false => self.report(&failure.entry()),
        }
    }

    /// Keeps all scripts of a mod from running, and of those that need it.
    pub(crate) fn stop_mod(&self, owner: &Owner, failure: &Failure) {
        let Some(rights) = owner.of_mod.as_ref().filter(|rights| !rights.is_stopped.replace(true)) else { return };
        let text = failure.to_string();
        let (message, stack) = text.split_at(text.find('\n').unwrap_or(text.len()));
        rights.breach.replace(Some(message.into()));
        self.report(&Entry::new(Level::Error, format!("{message}; mod {} is stopped{stack}", rights.id)));
    }

    /// For an error that stops nothing, and so may come again in every frame.
    pub(super) fn report_once(&self, entry: &Entry) {
        // Without the stack, of which a script could make countless kinds.
        let first_line = Entry::new(Level::Error, entry.text().lines().next().unwrap_or_default());
        if self.0.agenda.said.borrow_mut().insert(first_line) {
            self.report(entry);
        }
    }

    /// Writes an error that counts as a failure.
    pub(crate) fn report(&self, entry: &Entry) {
        self.0.agenda.failures.update(|failures| failures + 1);
        self.say(entry);
    }
}
