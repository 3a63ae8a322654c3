//! Public values: the only ones that pass between languages, and between scripts and files.

use std::fmt;
use std::rc::Rc;
use std::str::FromStr;

use crate::names::{UnknownName, did_you_mean};
use crate::project::whole;
use crate::world::{Id, NO_ENTITY};

/// A value of a property, an attribute, an event or a save.
///
/// The set of types is closed, so that every language and every file can hold each of them.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// True or false.
    Boolean(bool),
    /// A whole number.
    Integer(i64),
    /// Any number.
    Number(f64),
    /// Text.
    String(Rc<str>),
    /// Two numbers.
    Vec2([f32; 2]),
    /// Three numbers.
    Vec3([f32; 3]),
    /// An entity, or none.
    Entity(Option<Id>),
}

/// The type of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "they are those of `Value`")]
pub enum ValueKind {
    Boolean,
    Integer,
    Number,
    String,
    Vec2,
    Vec3,
    Entity,
}

impl Value {
    /// The entity with this id, where 0 is none.
    pub fn entity(id: Id) -> Self {
        Self::Entity((id != NO_ENTITY).then_some(id))
    }

    /// Its type.
    pub fn kind(&self) -> ValueKind {
        match self {
            Self::Boolean(_) => ValueKind::Boolean,
            Self::Integer(_) => ValueKind::Integer,
            Self::Number(_) => ValueKind::Number,
            Self::String(_) => ValueKind::String,
            Self::Vec2(_) => ValueKind::Vec2,
            Self::Vec3(_) => ValueKind::Vec3,
            Self::Entity(_) => ValueKind::Entity,
        }
    }

    /// The same value as a `kind`, if it is one. Languages differ in how they tell numbers apart, so `1` is also a
    /// Number and the id of an Entity, and `1.0` an Integer.
    pub fn to_kind(&self, kind: ValueKind) -> Option<Self> {
        match (self, kind) {
            _ if self.kind() == kind => Some(self.clone()),
            (&Self::Integer(integer), ValueKind::Number) => Some(Self::Number(integer as f64)),
            (&Self::Integer(integer), ValueKind::Entity) => integer.try_into().ok().map(Self::entity),
            (&Self::Number(number), ValueKind::Integer) => whole(number).map(Self::Integer),
            _ => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Boolean(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            // A `float` that was widened has no more digits to show than it had.
            &Self::Number(value) if f64::from(value as f32) == value => (value as f32).fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::String(text) => text.fmt(f),
            Self::Vec2([x, y]) => write!(f, "({x}, {y})"),
            Self::Vec3([x, y, z]) => write!(f, "({x}, {y}, {z})"),
            Self::Entity(id) => id.unwrap_or(NO_ENTITY).fmt(f),
        }
    }
}

impl ValueKind {
    const ALL: [Self; 7] =
        [Self::Boolean, Self::Integer, Self::Number, Self::String, Self::Vec2, Self::Vec3, Self::Entity];

    /// Its name in a manifest.
    pub fn name(self) -> &'static str {
        ["Boolean", "Integer", "Number", "String", "Vec2", "Vec3", "Entity"][self as usize]
    }

    /// Its name with an article, for a message.
    pub(crate) fn described(self) -> String {
        format!("{} {self}", if matches!(self, Self::Integer | Self::Entity) { "an" } else { "a" })
    }
}

impl fmt::Display for ValueKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for ValueKind {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = Self::ALL.map(Self::name);
            let advice = Some(did_you_mean(name, names)).filter(|advice| !advice.is_empty());
            UnknownName(format!(
                "unknown type `{name}`{}",
                advice.unwrap_or_else(|| format!("; the types are {}", names.join(", ")))
            ))
        })
    }
}
