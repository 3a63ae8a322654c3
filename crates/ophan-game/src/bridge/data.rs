//! The values that cross the bridge. They are copies: no interpreter's object ever does.

use std::rc::Rc;

use ophan::reflect::{self, Shape};

use super::{Budget, Halt};
use crate::Value;
use crate::world::{Id, NO_ENTITY};

const FUEL_PER_VALUE: usize = 1;
const FUEL_PER_NESTED_VALUE: usize = 4;
const TEXT_BYTES_PER_FUEL: usize = 8;

/// A value as a dynamically typed language has it. An entity is its id, and none is [`Data::Nil`].
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Data {
    /// `nil`, `undefined` or `null`.
    #[default]
    Nil,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// Any number.
    Number(f64),
    /// Text.
    String(Rc<str>),
    /// A sequence.
    List(Vec<Data>),
    /// Named fields.
    Record(Vec<(Rc<str>, Data)>),
    /// The results of a function that has more than one.
    Several(Vec<Data>),
    /// What cannot cross, such as a function, by the name of its type.
    Other(&'static str),
}

impl Data {
    /// How deep lists and records are worth reading. Anything deeper is [`Data::Other`], which also ends a cycle.
    pub const MAX_DEPTH: usize = 3;

    /// Charges for having copied this value, without its parts, from so deep inside an argument.
    pub fn charged(self, budget: &Budget, depth: usize) -> Result<Self, Halt> {
        let text = if let Self::String(text) = &self { text.len() / TEXT_BYTES_PER_FUEL } else { 0 };
        budget.spend(text + if depth == 0 { FUEL_PER_VALUE } else { FUEL_PER_NESTED_VALUE }).map(|()| self)
    }

    pub(super) fn entity(id: Id) -> Self {
        if id == NO_ENTITY { Self::Nil } else { Self::Integer(id.into()) }
    }

    pub(super) fn field(&self, wanted: &str) -> Option<&Self> {
        let Self::Record(fields) = self else { return None };
        fields.iter().find(|(name, _)| **name == *wanted).map(|(_, value)| value)
    }

    pub(super) fn record(names: &[&str], values: impl IntoIterator<Item = Self>) -> Self {
        Self::Record(names.iter().map(|&name| name.into()).zip(values).collect())
    }

    /// The items of a list, or the fields of a record without their names.
    pub(super) fn into_parts(self) -> Vec<Self> {
        match self {
            Self::Record(fields) => fields.into_iter().map(|(_, value)| value).collect(),
            Self::List(items) | Self::Several(items) => items,
            _ => Vec::new(),
        }
    }

    /// What a bound function gave for a type of this shape.
    pub(super) fn of_result(value: reflect::Value, shape: &Shape) -> Self {
        match (value, shape) {
            (reflect::Value::Bool(value), _) => Self::Bool(value),
            (reflect::Value::Integer(number), _) => Self::Integer(number),
            (reflect::Value::Uint(id), _) => Self::entity(id),
            (reflect::Value::Float(number), _) => Self::Number(number),
            (reflect::Value::String(text), _) => Self::String(text),
            (reflect::Value::Record(structure, values), _) => {
                let fields = structure.fields().iter().zip(values);
                Self::Record(fields.map(|(it, value)| (it.name().into(), Self::of_result(value, it.shape()))).collect())
            }
            (reflect::Value::List(items), Shape::Array(element)) => {
                Self::List(items.into_iter().map(|item| Self::of_result(item, element)).collect())
            }
            // See `reflected`.
            (reflect::Value::List(parts), _) => {
                Self::record(&["x", "y", "z"], parts.into_iter().map(|part| Self::of_result(part, &Shape::Float)))
            }
            _ => Self::Nil,
        }
    }

    /// How an error names it.
    pub(super) fn describe(&self) -> String {
        match self {
            Self::Nil => "nothing".into(),
            Self::Bool(value) => value.to_string(),
            Self::Integer(number) => number.to_string(),
            Self::Number(number) => format!("{number:?}"),
            Self::String(text) => format!("\"{text:.24}\""),
            Self::List(items) | Self::Several(items) => format!("a list of {}", items.len()),
            Self::Record(fields) => {
                let mut names: Vec<_> = fields.iter().map(|(name, _)| format!("{name:.24}")).collect();
                names.sort();
                format!("{{{}}}", names[..names.len().min(8)].join(", "))
            }
            Self::Other(kind) => format!("a {kind}"),
        }
    }
}

impl From<&Value> for Data {
    fn from(value: &Value) -> Self {
        Self::of_result(reflected(value), &Shape::Any)
    }
}

/// A public value as a bound function's result. A vector is the list of its numbers.
pub(super) fn reflected(value: &Value) -> reflect::Value {
    let list = |parts: &[f32]| reflect::Value::List(parts.iter().map(|&it| reflect::Value::Float(it.into())).collect());
    match value {
        &Value::Boolean(value) => reflect::Value::Bool(value),
        &Value::Integer(number) => reflect::Value::Integer(number),
        &Value::Number(number) => reflect::Value::Float(number),
        Value::String(text) => reflect::Value::String(text.clone()),
        Value::Vec2(parts) => list(parts),
        Value::Vec3(parts) => list(parts),
        Value::Entity(id) => reflect::Value::Uint(id.unwrap_or(NO_ENTITY)),
    }
}
