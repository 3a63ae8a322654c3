//! Where entities are and how they are turned, in their parent's space and in the world's.

use std::ops::Mul;

use glam::{Quat, Vec3};

use super::{Id, NO_ENTITY, Node, Positions, World, WorldError};
use crate::maths;

/// A position and a rotation. Size is no part of it, since children do not inherit that.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// In metres.
    pub position: Vec3,
    /// Of unit length.
    pub rotation: Quat,
}

impl Transform {
    /// At the origin, and not turned.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// Turns by `rotation`, then moves to `position`.
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// Where a point of this space is in the space around it.
    pub fn to_outer(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }

    /// Where a point of the space around this one is in it.
    pub fn to_inner(self, point: Vec3) -> Vec3 {
        self.rotation.conjugate() * (point - self.position)
    }
}

impl Mul for Transform {
    type Output = Self;

    /// The transform of a child, given its parent's and its local one.
    fn mul(self, child: Self) -> Self {
        let is_turned = child.rotation != Quat::IDENTITY;
        let rotation = if is_turned { (self.rotation * child.rotation).normalize() } else { self.rotation };
        Self::new(self.to_outer(child.position), rotation)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rotation {
    pub quat: Quat,
    /// The angles that it was made from, so that 270° does not read back as −90°.
    written: Option<Vec3>,
}

impl Rotation {
    pub fn from_degrees(degrees: Vec3) -> Self {
        Self { quat: maths::from_degrees(degrees), written: Some(degrees) }
    }

    pub fn degrees(self) -> Vec3 {
        self.written.unwrap_or_else(|| maths::to_degrees(self.quat))
    }
}

impl From<Quat> for Rotation {
    fn from(quat: Quat) -> Self {
        Self { quat, written: None }
    }
}

impl World {
    /// The position in world space.
    pub fn position(&self, id: Id) -> Option<Vec3> {
        let node = self.nodes.get(id)?;
        Some(if node.parent == NO_ENTITY { node.position } else { self.space_of(node.parent).to_outer(node.position) })
    }

    /// Moves the entity, and its children with it, to a position in world space.
    pub fn set_position(&mut self, id: Id, position: Vec3) -> Result<(), WorldError> {
        let parent = self.node(id)?.parent;
        let local = if parent == NO_ENTITY { position } else { self.space_of(parent).to_inner(position) };
        self.set_local_position(id, local)
    }

    pub(crate) fn positions(&self) -> &Positions {
        &self.nodes.0
    }

    /// The position and the rotation in world space.
    pub fn transform(&self, id: Id) -> Option<Transform> {
        let (parent, local) = (self.parent(id)?, self.local_transform(id)?);
        Some(if parent == NO_ENTITY { local } else { self.space_of(parent) * local })
    }

    /// Moves and turns the entity, in world space.
    pub fn set_transform(&mut self, id: Id, Transform { position, rotation }: Transform) -> Result<(), WorldError> {
        let space = self.space_of(self.node(id)?.parent);
        let local = Transform::new(space.to_inner(position), space.rotation.conjugate() * rotation);
        self.set_local_transform(id, local)
    }

    /// Turns the entity, and its children with it, to a rotation in world space.
    pub fn set_rotation(&mut self, id: Id, rotation: Quat) -> Result<(), WorldError> {
        let space = self.space_of(self.node(id)?.parent);
        self.set_local_rotation(id, space.rotation.conjugate() * rotation)
    }

    /// The position and the rotation in the parent's space.
    pub fn local_transform(&self, id: Id) -> Option<Transform> {
        Some(Transform::new(self.nodes.get(id)?.position, self.records.get(id)?.rotation.quat))
    }

    /// Moves and turns the entity in its parent's space.
    pub fn set_local_transform(&mut self, id: Id, transform: Transform) -> Result<(), WorldError> {
        self.move_locally(id, Some(transform.position), Some(unit(transform.rotation)?))
    }

    /// Moves the entity in its parent's space.
    pub fn set_local_position(&mut self, id: Id, position: Vec3) -> Result<(), WorldError> {
        self.move_locally(id, Some(position), None)
    }

    /// Turns the entity in its parent's space.
    pub fn set_local_rotation(&mut self, id: Id, rotation: Quat) -> Result<(), WorldError> {
        self.move_locally(id, None, Some(unit(rotation)?))
    }

    pub(super) fn move_locally(
        &mut self,
        id: Id,
        position: Option<Vec3>,
        rotation: Option<Rotation>,
    ) -> Result<(), WorldError> {
        let node = self.node(id)?;
        match position {
            Some(position) if !position.is_finite() => return Err(WorldError::not_finite("position")),
            Some(position) => self.nodes.set(id, Node { position, ..node }),
            None => {}
        }
        if let Some(rotation) = rotation {
            self.record_mut(id)?.rotation = rotation;
        }
        self.unplace(id);
        Ok(())
    }

    /// The space that the children of `id` are in.
    fn space_of(&self, id: Id) -> Transform {
        self.placement(id).transform
    }
}

/// A rotation that has unit length already is kept bit for bit, so that reading it and writing it back changes nothing.
fn unit(rotation: Quat) -> Result<Rotation, WorldError> {
    if (rotation.length_squared() - 1.0).abs() < 1e-6 {
        return Ok(rotation.into());
    }
    if !rotation.is_finite() {
        return Err(WorldError::not_finite("rotation"));
    }
    let unit = rotation.as_dquat().normalize().as_quat();
    if unit.is_finite() { Ok(unit.into()) } else { Err(WorldError::new("A quaternion of zeros is not a rotation")) }
}
