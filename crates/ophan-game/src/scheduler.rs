//! Keeps the script instances in their order, calls their callbacks, and contains those that fail.

use std::rc::Rc;

use ophan::{Engine, Error, ScriptObject};

use crate::LoadError;
use crate::script::{Behaviour, Callback, Setting, describe};
use crate::state::State;
use crate::world::{Id, NO_ENTITY};

/// How many instances ahead of the one that is running an object is fetched into the cache.
const PREFETCH_DISTANCE: usize = 8;

/// What a script is attached to. Scopes run in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Global,
    Scene,
    Component,
}

/// An instance that is still to be made.
pub(crate) struct Blueprint {
    pub scope: Scope,
    pub order: i32,
    pub entity: Id,
    pub behaviour: Rc<Behaviour>,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Life {
    /// It waits for its `Start`.
    New,
    Running,
    /// It has failed, and gets no more callbacks.
    Stopped,
}

struct Instance {
    object: ScriptObject,
    behaviour: Rc<Behaviour>,
    entity: Id,
    life: Life,
}

pub(crate) struct Scheduler {
    /// In the order in which they run.
    instances: Vec<Instance>,
    /// For each callback, the indices of the instances that define it. One that no script defines costs nothing.
    subscribers: [Vec<u32>; Callback::ALL.len()],
    has_new_instances: bool,
    /// Dropped after the instances, whose destructors need it.
    caller: Caller,
}

impl Scheduler {
    /// `fuel` is the budget of one callback.
    pub fn new(engine: Engine, state: Rc<State>, fuel: u64) -> Self {
        let caller = Caller { engine, state, fuel, failures: 0 };
        Self { instances: Vec::new(), subscribers: Default::default(), has_new_instances: false, caller }
    }

    pub fn failures(&self) -> usize {
        self.caller.failures
    }

    /// Constructs the instances of a game that has none yet. Those that tie keep the order in which they are given.
    pub fn instantiate(&mut self, mut blueprints: Vec<Blueprint>) -> Result<(), LoadError> {
        fn rank(blueprint: &Blueprint) -> impl Ord {
            (blueprint.scope, blueprint.order, blueprint.entity, blueprint.behaviour.asset_id())
        }

        blueprints.sort_by(|a, b| rank(a).cmp(&rank(b)));
        self.instances.reserve_exact(blueprints.len());
        for Blueprint { entity, behaviour, settings, .. } in blueprints {
            self.caller.enter(entity);
            match behaviour.create(settings) {
                Ok(object) => self.instances.push(Instance { object, behaviour, entity, life: Life::New }),
                Err(error @ Error::Exception(_)) => self.caller.report(&error),
                Err(error) => return Err(behaviour.cannot_create(&error)),
            }
        }
        self.has_new_instances = true;
        self.subscribe();
        Ok(())
    }

    fn subscribe(&mut self) {
        for (callback, subscribers) in Callback::ALL.into_iter().zip(&mut self.subscribers) {
            let defining = (0..).zip(&self.instances).filter(|(_, instance)| instance.behaviour.defines(callback));
            subscribers.clear();
            subscribers.extend(defining.map(|(index, _)| index));
        }
    }

    /// Gives each new instance whose entity is enabled its `OnEnable` and its `Start`.
    pub fn start_new_instances(&mut self) {
        if !std::mem::take(&mut self.has_new_instances) {
            return;
        }
        for instance in self.instances.iter_mut().filter(|instance| instance.life == Life::New) {
            if self.caller.state.world.borrow().is_enabled(instance.entity) {
                instance.life = Life::Running;
                self.caller.call(instance, Callback::OnEnable);
                self.caller.call(instance, Callback::Start);
            }
        }
    }

    /// Calls `callback` on every running instance that defines it.
    pub fn run(&mut self, callback: Callback) {
        let subscribers = &self.subscribers[callback as usize];
        for (position, &index) in subscribers.iter().enumerate() {
            if let Some(&ahead) = subscribers.get(position + PREFETCH_DISTANCE) {
                self.instances[ahead as usize].object.prefetch();
            }
            self.caller.call(&mut self.instances[index as usize], callback);
        }
    }

    /// Gives the instances of some entities their `OnDisable` and their `OnDestroy`, and lets go of them.
    pub fn retire(&mut self, is_retiring: impl Fn(Id) -> bool) {
        let mut retiring: Vec<_> = self.instances.extract_if(.., |instance| is_retiring(instance.entity)).collect();
        if retiring.is_empty() {
            return;
        }
        self.subscribe();
        for instance in &mut retiring {
            self.caller.call(instance, Callback::OnDisable);
            self.caller.call(instance, Callback::OnDestroy);
        }
        for instance in retiring {
            // Its destructor is script code too.
            self.caller.enter(instance.entity);
            drop(instance);
        }
    }
}

/// Runs script code for one instance at a time, each with a fresh budget.
struct Caller {
    engine: Engine,
    state: Rc<State>,
    fuel: u64,
    failures: usize,
}

impl Caller {
    #[inline]
    fn enter(&self, entity: Id) {
        self.state.entity.set(entity);
        self.engine.set_budget(self.fuel);
    }

    #[inline(always)]
    fn call(&mut self, instance: &mut Instance, callback: Callback) {
        if instance.life != Life::Running {
            return;
        }
        self.enter(instance.entity);
        if let Err(error) = instance.behaviour.call(callback, &instance.object, self.state.delta_time) {
            instance.life = Life::Stopped;
            self.report(&error);
        }
    }

    #[cold]
    fn report(&mut self, error: &Error) {
        self.failures += 1;
        self.state.say(&describe(error));
    }
}

impl Drop for Caller {
    /// The destructors of globals run when the engine is dropped, and share one budget.
    fn drop(&mut self) {
        self.enter(NO_ENTITY);
    }
}
