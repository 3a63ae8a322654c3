//! What only some entities have. A component that is absent has its default value.

use std::str::FromStr;
use std::sync::Arc;

use glam::Vec3;

use super::{Id, World, WorldError};
use crate::names::nearest;

/// A built-in shape. It fills the entity's size, and is centred on its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// Another name for a cube.
    Part,
    /// A box.
    Cube,
    /// A ball, or an ellipsoid.
    Sphere,
    /// A cylinder along Y.
    Cylinder,
    /// A cylinder along Y with round ends.
    Capsule,
    /// A sheet that faces +Y.
    Plane,
    /// A rectangle that faces +Z.
    Rectangle2D,
    /// A disc that faces +Z.
    Circle2D,
}

impl Shape {
    const NAMES: [(Self, &str); 8] = [
        (Self::Part, "Part"),
        (Self::Cube, "Cube"),
        (Self::Sphere, "Sphere"),
        (Self::Cylinder, "Cylinder"),
        (Self::Capsule, "Capsule"),
        (Self::Plane, "Plane"),
        (Self::Rectangle2D, "Rectangle2D"),
        (Self::Circle2D, "Circle2D"),
    ];

    /// Its name in a scene.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::NAMES.into_iter().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|(shape, _)| shape)
    }

    pub(crate) fn names() -> [&'static str; 8] {
        Self::NAMES.map(|(_, name)| name)
    }
}

impl FromStr for Shape {
    type Err = WorldError;

    /// Takes a name in any letter case.
    fn from_str(name: &str) -> Result<Self, WorldError> {
        Self::named(name).ok_or_else(|| {
            WorldError::new(match nearest(name, Self::names()) {
                Some(known) => format!("unknown shape `{name}`; did you mean `{known}`?"),
                None => format!("unknown shape `{name}`; the shapes are {}", Self::names().join(", ")),
            })
        })
    }
}

/// What an entity is drawn as, and collides as.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Geometry {
    /// A built-in shape.
    Shape(Shape),
    /// The project path of a model file.
    Model(Arc<str>),
}

/// What physics and navigation know of an entity.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    pub geometry: Option<Geometry>,
    pub size: Vec3,
    pub mass: f32,
    pub friction: f32,
    pub bounce: f32,
    pub anchored: bool,
    pub can_collide: bool,
    pub can_touch: bool,
    pub upright: bool,
    pub navigable: bool,
}

impl Default for Part {
    fn default() -> Self {
        Self {
            geometry: None,
            size: Vec3::ONE,
            mass: 1.0,
            friction: 0.5,
            bounce: 0.0,
            anchored: false,
            can_collide: true,
            can_touch: true,
            upright: false,
            navigable: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Look {
    pub color: Vec3,
    pub opacity: f32,
    pub visible: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self { color: Vec3::ONE, opacity: 1.0, visible: true }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Health(pub f32);

impl Default for Health {
    fn default() -> Self {
        Self(100.0)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lens {
    pub is_camera: bool,
    pub field_of_view: f32,
}

impl Default for Lens {
    fn default() -> Self {
        Self { is_camera: false, field_of_view: 60.0 }
    }
}

/// Leads from a query's result back to the entity.
pub(super) struct Owner(pub Id);

pub(super) trait Component: hecs::Component + Clone + Default + PartialEq {}

impl<C: hecs::Component + Clone + Default + PartialEq> Component for C {}

/// One of each component.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Extras {
    pub part: Part,
    pub look: Look,
    pub health: Health,
    pub lens: Lens,
}

impl Extras {
    /// Stores those that are not the default, if there are any.
    pub(super) fn spawn(self, owner: Id, components: &mut hecs::World) -> Option<hecs::Entity> {
        fn add<C: Component>(builder: &mut hecs::EntityBuilder, component: C) {
            if component != C::default() {
                builder.add(component);
            }
        }

        if self == Self::default() {
            return None;
        }
        let mut builder = hecs::EntityBuilder::new();
        add(&mut builder, self.part);
        add(&mut builder, self.look);
        add(&mut builder, self.health);
        add(&mut builder, self.lens);
        Some(components.spawn(builder.add(Owner(owner)).build()))
    }
}

impl World {
    /// The entity's health. It is only a number: nothing happens when it reaches zero.
    pub fn health(&self, id: Id) -> Option<f32> {
        self.component::<Health>(id).ok().map(|health| health.0)
    }

    /// Sets the entity's health.
    pub fn set_health(&mut self, id: Id, health: f32) -> Result<(), WorldError> {
        if !health.is_finite() {
            return Err(WorldError::not_finite("health"));
        }
        self.set_component(id, Health(health))
    }

    /// The entity's shape or model, if it has one.
    pub fn geometry(&self, id: Id) -> Option<Geometry> {
        self.part(id)?.geometry
    }

    pub(crate) fn part(&self, id: Id) -> Option<Part> {
        self.component(id).ok()
    }

    pub(super) fn set_part(&mut self, id: Id, part: Part) -> Result<(), WorldError> {
        let has_geometry = part.geometry.is_some();
        self.set_component(id, part)?;
        self.unplace(id);
        if std::mem::replace(&mut self.record_mut(id)?.has_geometry, has_geometry) != has_geometry {
            self.report(id);
        }
        Ok(())
    }

    pub(super) fn component<C: Component>(&self, id: Id) -> Result<C, WorldError> {
        let stored = self.record(id)?.components.and_then(|entity| self.components.get::<&C>(entity).ok());
        Ok(stored.map(|component| C::clone(&component)).unwrap_or_default())
    }

    pub(super) fn set_component<C: Component>(&mut self, id: Id, component: C) -> Result<(), WorldError> {
        match self.record(id)?.components {
            Some(entity) => self.components.insert_one(entity, component).expect("a record owns its components"),
            None => self.record_mut(id)?.components = Some(self.components.spawn((Owner(id), component))),
        }
        Ok(())
    }
}
