//! Keeps script instances in their order, calls their callbacks, and contains those that fail.
//!
//! It knows no language and no world: an entity is only a number here. A [`Game`](crate::Game) drives one through the
//! phases of a frame, and so can an engine that has a world of its own, as `examples/own_world.rs` shows.

mod address_map;
mod builder;
mod callback;
mod clock;
mod coroutines;
mod directory;
mod events;
mod handler;
mod host;
mod language;
mod loading;
mod making;
mod owner;
mod properties;
mod reload;
mod renewal;
mod roster;
mod round;
mod script;
mod switching;
mod warden;

use std::rc::Rc;

use ophan::Engine;

pub use self::builder::SchedulerBuilder;
pub use self::callback::{Callback, Signal};
pub use self::clock::Clock;
pub(crate) use self::clock::MAX_TIME_SCALE;
pub use self::coroutines::Wait;
pub(crate) use self::events::list_kinds;
pub(crate) use self::handler::{DirectCall, Handler};
pub use self::host::Host;
pub use self::language::{Behaviour, Birth, Coroutine, Failure, Instance, Language, Listener, Request};
pub(crate) use self::loading::Loaded;
pub use self::owner::Owner;
pub(crate) use self::owner::{Limits, ModRights};
pub(crate) use self::reload::Replacement;
pub use self::reload::{ReloadMode, Reloading};
pub use self::roster::InstanceId;
pub(crate) use self::roster::{Blueprint, Scope};
use self::round::Round;
pub use self::script::{Context, Script};
use crate::world::Id;
use crate::{Entry, LoadError};

/// Runs the scripts of one game. It belongs to one thread.
///
/// The methods here are the phases of a frame. What a script can also ask for is on its [`Host`].
pub struct Scheduler {
    host: Host,
    /// Those of `FixedUpdate` and `Update`.
    rounds: [Round; 2],
    engine: Rc<Engine>,
}

impl Scheduler {
    /// Starts from the default settings, with no files and no language.
    pub fn builder() -> SchedulerBuilder {
        SchedulerBuilder::new()
    }

    /// Attaching, events, properties and the clock.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// The engine that has the Script API. Bind more before the scripts that use it are loaded.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Adds a language. Of those that claim an extension, the last has it.
    pub fn add_language(&self, language: Rc<dyn Language>) {
        self.host.0.library.borrow_mut().languages.push(language);
    }

    /// Adds a file from memory to those that scripts are loaded from.
    pub fn add_file(&self, path: &str, content: &[u8]) {
        self.host.0.files.borrow_mut().insert(path, content);
    }

    /// Compiles a script now rather than when it is first attached.
    pub fn compile(&self, script: &Script) -> Result<(), LoadError> {
        self.host.load(script, &self.host.0.game, || None).map(drop)
    }

    /// Advances the clock by so many seconds, or else by exactly one fixed step. Returns how many fixed steps are due.
    pub fn begin_frame(&mut self, seconds: Option<f64>) -> u32 {
        self.host.clock().advance(seconds)
    }

    /// Gives each instance that was attached or first enabled since the last time its `OnEnable` and its `Start`.
    pub fn start_new_instances(&mut self) {
        let host = &self.host;
        host.settle();
        let mut newcomers = host.0.roster.borrow().in_order(host.0.agenda.newcomers.take());
        newcomers.retain(|&id| {
            let may_start =
                || Some(host.0.roster.borrow()[id].life).is_some_and(|it| it.should_run() && !it.has_started);
            if may_start() {
                host.wake(id);
            }
            let starts = may_start();
            if starts {
                host.0.roster.borrow_mut().update(id, |life| life.has_started = true);
                host.send(id, &Signal::new(Callback::Start, host.clock().delta_time()));
            }
            host.settle();
            starts
        });
        self.rounds.iter_mut().for_each(|round| round.join(&host.0.roster.borrow(), &newcomers));
    }

    /// Calls `FixedUpdate`.
    pub fn fixed_update(&mut self) {
        self.host.settle();
        self.rounds[0].run(&self.host, &self.engine, self.host.clock().fixed_delta_time());
    }

    /// Tells entities what they touched in one step. Each item is a collision callback, the entity that gets it, and
    /// the other one. `OnCollision` comes by itself after `OnCollisionEnter`.
    pub fn collide(&mut self, contacts: impl IntoIterator<Item = (Callback, Id, Id)>) {
        let (roster, mut calls) = (self.host.0.roster.borrow(), Vec::new());
        for (callback, entity, other) in contacts {
            let also = (callback == Callback::OnCollisionEnter).then_some(Callback::OnCollision);
            for callback in [callback].into_iter().chain(also) {
                let defining = roster.of_entity(entity).iter().filter(|&&id| roster[id].defines(callback));
                calls.extend(defining.map(|&id| (id, other, callback)));
            }
        }
        calls.sort_by(|a, b| roster.compare(a.0, b.0).then(a.1.cmp(&b.1)));
        drop(roster);
        for (id, other, callback) in calls {
            if self.host.0.roster.borrow().is_active(id) {
                self.host.send(id, &Signal { callback, delta_time: 0.0, other });
                self.host.settle();
            }
        }
    }

    /// Delivers the queued events, calls `Update`, and resumes the coroutines whose waits are over.
    pub fn update(&mut self) {
        self.host.settle();
        self.host.deliver_events();
        self.rounds[1].run(&self.host, &self.engine, self.host.clock().delta_time());
        self.host.resume_coroutines();
    }

    /// Destroys the instances of these entities, and those that were [detached](Host::detach), after their
    /// `OnDisable` and `OnDestroy`.
    pub fn retire(&mut self, entities: impl IntoIterator<Item = Id>) {
        let roster = self.host.0.roster.borrow();
        let ids: Vec<_> = entities.into_iter().flat_map(|entity| roster.of_entity(entity)).copied().collect();
        drop(roster);
        self.retire_instances(ids.into_iter().chain(self.host.0.agenda.detached.take()));
    }

    pub(crate) fn retire_where(&mut self, is_retiring: impl Fn(&Blueprint) -> bool) {
        self.retire_instances(self.select(is_retiring));
    }

    /// Lets go of some instances without a word.
    pub(crate) fn drop_instances_where(&mut self, is_dropped: impl Fn(&Blueprint) -> bool) {
        self.release(self.select(is_dropped));
    }

    fn select(&self, is_wanted: impl Fn(&Blueprint) -> bool) -> Vec<InstanceId> {
        let roster = self.host.0.roster.borrow();
        roster.in_order(roster.all().filter(|(_, record)| is_wanted(&record.blueprint)).map(|(id, _)| id))
    }

    /// Lets go, without a word, of any instances that these entities have.
    pub(crate) fn drop_instances_of<'a>(&mut self, entities: impl IntoIterator<Item = &'a Id>) {
        let roster = self.host.0.roster.borrow();
        let ids = entities.into_iter().flat_map(|&entity| roster.of_entity(entity)).copied().collect();
        drop(roster);
        self.release(ids);
    }

    fn retire_instances(&mut self, ids: impl IntoIterator<Item = InstanceId>) {
        let ids = self.host.0.roster.borrow().in_order(ids);
        for &id in &ids {
            self.host.put_to_sleep(id);
            if self.host.0.roster.borrow()[id].life.has_woken {
                self.host.send(id, &Signal::new(Callback::OnDestroy, 0.0));
            }
        }
        self.release(ids);
    }

    /// Lets go of instances that exist, whose destructors are script code too.
    fn release(&mut self, ids: Vec<InstanceId>) {
        let (host, mut roster) = (&self.host, self.host.0.roster.borrow_mut());
        let records: Vec<_> = ids.into_iter().filter_map(|id| Some((id, roster.remove(id)?))).collect();
        for round in &mut self.rounds {
            round.leave(&roster, records.iter().map(|&(id, _)| id));
        }
        drop(roster);
        if records.iter().any(|(_, record)| record.life.has_listened) {
            host.clean_up(&host.0.game, None, || host.end_subscriptions(|_| false));
        }
        for (id, record) in records {
            let (owner, entity) = (record.blueprint.owner.clone(), record.blueprint.entity);
            host.clean_up(&owner, Some((id, entity)), || {
                drop(record);
                host.stop_coroutines(id);
            });
        }
    }

    /// Ends the game: each live instance gets `OnDisable` and `OnDestroy`.
    pub fn finish(&mut self) {
        self.retire_where(|_| true);
    }

    /// Whether a script has called `Quit`.
    pub fn wants_to_quit(&self) -> bool {
        self.host.0.agenda.wants_to_quit.get()
    }

    /// How many times an instance has failed.
    pub fn failures(&self) -> usize {
        self.host.0.agenda.failures.get()
    }

    /// The latest error on the console.
    pub fn last_error(&self) -> Option<Entry> {
        self.host.0.agenda.last_error.borrow().clone()
    }
}

impl Drop for Scheduler {
    /// Languages and instances hold the host, so they are taken out of it.
    fn drop(&mut self) {
        self.drop_instances_where(|_| true);
        self.rounds.iter_mut().for_each(Round::clear);
        // Whatever runs from here on, such as the destructors of globals, shares one budget.
        self.engine.set_budget(self.host.0.game.limits.fuel);
        let core = &self.host.0;
        drop((core.coroutines.take(), core.events.take(), core.roster.take(), core.library.take()));
    }
}
