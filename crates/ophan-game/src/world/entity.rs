//! An entity apart from any world: what a scene describes, a host builds and a clone copies.

use std::rc::Rc;

use glam::{Quat, Vec3};
use smallvec::SmallVec;

use super::components::Extras;
use super::transform::Rotation;
use super::{Attribute, Geometry, Id, NO_ENTITY, Shape, World, WorldError};
use crate::Value;

/// An entity to give to [`World::spawn`]. It starts with the defaults of a scene file.
#[derive(Clone, Debug)]
#[must_use]
pub struct EntityBuilder {
    pub(crate) name: Rc<str>,
    pub(crate) parent: Id,
    pub(super) position: Vec3,
    pub(super) rotation: Rotation,
    pub(super) enabled: bool,
    pub(crate) extras: Extras,
}

impl EntityBuilder {
    /// An entity without a shape, at the origin and at the top of the scene.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            parent: NO_ENTITY,
            position: Vec3::ZERO,
            rotation: Rotation::default(),
            enabled: true,
            extras: Extras::default(),
        }
    }

    /// Puts it under another entity.
    pub fn parent(self, parent: Id) -> Self {
        Self { parent, ..self }
    }

    /// Places it in its parent's space.
    pub fn position(self, position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Turns it in its parent's space.
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { rotation: rotation.normalize().into(), ..self }
    }

    /// Gives it a shape, and with that a body.
    pub fn shape(self, shape: Shape) -> Self {
        self.geometry(Geometry::Shape(shape))
    }

    /// Gives it the model at a project path, and with that a body.
    pub fn model(self, path: &str) -> Self {
        self.geometry(Geometry::Model(path.into()))
    }

    fn geometry(mut self, geometry: Geometry) -> Self {
        self.extras.part.geometry = Some(geometry);
        self
    }

    /// Sets any attribute, such as `Size` or `Anchored`.
    pub fn attribute(mut self, name: &str, value: Value) -> Result<Self, WorldError> {
        Attribute::named(name)?.assign(&mut self, &value)?;
        Ok(self)
    }

    /// Checks what the methods above take on trust.
    pub(super) fn check(&self) -> Result<(), WorldError> {
        if self.position.is_finite() && self.rotation.quat.is_finite() {
            Ok(())
        } else {
            Err(WorldError::not_finite("transform"))
        }
    }
}

impl World {
    pub(super) fn describe(&self, id: Id) -> Result<EntityBuilder, WorldError> {
        let (node, record) = (self.node(id)?, self.record(id)?);
        Ok(EntityBuilder {
            name: Rc::clone(&record.name),
            parent: node.parent,
            position: node.position,
            rotation: record.rotation,
            enabled: record.enabled,
            extras: Extras {
                part: self.component(id)?,
                look: self.component(id)?,
                health: self.component(id)?,
                lens: self.component(id)?,
            },
        })
    }

    /// Changes an entity through its description. Only what differs is touched, so a new colour does not wake physics.
    pub(super) fn edit(
        &mut self,
        id: Id,
        change: impl FnOnce(&mut EntityBuilder) -> Result<(), WorldError>,
    ) -> Result<(), WorldError> {
        let old = self.describe(id)?;
        let mut new = old.clone();
        change(&mut new)?;

        self.set_parent(id, new.parent)?;
        self.set_enabled(id, new.enabled)?;
        if new.name != old.name {
            self.rename(id, new.name)?;
        }
        if (new.position, new.rotation) != (old.position, old.rotation) {
            self.move_locally(id, Some(new.position), Some(new.rotation))?;
        }
        let Extras { part, look, health, lens } = new.extras;
        if part != old.extras.part {
            self.set_part(id, part)?;
        }
        if look != old.extras.look {
            self.set_component(id, look)?;
        }
        if health != old.extras.health {
            self.set_component(id, health)?;
        }
        if lens != old.extras.lens {
            self.set_component(id, lens)?;
        }
        Ok(())
    }

    /// Copies `source` and all under it, and puts the copy, enabled, under `parent`.
    ///
    /// Returns each original with its copy. `source` comes first, and the rest keep the order of their ids.
    pub(crate) fn clone_tree(&mut self, source: Id, parent: Id) -> Result<SmallVec<[(Id, Id); 4]>, WorldError> {
        self.require(source)?;
        self.require_parent(parent)?;
        let parents_first = self.subtree(source);
        self.require_room(parents_first.len())?;

        let mut originals = parents_first.clone();
        originals.sort_unstable();
        let pair = |original| (original, if original == source { self.root_id() } else { self.fresh_id() });
        let mut pairs = SmallVec::<[_; 4]>::from_iter(originals.into_iter().map(pair));
        let copy_of = |original| pairs[pairs.partition_point(|pair| pair.0 < original)].1;
        for original in parents_first {
            let mut entity = self.describe(original)?;
            entity.parent = if original == source { parent } else { copy_of(entity.parent) };
            entity.enabled |= original == source;
            self.insert(copy_of(original), entity);
        }
        let root = pairs.partition_point(|pair| pair.0 < source);
        pairs[..=root].rotate_right(1);
        Ok(pairs)
    }
}
