//! What a pin carries, and which pins a wire can join.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The type of a pin or a variable. `Display` and `FromStr` use the names that files do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "most are the language's own")]
#[non_exhaustive]
pub enum PinType {
    /// No value: it says which node runs next.
    Execution,
    Bool,
    Int,
    UInt,
    Int64,
    UInt64,
    Float,
    Double,
    String,
    Vector2,
    Vector3,
    Vector4,
    Quaternion,
    Color,
    /// An entity's id, or 0 for none.
    Entity,
    /// Whatever is connected. All such pins of a node take the same type.
    Any,
    /// A list, which is copied as a number is.
    Array(Box<PinType>),
    /// A handle to an object of this class, or of any class if it is empty.
    Handle(String),
    /// A value type that the host has bound, such as `RayHit`.
    Structure(String),
}

use PinType as T;

/// The first name of a type is the one that is written.
static NAMES: [(&str, PinType); 24] = [
    ("execution", T::Execution),
    ("bool", T::Bool),
    ("int", T::Int),
    ("uint", T::UInt),
    ("int64", T::Int64),
    ("uint64", T::UInt64),
    ("float", T::Float),
    ("double", T::Double),
    ("string", T::String),
    ("Vector2", T::Vector2),
    ("Vector3", T::Vector3),
    ("Vector4", T::Vector4),
    ("Quaternion", T::Quaternion),
    ("Color", T::Color),
    ("entity", T::Entity),
    ("any", T::Any),
    ("script", T::Handle(String::new())),
    ("boolean", T::Bool),
    ("integer", T::Int64),
    ("number", T::Double),
    ("vec2", T::Vector2),
    ("vec3", T::Vector3),
    ("vec4", T::Vector4),
    ("int32", T::Int),
];

/// Each holds the range of those before it, or as much as one type can.
const NUMBERS: [PinType; 6] = [T::Int, T::UInt, T::Int64, T::UInt64, T::Float, T::Double];
const MAX_ARRAY_DEPTH: usize = 8;
/// The Script API's type for an attribute or a property, which converts to the type that it turns out to be.
pub(crate) const PUBLIC_VALUE: &str = "PublicValue";

impl PinType {
    /// The colour of its pins and wires, in sRGB from 0 to 1.
    pub fn color(&self) -> [f32; 3] {
        match self {
            T::Execution => [1.0, 1.0, 1.0],
            T::Bool => [0.86, 0.26, 0.26],
            T::Int | T::UInt | T::Int64 | T::UInt64 => [0.2, 0.8, 0.7],
            T::Float | T::Double => [0.55, 0.87, 0.3],
            T::String => [0.9, 0.4, 0.8],
            T::Vector2 => [0.98, 0.9, 0.5],
            T::Vector3 => [0.96, 0.76, 0.2],
            T::Vector4 | T::Color => [0.95, 0.55, 0.2],
            T::Quaternion => [0.62, 0.66, 0.98],
            T::Entity => [0.25, 0.6, 0.98],
            T::Any => [0.6, 0.6, 0.6],
            T::Array(element) => element.color(),
            T::Handle(_) | T::Structure(_) => [0.6, 0.42, 0.92],
        }
    }

    pub(crate) fn array(self) -> Self {
        T::Array(Box::new(self))
    }

    pub(crate) fn is_number(&self) -> bool {
        NUMBERS.contains(self)
    }

    pub(crate) fn is_vector(&self) -> bool {
        matches!(self, T::Vector2 | T::Vector3 | T::Vector4)
    }

    pub(crate) fn is_public_value(&self) -> bool {
        matches!(self, T::Structure(name) if name == PUBLIC_VALUE)
    }

    /// The type itself, or what its innermost arrays hold.
    pub(crate) fn innermost(&self) -> &Self {
        if let T::Array(element) = self { element.innermost() } else { self }
    }

    /// The type that both convert to with the least loss, if they are numbers.
    pub(crate) fn widest(&self, other: &Self) -> Option<Self> {
        let rank = |ty| NUMBERS.iter().position(|number| number == ty);
        let ranks = [rank(self)?, rank(other)?];
        let mixes_signs = matches!((self, other), (T::Int, T::UInt) | (T::UInt, T::Int));
        Some(if mixes_signs { T::Int64 } else { NUMBERS[ranks[0].max(ranks[1])].clone() })
    }

    /// The same with `actual` in the place of `Any`.
    pub(crate) fn with_any(&self, actual: &Self) -> Self {
        match self {
            T::Any => actual.clone(),
            T::Array(element) => element.with_any(actual).array(),
            _ => self.clone(),
        }
    }

    /// What `Any` must be for this to be `actual`.
    pub(crate) fn any_in<'a>(&self, actual: &'a Self) -> Option<&'a Self> {
        match (self, actual) {
            (T::Any, _) => Some(actual),
            (T::Array(element), T::Array(actual)) => element.any_in(actual),
            _ => None,
        }
    }

    /// As generated code declares it. Whatever is named here has been found among the bindings.
    pub(crate) fn in_script(&self) -> String {
        match self {
            T::Entity => "uint".into(),
            T::Array(element) => format!("array<{}>", element.in_script()),
            T::Handle(_) => "Graphs::Handle".into(),
            _ => self.to_string(),
        }
    }

    fn parse(text: &str, depth: usize) -> Option<Self> {
        let text = text.trim();
        if let Some(class) = text.strip_suffix('@') {
            return Some(T::Handle(class.trim().into()));
        }
        if let Some(element) = text.strip_prefix("array<").and_then(|rest| rest.strip_suffix('>')) {
            return (depth < MAX_ARRAY_DEPTH).then(|| Self::parse(element, depth + 1))?.map(Self::array);
        }
        let known = NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        Some(known.map_or_else(|| T::Structure(text.into()), |(_, ty)| ty.clone()))
    }

    pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
        NAMES.iter().map(|(name, _)| *name)
    }
}

impl fmt::Display for PinType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            T::Array(element) => write!(f, "array<{element}>"),
            T::Handle(class) if !class.is_empty() => write!(f, "{class}@"),
            T::Structure(name) => f.write_str(name),
            _ => f.write_str(NAMES.iter().find(|(_, ty)| ty == self).map_or("", |(name, _)| name)),
        }
    }
}

/// Why text does not name a [`PinType`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParsePinTypeError;

impl fmt::Display for ParsePinTypeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "arrays can be nested {MAX_ARRAY_DEPTH} deep")
    }
}

impl std::error::Error for ParsePinTypeError {}

impl FromStr for PinType {
    type Err = ParsePinTypeError;

    /// A name that is not known is taken for a [`Structure`](Self::Structure), which a library may have.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text, 0).ok_or(ParsePinTypeError)
    }
}

impl Serialize for PinType {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for PinType {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// What a node lets its `Any` pins be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Family {
    #[default]
    All,
    Numbers,
    Vectors,
    NumbersAndVectors,
    /// What has values in between.
    Continuous,
    Ordered,
    Comparable,
}

impl Family {
    /// The member that a value of this type is taken as, if there is one.
    pub fn admit(self, ty: &PinType) -> Option<PinType> {
        let ty = if *ty == T::Entity && !matches!(self, Self::All | Self::Comparable) { &T::UInt } else { ty };
        let is_member = match self {
            Self::All => true,
            Self::Numbers => ty.is_number(),
            Self::Vectors => ty.is_vector(),
            Self::NumbersAndVectors => ty.is_number() || ty.is_vector(),
            Self::Continuous if ty.is_number() => return ty.widest(&T::Float),
            Self::Continuous => ty.is_vector() || *ty == T::Color,
            Self::Ordered => ty.is_number() || *ty == T::String,
            Self::Comparable => ty.is_number() || ty.is_vector() || matches!(ty, T::String | T::Bool | T::Entity),
        };
        is_member.then(|| ty.clone())
    }

    /// What the pins are while nothing says.
    pub fn fallback(self) -> PinType {
        if self == Self::Vectors { T::Vector3 } else { T::Float }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::All => "any value",
            Self::Numbers => "numbers",
            Self::Vectors => "vectors",
            Self::NumbersAndVectors => "numbers or vectors",
            Self::Continuous => "numbers, vectors or colours",
            Self::Ordered => "numbers or strings",
            Self::Comparable => "numbers, vectors, strings, bools or entities",
        }
    }
}
