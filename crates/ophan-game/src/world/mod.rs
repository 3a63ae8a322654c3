//! The entities: their ids, names, hierarchy, transforms and attributes.
//!
//! What scripts touch every frame is in a paged table by id. What few entities have is in `hecs`, so an entity pays only
//! for what differs from the defaults. The world knows no subsystem: physics asks it which shapes have changed.

mod attributes;
mod components;
mod entity;
mod error;
mod hash;
mod hierarchy;
mod nodes;
mod objects;
mod placement;
mod transform;
mod view;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use ophan::internal::IdTable;
use rustc_hash::FxHashSet;

pub(crate) use attributes::{ATTRIBUTES, Attribute};
pub(crate) use components::Part;
pub use components::{Geometry, Shape};
pub use entity::EntityBuilder;
pub use error::WorldError;
pub(crate) use hash::StateHasher;
use hierarchy::Link;
pub(crate) use hierarchy::follow_path;
pub(crate) use nodes::Positions;
use nodes::{Node, Nodes};
use placement::Cache;
use transform::Rotation;
pub use transform::Transform;
pub use view::{Camera, Drawn};

/// An entity's number. None is given out twice in one run.
pub type Id = u32;

/// What scripts get for "none", and the parent of the entities at the top of a scene.
pub const NO_ENTITY: Id = 0;

/// Entities are not on the script heap, so its cap does not hold them back.
const MAX_ENTITIES: usize = 4_000_000;

/// What every entity has beside its node.
struct Record {
    name: Rc<str>,
    /// In the parent's space.
    rotation: Rotation,
    enabled: bool,
    has_geometry: bool,
    /// Whether it is in [`World::changed_shapes`].
    is_reported: bool,
    child_count: u32,
    components: Option<hecs::Entity>,
    cache: Cache,
}

/// The entities of a game.
///
/// Space is in metres and right-handed, with +Y up and −Z forward. An id that is stale gives `None` or an error.
#[derive(Default)]
pub struct World {
    nodes: Nodes,
    records: IdTable<Box<Record>>,
    components: hecs::World,
    hierarchy: BTreeSet<Link>,
    last_fresh_id: Id,
    /// The ids that a scene chose, and that [`Self::fresh_id`] has yet to pass.
    reserved_ids: FxHashSet<Id>,
    /// What a script was told that the next entity or tree will be called.
    promised_id: Option<Id>,
    changed_shapes: Vec<Id>,
    toggled: Vec<Id>,
    /// How many entities were visited by walks whose length scripts control.
    work: Cell<usize>,
}

impl World {
    /// How many entities there are.
    pub fn len(&self) -> usize {
        self.hierarchy.len()
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.hierarchy.is_empty()
    }

    /// Whether the entity exists.
    pub fn contains(&self, id: Id) -> bool {
        self.nodes.get(id).is_some()
    }

    /// Every entity, in the order of their ids.
    pub fn entities(&self) -> Vec<Id> {
        sorted(self.hierarchy.iter().map(Link::child))
    }

    /// The entity's name.
    pub fn name(&self, id: Id) -> Option<&str> {
        self.records.get(id).map(|record| &*record.name)
    }

    /// Adds an entity.
    pub fn spawn(&mut self, entity: EntityBuilder) -> Result<Id, WorldError> {
        entity.check()?;
        self.require_parent(entity.parent)?;
        self.require_room(1)?;
        let id = self.root_id();
        self.insert(id, entity);
        Ok(id)
    }

    /// Refuses unless `count` more entities can be given ids and be inserted.
    pub(crate) fn require_room(&self, count: usize) -> Result<(), WorldError> {
        let free_ids = (Id::MAX - self.last_fresh_id) as usize - self.reserved_ids.len();
        if count > free_ids || self.len() + count > MAX_ENTITIES {
            return Err(WorldError::new(format!("There are too many entities; the limit is {MAX_ENTITIES}")));
        }
        Ok(())
    }

    /// Keeps an id that was never used from [`Self::fresh_id`].
    pub(crate) fn reserve_id(&mut self, id: Id) {
        if id == self.last_fresh_id + 1 {
            self.last_fresh_id = id;
        } else {
            self.reserved_ids.insert(id);
        }
    }

    /// The lowest id that was never used or reserved. [`Self::require_room`] says whether there is one.
    pub(crate) fn fresh_id(&mut self) -> Id {
        loop {
            self.last_fresh_id += 1;
            if !self.reserved_ids.remove(&self.last_fresh_id) {
                return self.last_fresh_id;
            }
        }
    }

    /// An id for an entity that is spawned later, once it has been [promised](Self::promise).
    pub(crate) fn reserve_fresh_id(&mut self) -> Result<Id, WorldError> {
        self.require_room(1).map(|()| self.fresh_id())
    }

    /// Chooses the next [`Self::root_id`].
    pub(crate) fn promise(&mut self, id: Option<Id>) {
        self.promised_id = id;
    }

    /// The id for the top one of the entities that are being spawned.
    pub(crate) fn root_id(&mut self) -> Id {
        self.promised_id.take().unwrap_or_else(|| self.fresh_id())
    }

    /// Adds a checked entity under a reserved or fresh id. Its parent must be there already.
    pub(crate) fn insert(&mut self, id: Id, entity: EntityBuilder) {
        let EntityBuilder { name, parent, position, rotation, enabled, extras } = entity;
        let has_geometry = extras.part.geometry.is_some();
        let record = Record {
            name,
            rotation,
            enabled,
            has_geometry,
            is_reported: false,
            child_count: 0,
            components: extras.spawn(id, &mut self.components),
            cache: Cache::default(),
        };
        self.nodes.set(id, Node { position, parent, is_placed: false });
        self.records.insert(id, Box::new(record));
        self.link(id);
        if has_geometry {
            self.report(id);
        }
    }

    /// Removes one entity. Its children must go too, before or after it.
    pub(crate) fn despawn(&mut self, id: Id) {
        if !self.contains(id) {
            return;
        }
        self.unplace(id);
        self.unlink(id);
        self.nodes.remove(id);
        if let Some(components) = self.records.remove(id).and_then(|record| record.components) {
            self.components.despawn(components).expect("a record owns its components");
        }
    }

    /// The fuel that the walks since the last call have cost.
    pub(crate) fn take_work(&self) -> usize {
        self.work.take()
    }

    fn add_work(&self, entities: usize) {
        self.work.set(self.work.get().saturating_add(entities));
    }

    fn node(&self, id: Id) -> Result<Node, WorldError> {
        self.nodes.get(id).ok_or_else(|| WorldError::missing(id))
    }

    fn record(&self, id: Id) -> Result<&Record, WorldError> {
        self.records.get(id).map(Box::as_ref).ok_or_else(|| WorldError::missing(id))
    }

    fn record_mut(&mut self, id: Id) -> Result<&mut Record, WorldError> {
        self.records.get_mut(id).map(Box::as_mut).ok_or_else(|| WorldError::missing(id))
    }

    pub(crate) fn require(&self, id: Id) -> Result<(), WorldError> {
        self.node(id).map(drop)
    }

    pub(crate) fn require_parent(&self, parent: Id) -> Result<(), WorldError> {
        if parent == NO_ENTITY { Ok(()) } else { self.require(parent) }
    }
}

fn sorted(ids: impl Iterator<Item = Id>) -> Vec<Id> {
    let mut ids = Vec::from_iter(ids);
    ids.sort_unstable();
    ids
}
