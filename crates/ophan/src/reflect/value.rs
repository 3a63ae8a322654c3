//! A value that carries its kind with it.

use std::rc::Rc;

use super::Structure;

/// An argument or a result of [`Function::call`](super::Function::call). It is a copy, and belongs to no script.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// The result of a `void` function, or a null array. As an argument, it asks for the parameter's default.
    #[default]
    Void,
    /// A `bool`.
    Bool(bool),
    /// An enum's value, or an integer other than a `uint`. A `?&in` receives it as an `int64`.
    Integer(i64),
    /// A `uint`, which a `?&in` can tell from other integers.
    Uint(u32),
    /// A `float` or a `double`, or a `uint64` too large for [`Value::Integer`]. A `?&in` receives it as a `double`.
    Float(f64),
    /// A `string`. As an argument, also the name of an enum's value.
    String(Rc<str>),
    /// A structure, with a value for each of its fields.
    Record(Rc<Structure>, Vec<Value>),
    /// An array. As an argument, also the fields of a structure, in order.
    List(Vec<Value>),
}

impl Value {
    /// The integer that it is exactly, whichever kind of number holds it.
    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Self::Integer(number) => Some(number),
            Self::Uint(number) => Some(number.into()),
            Self::Float(number) => {
                (number.fract() == 0.0 && (i64::MIN as f64..i64::MAX as f64).contains(&number)).then_some(number as i64)
            }
            _ => None,
        }
    }

    /// The number that it is, whichever kind holds it.
    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(number) = *self { Some(number) } else { self.as_integer().map(|number| number as f64) }
    }

    /// How an error names it.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Void => "nothing".into(),
            Self::Bool(value) => value.to_string(),
            Self::Integer(number) => number.to_string(),
            Self::Uint(number) => number.to_string(),
            Self::Float(number) => format!("{number:?}"),
            Self::String(_) => "a string".into(),
            Self::Record(structure, _) => format!("a '{}'", structure.name()),
            Self::List(items) => format!("a list of {}", items.len()),
        }
    }
}
