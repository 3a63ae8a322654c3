//! One value of any type, as `any` and `dictionaryValue` hold it.

use ophan_runtime::{Family, InRuntime, Runtime, Trace, Tracer, TypeInfo, Value, ValueRef};
use ophan_types::{Primitive, Type, TypeId};

use super::Result;
use crate::Exception;
use crate::erased::{AnyOut, cast};
use crate::glue::plain::Number;

/// Integers and real numbers are kept as they come, without a description of their type. A clone shares an object.
#[derive(Clone, Default)]
pub enum Stored {
    #[default]
    Nothing,
    Integer(i64),
    Real(f64),
    Other(Value),
}

impl Stored {
    /// Keeps a value, or a copy of an object, which may run script code.
    #[inline(always)]
    pub fn new(value: ValueRef<'_>) -> Result<Self> {
        let ty = value.type_info();
        Ok(match ty.family() {
            Family::Nothing => Self::Nothing,
            Family::Handle if ty.ty().id == TypeId::NULL => Self::Nothing,
            Family::Number(primitive) if ty.ty().id == primitive.id() && primitive != Primitive::Bool => {
                let real = value.number(Primitive::Double).filter(|_| primitive.is_float()).map(f64::from_bits);
                real.map_or_else(|| Self::Integer(value.number(Primitive::Int64).unwrap_or(0) as i64), Self::Real)
            }
            Family::Object => Self::Other(copy_object(value)?),
            _ => Self::Other(value.to_value()),
        })
    }

    /// One that is independent of this.
    pub fn copy(&self) -> Result<Self> {
        match self {
            Self::Other(value) => Self::new(value.view()),
            _ => Ok(self.clone()),
        }
    }

    /// An integer or a real number, converted as by a cast.
    #[inline]
    pub fn number<N: Number>(&self) -> Option<N> {
        let (from, bits) = match *self {
            Self::Integer(integer) => (Primitive::Int64, integer.to_slot()),
            Self::Real(real) => (Primitive::Double, real.to_slot()),
            Self::Nothing | Self::Other(_) => return None,
        };
        Some(N::from_slot(ophan_types::numeric::convert(from, N::PRIMITIVE, bits)))
    }

    /// As `number`, where a `bool` and an enum value count too.
    #[inline]
    pub fn any_number<N: Number>(&self) -> Option<N> {
        match self {
            Self::Other(value) => value.view().number(N::PRIMITIVE).map(N::from_slot),
            _ => self.number(),
        }
    }

    /// As a value, if there is one.
    pub fn value(&self, runtime: &Runtime) -> Option<Value> {
        let number = |primitive: Primitive, bits| {
            Value::from_number(runtime.type_info(Type::of(primitive.id())), primitive, bits)
        };
        match self {
            Self::Nothing => None,
            Self::Integer(integer) => number(Primitive::Int64, integer.to_slot()),
            Self::Real(real) => number(Primitive::Double, real.to_slot()),
            Self::Other(value) => Some(value.clone()),
        }
    }

    /// The handle that a variable of type `ty` would get, which is null if the object is of another type. `None` if
    /// this is no object, or is one that must stay `const`.
    pub fn handle(&self, ty: &TypeInfo) -> Result<Option<Value>> {
        let Self::Other(value) = self else { return Ok(None) };
        let held = value.type_info();
        match held.family() {
            Family::Handle if held.ty().is_const && !ty.ty().is_const => Ok(None),
            Family::Handle | Family::Object => cast(value.view().object(), ty).map(Some),
            Family::Plain | Family::String => Ok(Some(Value::zero(ty))),
            Family::Number(_) | Family::Nothing => Ok(None),
        }
    }

    /// Gives the value to a variable of its very type, and says whether it is one.
    pub fn give_same(&self, out: &mut AnyOut<'_>) -> Result<bool> {
        let ty = out.type_info();
        let is_same = |value: &Value| {
            value.type_info().ty().id == ty.ty().id
                && (ty.family() != Family::Object || value.view().object().is_some())
        };
        self.value(ty.runtime()).filter(is_same).map_or(Ok(false), |value| out.set(value.view()).map(|()| true))
    }
}

fn copy_object(value: ValueRef<'_>) -> Result<Value> {
    let ty = value.type_info();
    let own = ty.runtime().type_info(Type::of(ty.ty().id));
    let behaviours = own.behaviours();
    if behaviours.copy_constructor.or(behaviours.default_constructor.and(behaviours.assign)).is_none() {
        return Err(Exception::new("Cannot create copy of object"));
    }
    own.copy(value)
}

impl Trace for Stored {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        if let Self::Other(value) = self {
            value.trace(tracer);
        }
    }
}

impl From<i64> for Stored {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<f64> for Stored {
    fn from(real: f64) -> Self {
        Self::Real(real)
    }
}
