//! Each attribute of an entity, described once for scene files, scripts and hosts.

use glam::Vec3;

use super::transform::Rotation;
use super::{EntityBuilder, Geometry, Id, NO_ENTITY, World, WorldError};
use crate::names::did_you_mean;
use crate::{Value, ValueKind};

/// Names and paths are not on the script heap, so its cap does not hold them back.
const MAX_TEXT_BYTES: usize = 4096;

pub(crate) struct Attribute {
    /// As scripts write it.
    pub name: &'static str,
    /// As a scene writes it.
    pub key: &'static str,
    pub kind: ValueKind,
    pub get: fn(&EntityBuilder) -> Value,
    /// Takes a value of the right kind.
    set: fn(&mut EntityBuilder, &Value) -> Result<(), Refusal>,
}

enum Refusal {
    /// What the value must be instead.
    Expected(&'static str),
    Other(WorldError),
}

/// The values that a number may have, and those in words.
struct Range(fn(f32) -> bool, &'static str);

const ANY: Range = Range(|_| true, "finite");
const POSITIVE: Range = Range(|number| number > 0.0, "above 0");
const NOT_NEGATIVE: Range = Range(|number| number >= 0.0, "at least 0");
const FRACTION: Range = Range(|number| (0.0..=1.0).contains(&number), "from 0 to 1");
const ANGLE_OF_VIEW: Range = Range(|degrees| degrees > 0.0 && degrees < 180.0, "above 0 and below 180");

/// An attribute that is a field, with the range of its numbers if it has any.
macro_rules! field {
    ($name:literal, $key:literal, $kind:ident, $($field:tt).+, $get:expr, $set:expr) => {
        Attribute {
            name: $name,
            key: $key,
            kind: ValueKind::$kind,
            get: |entity| Value::$kind($get(entity.$($field).+)),
            set: |entity, value| {
                entity.$($field).+ = $set(value)?;
                Ok(())
            },
        }
    };
    ($name:literal, $key:literal, $($field:tt).+) => {
        field!($name, $key, Boolean, $($field).+, bool::from, flag)
    };
    ($name:literal, $key:literal, $($field:tt).+, Number in $range:ident) => {
        field!($name, $key, Number, $($field).+, widen, |value| $range.number(value))
    };
    ($name:literal, $key:literal, $($field:tt).+, Vec3 in $range:ident) => {
        field!($name, $key, Vec3, $($field).+, <[f32; 3]>::from, |value| $range.vector(value))
    };
}

pub(crate) const ATTRIBUTES: &[Attribute] = &[
    Attribute {
        name: "Name",
        key: "name",
        kind: ValueKind::String,
        get: |entity| Value::String(entity.name.clone()),
        set: |entity, value| text(value).map(|name| entity.name = name.into()),
    },
    field!("Parent", "parent", Entity, parent, |parent| Some(parent).filter(|&id| id != NO_ENTITY), id),
    Attribute { name: "Shape", key: "shape", kind: ValueKind::String, get: shape_name, set: set_shape },
    Attribute { name: "Model", key: "model", kind: ValueKind::String, get: model_path, set: set_model },
    field!("Position", "position", position, Vec3 in ANY),
    field!("Rotation", "rotation", Vec3, rotation, |rotation: Rotation| rotation.degrees().into(), rotation),
    field!("Size", "size", extras.part.size, Vec3 in NOT_NEGATIVE),
    field!("Color", "color", extras.look.color, Vec3 in FRACTION),
    field!("Alpha", "alpha", extras.look.opacity, Number in FRACTION),
    field!("Visible", "visible", extras.look.visible),
    field!("Anchored", "anchored", extras.part.anchored),
    field!("CanCollide", "can_collide", extras.part.can_collide),
    field!("CanTouch", "can_touch", extras.part.can_touch),
    field!("Mass", "mass", extras.part.mass, Number in POSITIVE),
    field!("Friction", "friction", extras.part.friction, Number in NOT_NEGATIVE),
    field!("Bounce", "bounce", extras.part.bounce, Number in FRACTION),
    field!("Upright", "upright", extras.part.upright),
    field!("Enabled", "enabled", enabled),
    field!("Health", "health", extras.health.0, Number in ANY),
    field!("Camera", "camera", extras.lens.is_camera),
    field!("Fov", "fov", extras.lens.field_of_view, Number in ANGLE_OF_VIEW),
    field!("Navigable", "navigable", extras.part.navigable),
];

impl Attribute {
    /// Takes the name, or the key.
    pub fn named(name: &str) -> Result<&'static Self, WorldError> {
        ATTRIBUTES.iter().find(|attribute| attribute.name == name || attribute.key == name).ok_or_else(|| {
            let advice = did_you_mean(name, ATTRIBUTES.iter().map(|attribute| attribute.name));
            WorldError::new(format!("There is no attribute `{name}`{advice}"))
        })
    }

    /// Sets it to a value of its own kind.
    pub fn set(&self, entity: &mut EntityBuilder, value: &Value) -> Result<(), String> {
        (self.set)(entity, value).map_err(|refusal| refusal.explain(self.key))
    }

    /// Sets it to a value of any kind that converts.
    pub(super) fn assign(&self, entity: &mut EntityBuilder, value: &Value) -> Result<(), WorldError> {
        let value = value.to_kind(self.kind).ok_or_else(|| {
            let (wanted, given) = (self.kind.described(), value.kind().described());
            WorldError::new(format!("The attribute `{}` is {wanted}, not {given}", self.name))
        })?;
        (self.set)(entity, &value).map_err(|refusal| WorldError::new(refusal.explain(self.name)))
    }
}

impl Refusal {
    fn explain(self, name: &str) -> String {
        match self {
            Self::Expected(what) => format!("`{name}` must be {what}"),
            Self::Other(error) => error.to_string(),
        }
    }
}

impl World {
    /// Reads an attribute, such as `Name`, `Size` or `CanCollide`. `Position` and `Rotation` are in the parent's space.
    pub fn attribute(&self, id: Id, name: &str) -> Result<Value, WorldError> {
        if is_id(name) {
            return self.require(id).map(|()| Value::entity(id));
        }
        Ok((Attribute::named(name)?.get)(&self.describe(id)?))
    }

    /// Changes an attribute to another value of its type.
    pub fn set_attribute(&mut self, id: Id, name: &str, value: Value) -> Result<(), WorldError> {
        if is_id(name) {
            return Err(WorldError::new("The attribute `Id` cannot be changed"));
        }
        let attribute = Attribute::named(name)?;
        self.edit(id, |entity| attribute.assign(entity, &value))
    }
}

fn is_id(name: &str) -> bool {
    matches!(name, "Id" | "id")
}

impl Range {
    fn admit(&self, number: f32) -> Result<f32, Refusal> {
        match number {
            _ if !number.is_finite() => Err(Refusal::Expected(ANY.1)),
            _ if !self.0(number) => Err(Refusal::Expected(self.1)),
            _ => Ok(number),
        }
    }

    fn number(&self, value: &Value) -> Result<f32, Refusal> {
        let &Value::Number(number) = value else { return Err(Refusal::Expected("a number")) };
        self.admit(number as f32)
    }

    fn vector(&self, value: &Value) -> Result<Vec3, Refusal> {
        let &Value::Vec3([x, y, z]) = value else { return Err(Refusal::Expected("a vector")) };
        Ok(Vec3::new(self.admit(x)?, self.admit(y)?, self.admit(z)?))
    }
}

/// The number with the same digits, so that a friction of 0.3 reads back as 0.3.
fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

fn flag(value: &Value) -> Result<bool, Refusal> {
    if let &Value::Boolean(flag) = value { Ok(flag) } else { Err(Refusal::Expected("true or false")) }
}

fn id(value: &Value) -> Result<Id, Refusal> {
    if let Value::Entity(id) = value { Ok(id.unwrap_or(NO_ENTITY)) } else { Err(Refusal::Expected("an entity")) }
}

fn rotation(value: &Value) -> Result<Rotation, Refusal> {
    ANY.vector(value).map(Rotation::from_degrees)
}

fn text(value: &Value) -> Result<&str, Refusal> {
    match value {
        Value::String(text) if text.len() <= MAX_TEXT_BYTES => Ok(text),
        _ => Err(Refusal::Expected("a string of at most 4096 bytes")),
    }
}

fn shape_name(entity: &EntityBuilder) -> Value {
    Value::String(if let Some(Geometry::Shape(shape)) = entity.extras.part.geometry { shape.name() } else { "" }.into())
}

fn model_path(entity: &EntityBuilder) -> Value {
    Value::String(if let Some(Geometry::Model(path)) = &entity.extras.part.geometry { path } else { "" }.into())
}

fn set_shape(entity: &mut EntityBuilder, value: &Value) -> Result<(), Refusal> {
    let geometry = &mut entity.extras.part.geometry;
    match text(value)? {
        "" => drop(geometry.take_if(|geometry| matches!(geometry, Geometry::Shape(_)))),
        name => *geometry = Some(Geometry::Shape(name.parse().map_err(Refusal::Other)?)),
    }
    Ok(())
}

fn set_model(entity: &mut EntityBuilder, value: &Value) -> Result<(), Refusal> {
    let geometry = &mut entity.extras.part.geometry;
    match text(value)? {
        "" => drop(geometry.take_if(|geometry| matches!(geometry, Geometry::Model(_)))),
        path => *geometry = Some(Geometry::Model(path.replace('\\', "/").into())),
    }
    Ok(())
}
