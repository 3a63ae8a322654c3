//! The AngelScript types that hold public values, and the conversions between the two.

use std::ops::RangeInclusive;

use ophan::erased::{self, Family, HostRef, TypeInfo, ValueRef};
use ophan::{Exception, HostType, ScriptObject, Vector3};
use ophan_syntax::source::to_text;
use ophan_types::Primitive;

use crate::{Value, ValueKind, Vector2};

/// The script type of a public value whose kind is known only at run time.
#[derive(Clone)]
pub(crate) struct PublicValue(pub Value);

impl HostType for PublicValue {}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PublicType {
    Bool,
    Integer(Primitive),
    Float,
    Double,
    String,
    Vector2,
    Vector3,
    Entity,
}

impl PublicType {
    /// The type of a field or a parameter, from how it is written. A `uint` may stand for an entity.
    pub fn named(name: &str, is_entity: bool) -> Option<Self> {
        Some(match name {
            "bool" => Self::Bool,
            "uint" if is_entity => Self::Entity,
            "int8" => Self::Integer(Primitive::Int8),
            "int16" => Self::Integer(Primitive::Int16),
            "int" => Self::Integer(Primitive::Int),
            "int64" => Self::Integer(Primitive::Int64),
            "uint8" => Self::Integer(Primitive::Uint8),
            "uint16" => Self::Integer(Primitive::Uint16),
            "uint" => Self::Integer(Primitive::Uint),
            "uint64" => Self::Integer(Primitive::Uint64),
            "float" => Self::Float,
            "double" => Self::Double,
            "string" => Self::String,
            "Vector2" => Self::Vector2,
            "Vector3" => Self::Vector3,
            _ => return None,
        })
    }

    pub fn kind(self) -> ValueKind {
        match self {
            Self::Bool => ValueKind::Boolean,
            Self::Integer(_) => ValueKind::Integer,
            Self::Float | Self::Double => ValueKind::Number,
            Self::String => ValueKind::String,
            Self::Vector2 => ValueKind::Vec2,
            Self::Vector3 => ValueKind::Vec3,
            Self::Entity => ValueKind::Entity,
        }
    }

    /// `value` as this type holds it, or what it would have to be.
    pub fn fit(self, value: &Value) -> Result<Value, String> {
        let fitting = value.to_kind(self.kind()).filter(|value| match (self, value) {
            (Self::Integer(ty), Value::Integer(integer)) => range(ty).contains(integer),
            (Self::Float, &Value::Number(number)) => (number as f32).is_finite() || !number.is_finite(),
            _ => true,
        });
        fitting.ok_or_else(|| match self {
            Self::Bool => "`true` or `false`".into(),
            Self::Integer(ty) => format!("a whole number from {} to {}", range(ty).start(), range(ty).end()),
            Self::Float => "a number that fits a `float`".into(),
            Self::Double => "a number".into(),
            Self::String => "a string".into(),
            Self::Vector2 => "a list of 2 numbers".into(),
            Self::Vector3 => "a list of 3 numbers".into(),
            Self::Entity => "an entity, as in `{ entity = \"Room/Door\" }`".into(),
        })
    }

    pub fn read_field(self, object: &ScriptObject, name: &str) -> ophan::Result<Value> {
        fn integer<T: ophan::Data + TryInto<i64>>(object: &ScriptObject, name: &str) -> ophan::Result<Value> {
            Ok(Value::Integer(object.get::<T>(name)?.try_into().unwrap_or(i64::MAX)))
        }
        match self {
            Self::Bool => object.get(name).map(Value::Boolean),
            Self::Integer(Primitive::Int8) => integer::<i8>(object, name),
            Self::Integer(Primitive::Int16) => integer::<i16>(object, name),
            Self::Integer(Primitive::Int) => integer::<i32>(object, name),
            Self::Integer(Primitive::Uint8) => integer::<u8>(object, name),
            Self::Integer(Primitive::Uint16) => integer::<u16>(object, name),
            Self::Integer(Primitive::Uint) => integer::<u32>(object, name),
            Self::Integer(Primitive::Uint64) => integer::<u64>(object, name),
            Self::Integer(_) => integer::<i64>(object, name),
            Self::Float => object.get(name).map(|number: f32| Value::Number(number.into())),
            Self::Double => object.get(name).map(Value::Number),
            Self::String => object.get(name).map(|text: String| Value::String(text.into())),
            Self::Vector2 => object.get(name).map(|Vector2 { x, y }| Value::Vec2([x, y])),
            Self::Vector3 => object.get(name).map(|Vector3 { x, y, z }| Value::Vec3([x, y, z])),
            Self::Entity => object.get(name).map(Value::entity),
        }
    }

    /// `value` [fits](Self::fit).
    pub fn write_field(self, object: &ScriptObject, name: &str, value: &Value) -> ophan::Result<()> {
        match *value {
            Value::Boolean(value) => object.set(name, value),
            Value::Integer(integer) => object.set_number(name, integer),
            Value::Number(number) if self == Self::Float => object.set(name, number as f32),
            Value::Number(number) => object.set(name, number),
            Value::String(ref text) => object.set(name, text.to_string()),
            Value::Vec2([x, y]) => object.set(name, Vector2 { x, y }),
            Value::Vec3([x, y, z]) => object.set(name, Vector3 { x, y, z }),
            Value::Entity(id) => object.set(name, id.unwrap_or_default()),
        }
    }
}

fn range(ty: Primitive) -> RangeInclusive<i64> {
    match ty {
        Primitive::Int8 => i8::MIN.into()..=i8::MAX.into(),
        Primitive::Int16 => i16::MIN.into()..=i16::MAX.into(),
        Primitive::Int => i32::MIN.into()..=i32::MAX.into(),
        Primitive::Uint8 => 0..=u8::MAX.into(),
        Primitive::Uint16 => 0..=u16::MAX.into(),
        Primitive::Uint => 0..=u32::MAX.into(),
        Primitive::Uint64 => 0..=i64::MAX,
        _ => i64::MIN..=i64::MAX,
    }
}

/// The public value that a script has passed as `?&in`. An entity arrives as an Integer.
pub(crate) fn read_value(value: ValueRef) -> Result<Value, Exception> {
    let number = |to| value.number(to).unwrap_or_default();
    let found = match value.type_info().family() {
        Family::Number(Primitive::Bool) => Some(Value::Boolean(number(Primitive::Bool) != 0)),
        Family::Number(ty) if ty.is_float() => {
            Some(Value::Number(erased::read(value).or_else(|_| erased::read::<f32>(value).map(f64::from))?))
        }
        Family::Number(Primitive::Uint64) => number(Primitive::Uint64).try_into().ok().map(Value::Integer),
        Family::Number(_) => Some(Value::Integer(number(Primitive::Int64) as i64)),
        Family::String => value.string().map(|text| Value::String(to_text(text).into())),
        Family::Plain if value.slots().len() == 2 => {
            erased::read(value).ok().map(|Vector2 { x, y }| Value::Vec2([x, y]))
        }
        Family::Plain => erased::read(value).ok().map(|Vector3 { x, y, z }| Value::Vec3([x, y, z])),
        _ => value.object().and_then(HostRef::<PublicValue>::of).and_then(|it| Some(it.borrow().ok()?.0.clone())),
    };
    found.ok_or_else(|| {
        let kinds = "a bool, a number of at most 63 bits, a string, a Vector2, a Vector3 or an entity";
        Exception::new(format!("Expected {kinds}, not a '{}'", value.type_info().name()))
    })
}

/// Makes an argument of type `ty` from a value that [fits](PublicType::fit) it.
pub(super) fn make_value(value: &Value, ty: &TypeInfo) -> Result<erased::Value, Exception> {
    let number = |from, bits| {
        erased::Value::from_number(ty, from, bits)
            .ok_or_else(|| Exception::new(format!("A number is no '{}'", ty.name())))
    };
    match *value {
        Value::Boolean(value) => Ok(erased::make(ty, value)?),
        Value::Integer(integer) => number(Primitive::Int64, integer as u64),
        Value::Number(real) => number(Primitive::Double, real.to_bits()),
        Value::String(ref text) => Ok(erased::make(ty, text.to_string())?),
        Value::Vec2([x, y]) => Ok(erased::make(ty, Vector2 { x, y })?),
        Value::Vec3([x, y, z]) => Ok(erased::make(ty, Vector3 { x, y, z })?),
        Value::Entity(id) => number(Primitive::Int64, id.unwrap_or_default().into()),
    }
}
