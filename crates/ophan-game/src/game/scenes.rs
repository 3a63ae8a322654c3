//! Puts scenes and prefabs into the world, with instances of the scripts that they attach.

use std::rc::Rc;

use ophan::Exception;
use ophan::erased::Charge;
use rustc_hash::FxHashMap;

use super::casting::Casting;
use crate::names::did_you_mean;
use crate::project::{Document, Placement, Scene};
use crate::scheduler::{Blueprint, InstanceId, Scope, Script};
use crate::state::State;
use crate::world::{Id, NO_ENTITY};
use crate::{LoadError, Value};

/// About what the world holds for an entity with a body.
const ENTITY_BYTES: usize = 1 << 10;

#[derive(Default)]
pub(crate) struct Scenes {
    pub current: String,
    /// The name and the project path of the one that was asked for.
    pub next: Option<(String, String)>,
    /// By project path.
    pub prefabs: FxHashMap<String, Result<Rc<Stage>, LoadError>>,
    /// What mods have been charged for the trees of entities that they made, by the root of each.
    pub charges: FxHashMap<Id, Charge>,
}

/// A scene or a prefab whose scripts and models are loaded, so that little can go wrong in spawning it.
pub(crate) struct Stage {
    document: Document,
    scene: Scene,
    /// Here each entity is its place in the file, counted from 1.
    cast: Vec<Blueprint>,
}

/// The blueprints of a stage whose entities have got these ids, in file order.
fn placed(mut cast: Vec<Blueprint>, ids: &[Id]) -> Vec<Blueprint> {
    let id_of = |place: Id| if place == NO_ENTITY { NO_ENTITY } else { ids[place as usize - 1] };
    for Blueprint { entity, script, .. } in &mut cast {
        *entity = id_of(*entity);
        if !script.properties.iter().any(|(_, value)| matches!(value, Value::Entity(Some(_)))) {
            continue;
        }
        for (_, value) in &mut Rc::make_mut(script).properties {
            if let Value::Entity(Some(place)) = value {
                *place = id_of(*place);
            }
        }
    }
    cast
}

fn place_in(scene: &Scene, path: &str) -> Option<Id> {
    scene.find(path).map(|index| index as Id + 1)
}

impl Stage {
    /// About how much it takes to spawn.
    pub fn size(&self) -> usize {
        self.scene.entities.len() + self.cast.len()
    }

    /// Whether it has an entity at `path`, as an id that means nothing yet.
    pub fn find(&self, path: &str) -> Option<Id> {
        place_in(&self.scene, path)
    }

    /// Spawns the entities. Returns the instances that are still to be made.
    pub fn spawn(self, state: &State, placement: Placement) -> Result<Vec<Blueprint>, LoadError> {
        Ok(placed(self.cast, &self.scene.spawn(&self.document, state, placement)?))
    }
}

impl State {
    /// The project path of the scene that has a name, or that has this path.
    pub(crate) fn scene_path(&self, name: &str) -> Result<String, String> {
        let (files, usual) = (self.files(), format!("scenes/{}.toml", name.strip_suffix(".toml").unwrap_or(name)));
        files.resolve(&usual).or_else(|reason| {
            let as_written = name.ends_with(".toml").then(|| files.resolve(name).ok()).flatten();
            let names = || files.paths().filter_map(|path| path.strip_prefix("scenes/")?.strip_suffix(".toml"));
            as_written
                .ok_or_else(|| format!("cannot read the scene `{usual:.80}`: {reason}{}", did_you_mean(name, names())))
        })
    }

    pub(crate) fn request_scene(&self, name: &str) -> Result<(), String> {
        let path = self.scene_path(name)?;
        self.scenes.borrow_mut().next = Some((scene_name(&path).into(), path));
        Ok(())
    }

    /// Reads the scene file at a project path, and loads what it names.
    pub(crate) fn stage(&self, path: &str) -> Result<Stage, LoadError> {
        let (host, author) = (&self.host, self.host.owner_of(path));
        let files = host.files(&author);
        let document =
            files.document_at(path).map_err(|reason| LoadError::new(format!("{path}: cannot read it: {reason}")))?;
        let scene = Scene::read(&document)?;
        // A mod's scene that stands in for one of the game's leaves the game's scripts as they were.
        let sponsor = if files.overlays_game(path) { &host.0.game } else { &author };
        let of_entities = (1..).zip(&scene.entities).map(|(place, entity)| (Scope::Component, place, &*entity.scripts));
        let groups = [(Scope::Scene, NO_ENTITY, &*scene.scripts)].into_iter().chain(of_entities);
        let find = &|path: &str| place_in(&scene, path);
        let cast = Casting { host, document: &document, find, author: &author, sponsor }.cast(groups);
        let (cast, ()) = LoadError::both(cast, scene.check_models(&document, self))?;
        Ok(Stage { document, scene, cast })
    }

    pub(crate) fn prefab(&self, written: &str) -> Result<Rc<Stage>, LoadError> {
        let path = self.files().resolve(written);
        let path =
            path.map_err(|reason| LoadError::new(format!("cannot read the prefab `{written:.80}`: {reason}")))?;
        let known = self.scenes.borrow().prefabs.get(&path).cloned();
        known.unwrap_or_else(|| {
            let prefab = self.stage(&path).and_then(|stage| match stage.scene.scripts.first() {
                Some(script) => {
                    Err(stage.document.error(script.offset, "a prefab's scripts must belong to its entities"))
                }
                None => Ok(Rc::new(stage)),
            });
            self.scenes.borrow_mut().prefabs.insert(path, prefab.clone());
            prefab
        })
    }

    /// Returns the prefab's root.
    pub(crate) fn spawn_prefab(&self, prefab: &Stage, parent: Id) -> Result<Id, Exception> {
        let root = prefab.scene.root(&prefab.document)?;
        self.host.initialize().map_err(LoadError::from)?;
        let ids = prefab.scene.spawn(&prefab.document, self, Placement::Prefab(parent))?;
        self.charge_for_entities(ids[root], ids.len())?;
        self.instantiate(placed(prefab.cast.clone(), &ids))?;
        Ok(ids[root])
    }

    /// Makes instances for entities of the world, of which some may be disabled.
    pub(crate) fn instantiate(&self, blueprints: Vec<Blueprint>) -> Result<(), Exception> {
        let entities: Vec<_> = blueprints.iter().map(|blueprint| blueprint.entity).collect();
        let outcome = self.host.instantiate(blueprints);
        entities.into_iter().for_each(|entity| self.introduce(entity));
        outcome
    }

    pub(crate) fn attach(&self, entity: Id, script: Script) -> Result<Option<InstanceId>, LoadError> {
        self.world.borrow().require_parent(entity).map_err(|error| LoadError::new(error.to_string()))?;
        let outcome = self.host.attach(entity, script);
        self.introduce(entity);
        outcome
    }

    /// Charges a mod's memory for `count` entities that it has just made, until their root is destroyed.
    pub(crate) fn charge_for_entities(&self, root: Id, count: usize) -> Result<Id, Exception> {
        if self.host.running_owner().of_mod.is_some() {
            let charge = self.host.meter().charge(count * ENTITY_BYTES);
            self.doomed.borrow_mut().extend(charge.is_err().then_some(root));
            self.scenes.borrow_mut().charges.insert(root, charge?);
        }
        Ok(root)
    }

    /// Drops all that was read from the files, which now mean something else.
    pub(crate) fn forget_files(&self) {
        self.forget_assets();
        let _prefabs = std::mem::take(&mut self.scenes.borrow_mut().prefabs);
    }

    /// Tells an entity's new instances what the world knows of it.
    pub(crate) fn introduce(&self, entity: Id) {
        if entity != NO_ENTITY && !self.world.borrow().is_enabled(entity) {
            self.host.set_entity_enabled(entity, false);
        }
    }

    /// Passes on which entities were switched on or off. Returns how many that took.
    pub(crate) fn tell_scripts_of_toggles(&self) -> usize {
        let toggled = self.world.borrow_mut().take_toggled();
        let world = self.world.borrow();
        let entities = world.with_descendants(toggled.into_iter().collect());
        entities.iter().for_each(|&entity| self.host.set_entity_enabled(entity, world.is_enabled(entity)));
        1 + entities.len()
    }
}

/// What scripts call the scene at a project path.
pub(crate) fn scene_name(path: &str) -> &str {
    let name = path.split_once("scenes/").map_or(path, |(_, name)| name);
    name.strip_suffix(".toml").unwrap_or(name)
}
