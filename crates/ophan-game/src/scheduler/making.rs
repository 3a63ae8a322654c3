//! Makes instances from their blueprints: those of a scene, of an attachment, and of a clone.

use std::cell::LazyCell;
use std::rc::Rc;

use ophan::Exception;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::owner::ModRights;
use super::roster::{Blueprint, Scope};
use super::{Birth, Failure, Host, InstanceId, Loaded, Owner, Script};
use crate::world::{Id, NO_ENTITY};
use crate::{LoadError, Value};

/// Instances are not all on the script heap, so its cap does not hold them back.
const MAX_INSTANCES: usize = 4_000_000;
/// What a script that attaches another is charged for it.
const INSTANCE_BYTES: usize = 256;

/// The instance that a clone takes the values of its fields from.
#[derive(Clone, Copy)]
pub(crate) struct Original<'a> {
    id: InstanceId,
    /// Gives the copy of an entity that is cloned with it.
    redirect: &'a dyn Fn(&Value) -> Option<Value>,
}

impl Host {
    /// Plans an instance whose properties fit, unless this context skips it. A script of the game's that a mod
    /// attaches runs as that mod's, or the mod could have it do what the mod may not.
    pub(crate) fn plan(
        &self,
        scope: Scope,
        entity: Id,
        script: Script,
        loaded: Rc<Loaded>,
        sponsor: &Rc<Owner>,
    ) -> Option<Blueprint> {
        let runs = self.context().runs(script.context) && self.context().runs(loaded.behaviour().context());
        let owner = if loaded.owner.of_mod.is_some() { &loaded.owner } else { sponsor }.clone();
        runs.then_some(Blueprint { scope, entity, script: Rc::new(script), loaded, owner, denials: None })
    }

    /// Attaches a script to an entity, or as a global script to entity 0. Its instance is made at once, and gets
    /// `OnEnable` and `Start` when new instances next do. There is none if the game's context skips it.
    pub fn attach(&self, entity: Id, mut script: Script) -> Result<Option<InstanceId>, LoadError> {
        let sponsor = self.running_owner();
        let loaded = self.load(&script, &sponsor, || None)?;
        for (name, value) in &mut script.properties {
            *value = loaded.behaviour().fit(name, value).map_err(LoadError::new)?;
        }
        self.initialize()?;
        let scope = if entity == NO_ENTITY { Scope::Global } else { Scope::Component };
        let made = self.plan(scope, entity, script, loaded, &sponsor).map_or(Ok(None), |it| self.make(it, None));
        made.map_err(|exception| LoadError::new(exception.to_string()))
    }

    /// Makes instances, in the order in which they will run.
    pub(crate) fn instantiate(&self, mut blueprints: Vec<Blueprint>) -> Result<(), Exception> {
        self.require_room(blueprints.len())?;
        blueprints.sort_by(Blueprint::compare);
        blueprints.into_iter().try_for_each(|blueprint| self.make(blueprint, None).map(drop))
    }

    /// Copies each instance of some entities, which are paired with their copies. A property that names one of those
    /// entities names its copy instead. `pay` is told first how many instances there are.
    pub(crate) fn replicate(
        &self,
        pairs: &[(Id, Id)],
        pay: impl FnOnce(usize) -> Result<(), Exception>,
    ) -> Result<(), Exception> {
        let copies = LazyCell::new(|| FxHashMap::from_iter(pairs.iter().copied()));
        let redirect = &|value: &Value| match value {
            Value::Entity(Some(id)) => copies.get(id).copied().map(Value::entity),
            _ => None,
        };
        let (roster, mut replicas) = (self.0.roster.borrow(), SmallVec::<[_; 2]>::new());
        for &(original, entity) in pairs {
            for &id in roster.of_entity(original) {
                let mut blueprint = Blueprint { entity, ..roster[id].blueprint.clone() };
                for (name, value) in &roster[id].blueprint.script.properties {
                    redirect(value).into_iter().for_each(|copy| Rc::make_mut(&mut blueprint.script).set(name, copy));
                }
                replicas.push((blueprint, id));
            }
        }
        drop(roster);
        pay(replicas.len())?;
        self.require_room(replicas.len())?;
        replicas.sort_by(|a, b| a.0.compare(&b.0));
        replicas
            .into_iter()
            .try_for_each(|(blueprint, id)| self.make(blueprint, Some(Original { id, redirect })).map(drop))
    }

    fn require_room(&self, count: usize) -> Result<(), Exception> {
        if self.0.roster.borrow().len() + count > MAX_INSTANCES {
            return Err(Exception::new(format!("There cannot be more than {MAX_INSTANCES} script instances")));
        }
        Ok(())
    }

    /// Makes one instance, unless its mod is stopped. One whose constructor fails is contained like any other: this
    /// fails only for a script that has asked for more than it may have.
    pub(crate) fn make(
        &self,
        mut blueprint: Blueprint,
        original: Option<Original>,
    ) -> Result<Option<InstanceId>, Exception> {
        if blueprint.owner.is_stopped() {
            return Ok(None);
        }
        self.require_room(1)?;
        if let Some(ModRights { sandbox, .. }) = &blueprint.owner.of_mod {
            // A clone has those of its original too.
            let inherited = blueprint.denials.take().unwrap_or_default();
            blueprint.denials = sandbox.with_denials(&inherited, || sandbox.foreign_denials()).map(Rc::new);
        }
        let is_script_of_mod = blueprint.scope == Scope::Global && blueprint.owner.of_mod.is_some();
        let charge = self.is_busy().then(|| self.meter().charge(INSTANCE_BYTES)).transpose()?;
        let id = self.0.roster.borrow_mut().add(blueprint, charge);
        self.0.agenda.newcomers.borrow_mut().push(id);
        match self.construct(id, original) {
            Ok(()) => {}
            // The budget that ran out is the caller's, and so is the error.
            Err(_) if self.is_busy() && self.meter().fuel_left() == 0 => {
                self.0.roster.borrow_mut().update(id, |life| life.has_failed = true);
                self.meter().spend(1)?;
            }
            // A mod whose own scripts cannot be made has not loaded.
            Err(failure) if !failure.is_breach() && !self.is_busy() && is_script_of_mod => {
                return Err(Exception::new(failure.to_string()));
            }
            Err(failure) => self.fail(id, &failure),
        }
        Ok(Some(id))
    }

    /// Gives a record a new instance, whose fields have the attachment's values, or those of its original.
    pub(crate) fn construct(&self, id: InstanceId, original: Option<Original>) -> Result<(), Failure> {
        let Blueprint { entity, script, loaded, owner, .. } = self.0.roster.borrow()[id].blueprint.clone();
        self.run_as(&owner, Some((id, entity)), || {
            let behaviour = loaded.behaviour();
            let instance = behaviour.create(&Birth { id, entity, script: &script })?;
            for (name, value) in script.properties.iter().filter(|(name, _)| behaviour.fields().contains(name)) {
                instance.set_field(name, value)?;
            }
            if let Some((Original { redirect, .. }, from)) = original.and_then(|it| Some((it, self.instance(it.id)?))) {
                let left = behaviour.fields().iter().enumerate().filter(|&(at, _)| !instance.copy_field(at, &*from));
                for (name, value) in left.filter_map(|(_, name)| Some((name, from.field(name)?))) {
                    instance.set_field(name, &redirect(&value).unwrap_or(value))?;
                }
            }
            let _earlier = self.0.roster.borrow_mut().set_instance(id, Some(instance));
            Ok(())
        })
    }
}
