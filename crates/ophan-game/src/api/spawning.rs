//! Adding and cloning entities with their scripts, attaching scripts, and changing the scene.

use std::rc::Rc;

use ophan::{Binder, Call, Exception};

use super::HEAVY_CALL_FUEL;
use crate::LoadError;
use crate::assets::snapshot::extension;
use crate::scheduler::Script;
use crate::state::State;
use crate::world::{Id, NO_ENTITY};

/// What making one entity or one instance costs.
const SPAWN_FUEL: usize = 2 * HEAVY_CALL_FUEL;

impl From<LoadError> for Exception {
    fn from(error: LoadError) -> Self {
        Self::new(error.to_string())
    }
}

impl State {
    /// Makes what `source` names. Where it is both a path and the name of a shape, `prefers_entity` decides.
    fn add_named(&self, call: &Call, source: &str, parent: Id, prefers_entity: bool) -> Result<Id, Exception> {
        call.spend(SPAWN_FUEL + source.len())?;
        let entity = self.act(call, |world| Ok(world.find(source)))?;
        if let Some(entity) = entity.filter(|_| prefers_entity) {
            return self.clone_entity(call, entity, parent);
        }
        match (self.add_object(source, parent), entity) {
            (Some(Ok(object)), _) => self.charge_for_entities(object, 1),
            (_, Some(entity)) => self.clone_entity(call, entity, parent),
            (Some(Err(error)), None) => Err(error.into()),
            (None, None) if extension(source) == "toml" => self.add_prefab(call, source, parent),
            (None, None) => Err(Exception::new(format!(
                "`{source:.80}` is not the path of an entity, the name of a shape, a model or a prefab"
            ))),
        }
    }

    fn clone_entity(&self, call: &Call, source: Id, parent: Id) -> Result<Id, Exception> {
        let pairs = self.act(call, |world| world.clone_tree(source, parent))?;
        self.charge_for_entities(pairs[0].1, pairs.len())?;
        let outcome = self.host.replicate(&pairs, |instances| call.spend(SPAWN_FUEL * (pairs.len() + instances)));
        pairs.iter().for_each(|&(_, copy)| self.introduce(copy));
        outcome.map(|()| pairs[0].1)
    }

    fn add_prefab(&self, call: &Call, path: &str, parent: Id) -> Result<Id, Exception> {
        let prefab = self.prefab(path)?;
        call.spend(SPAWN_FUEL * prefab.size())?;
        self.spawn_prefab(&prefab, parent)
    }

    fn attach_script(&self, call: &Call, entity: Id, file: &str, class: &str) -> Result<(), Exception> {
        call.spend(SPAWN_FUEL + file.len())?;
        let script = if class.is_empty() { Script::new(file) } else { Script::new(file).class(class) };
        Ok(self.attach(entity, script).map(drop)?)
    }

    fn detach_script(&self, call: &Call, entity: Id, file: &str, class: &str) -> Result<(), Exception> {
        self.act(call, |world| world.require_parent(entity))?;
        let files = self.host.files(&self.host.running_owner());
        let path =
            files.resolve(file).map_err(|reason| Exception::new(format!("Cannot detach `{file:.80}`: {reason}")))?;
        let ids = self.host.instances(entity);
        call.spend(HEAVY_CALL_FUEL + ids.len())?;
        for id in ids.into_iter().filter(|&id| entity != NO_ENTITY || self.host.may_act_for(id)) {
            let is_meant = |loaded: &crate::scheduler::Loaded| {
                *loaded.path == *path && (class.is_empty() || loaded.class.as_deref().is_none_or(|it| it == class))
            };
            if is_meant(&self.host.0.roster.borrow()[id].blueprint.loaded) {
                self.host.detach(id);
            }
        }
        Ok(())
    }
}

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    let ways = [
        ("Add", false, "Makes a shape such as `Cube`, a model, a prefab, or a copy of the entity at a path."),
        ("Clone", true, "Copies the entity at a path, with its children, its scripts and their current properties."),
    ];
    b.namespace("Instance", |b| {
        for (name, prefers_entity, doc) in ways {
            let named = with!(state, move |call: &Call, source: &str, parent: Id| state.add_named(
                call,
                source,
                parent,
                prefers_entity
            ));
            b.function(name, named).params(["source", "parent = 0"]).doc(doc);
            b.function(
                name,
                with!(state, move |call: &Call, source: Id, parent: Id| state.clone_entity(call, source, parent)),
            )
            .params(["source", "parent = 0"])
            .doc("Copies an entity, with its children, its scripts and their current properties.");
        }
    });

    type Change = fn(&State, &Call, Id, &str, &str) -> Result<(), Exception>;
    let changes: [(_, Change, _); 2] = [
        ("AttachScript", State::attach_script, "Gives the entity a script, or for 0 adds a global one."),
        ("DetachScript", State::detach_script, "Destroys the entity's instances of a script at the end of this frame."),
    ];
    for (name, change, doc) in changes {
        b.function(
            name,
            with!(state, move |call: &Call, entity: Id, file: &str, class: &str| change(
                &state, call, entity, file, class
            )),
        )
        .params(["entity", "file", "className = \"\""])
        .doc(doc);
    }
}

pub(super) fn bind_scenes(b: &mut Binder, state: &Rc<State>) {
    let load = with!(state, move |call: &Call, name: &str| {
        call.spend(HEAVY_CALL_FUEL + name.len())?;
        state.request_scene(name).map_err(Exception::new)
    });
    b.function("LoadScene", load)
        .params(["name"])
        .doc("Replaces every entity and scene script with those of `scenes/NAME.toml` at the end of this frame.");
    b.function("GetCurrentScene", with!(state, move || state.scenes.borrow().current.clone()))
        .doc("The name of the scene.");
}
