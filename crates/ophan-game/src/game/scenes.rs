//! Puts scenes and prefabs into the world, with instances of the scripts that they attach.

use std::rc::Rc;

use ophan::Exception;
use rustc_hash::FxHashMap;

use crate::console::did_you_mean;
use crate::project::{Attachment, Document, Placement, Scene, Written};
use crate::scheduler::{Blueprint, Host, InstanceId, Owner, Scope, Script};
use crate::state::State;
use crate::world::{Id, NO_ENTITY};
use crate::{LoadError, Value};

/// How many errors a file's attachments are reported for. One slip can be repeated in every entity of a scene.
const MAX_ERRORS: usize = 100;

#[derive(Default)]
pub(crate) struct Scenes {
    pub current: String,
    /// The name and the project path of the one that was asked for.
    pub next: Option<(String, String)>,
    /// By project path.
    pub prefabs: FxHashMap<String, Result<Rc<Stage>, LoadError>>,
}

/// A scene or a prefab whose scripts and models are loaded, so that little can go wrong in spawning it.
pub(crate) struct Stage {
    document: Document,
    scene: Scene,
    cast: Cast,
}

/// The instances that a file asks for. Until they are [placed](Self::placed), each entity is its place in the scene
/// file, counted from 1.
#[derive(Default)]
pub(crate) struct Cast(Vec<Blueprint>);

/// A file whose attachments are being checked.
pub(crate) struct Casting<'a> {
    pub host: &'a Host,
    pub document: &'a Document,
    /// Where `{ entity = path }` is looked up.
    pub scene: &'a Scene,
    /// Whose file it is.
    pub author: Rc<Owner>,
    /// Whom the game's scripts run as.
    pub sponsor: Rc<Owner>,
}

impl Casting<'_> {
    pub fn cast<'a>(&self, groups: impl IntoIterator<Item = (Scope, Id, &'a [Attachment])>) -> Result<Cast, LoadError> {
        let (mut blueprints, mut errors) = (Vec::new(), Vec::new());
        let all = groups.into_iter().flat_map(|(scope, entity, group)| group.iter().map(move |it| (scope, entity, it)));
        for (scope, entity, attachment) in all {
            match self.plan(scope, entity, attachment) {
                Ok(blueprint) => blueprints.extend(blueprint),
                Err(error) => errors.extend_from_slice(error.entries()),
            }
            if errors.len() >= MAX_ERRORS {
                break;
            }
        }
        LoadError::check(errors).map(|()| Cast(blueprints))
    }

    fn plan(&self, scope: Scope, entity: Id, attachment: &Attachment) -> Result<Option<Blueprint>, LoadError> {
        let mut script = attachment.script.clone();
        let loaded = self.host.load(&script, &self.author, || Some(self.document.place(attachment.offset)))?;
        for property in &attachment.properties {
            let value = match &property.value {
                Written::Value(value) => Ok(value.clone()),
                Written::Entity(path) => match self.scene.find(path) {
                    Some(index) => Ok(Value::entity(index as Id + 1)),
                    None => Err(format!("the entity `{path}` is not in the scene")),
                },
            };
            let fitting = value.and_then(|value| match loaded.behaviour().fit(&property.name, &value)? {
                Value::Entity(_) if value.kind() != crate::ValueKind::Entity => Err(format!(
                    "the property `{}` must be an entity, as in `{{ entity = \"Room/Door\" }}`",
                    property.name
                )),
                fitting => Ok(fitting),
            });
            let value = fitting.map_err(|message| self.document.error(property.offset, message))?;
            script.properties.push((property.name.clone(), value));
        }
        Ok(self.host.plan(scope, entity, script, loaded, &self.sponsor))
    }
}

impl Cast {
    /// The blueprints, for a scene whose entities have these ids in file order.
    pub fn placed(mut self, ids: &[Id]) -> Vec<Blueprint> {
        let id_of = |place: Id| if place == NO_ENTITY { NO_ENTITY } else { ids[place as usize - 1] };
        for Blueprint { entity, script, .. } in &mut self.0 {
            *entity = id_of(*entity);
            for (_, value) in &mut script.properties {
                if let Value::Entity(Some(place)) = value {
                    *place = id_of(*place);
                }
            }
        }
        self.0
    }
}

impl Stage {
    /// About how much it takes to spawn.
    pub fn size(&self) -> usize {
        self.scene.entities.len() + self.cast.0.len()
    }

    /// Checks the attachments of another file, whose properties may name this scene's entities.
    pub fn cast_globals(
        &self,
        host: &Host,
        document: &Document,
        scripts: &[Attachment],
        owner: &Rc<Owner>,
    ) -> Result<Cast, LoadError> {
        let casting = Casting { host, document, scene: &self.scene, author: owner.clone(), sponsor: owner.clone() };
        casting.cast([(Scope::Global, NO_ENTITY, scripts)])
    }

    /// Spawns the entities. Returns their ids in file order, and the instances that are still to be made.
    pub fn spawn(self, state: &State, placement: Placement) -> Result<(Vec<Id>, Vec<Blueprint>), LoadError> {
        let ids = self.scene.spawn(&self.document, state, placement)?;
        drop((self.scene, self.document));
        let blueprints = self.cast.placed(&ids);
        Ok((ids, blueprints))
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
        let sponsor = if files.overlays_game(path) { host.0.game.clone() } else { author.clone() };
        let of_entities = (1..).zip(&scene.entities).map(|(place, entity)| (Scope::Component, place, &*entity.scripts));
        let groups = [(Scope::Scene, NO_ENTITY, &*scene.scripts)].into_iter().chain(of_entities);
        let cast = Casting { host, document: &document, scene: &scene, author, sponsor }.cast(groups);
        let (cast, ()) = LoadError::both(cast, scene.check_models(&document, self))?;
        document.notices().iter().for_each(|notice| host.say_once(notice));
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
        self.instantiate(Cast(prefab.cast.0.clone()).placed(&ids))?;
        Ok(ids[root])
    }

    /// Makes instances for entities of the world, of which some may be disabled.
    pub(crate) fn instantiate(&self, blueprints: Vec<Blueprint>) -> Result<(), Exception> {
        let entities: Vec<_> = blueprints.iter().map(|blueprint| blueprint.entity).collect();
        let outcome = self.host.instantiate(blueprints);
        entities.into_iter().for_each(|entity| self.introduce(entity));
        outcome.map(drop)
    }

    pub(crate) fn attach(&self, entity: Id, script: Script) -> Result<Option<InstanceId>, LoadError> {
        self.world.borrow().require_parent(entity).map_err(|error| LoadError::new(error.to_string()))?;
        let outcome = self.host.attach(entity, script);
        self.introduce(entity);
        outcome
    }

    /// Tells an entity's new instances what the world knows of it.
    fn introduce(&self, entity: Id) {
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
