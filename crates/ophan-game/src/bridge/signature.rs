//! What a function takes and gives on the far side of the bridge, for messages and for editors.

use std::fmt;
use std::rc::Rc;

use ophan::reflect::{self, Shape};

use crate::scheduler::Callback;

/// The type of a [`Data`](super::Data).
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// True or false.
    Bool,
    /// A whole number, which may be an enum's.
    Integer,
    /// Any number.
    Number,
    /// Text.
    String,
    /// An entity, or none.
    Entity,
    /// A record with the fields of the [structure](super::Api::structures) of this name. As an argument, also their list.
    Record(Rc<str>),
    /// A list of these.
    List(Rc<Type>),
    /// That, or nothing.
    Optional(Rc<Type>),
    /// One of the script's own functions.
    Function,
    /// What a script waits for, in a language that has promises; in another, nothing.
    Wait,
    /// Any public value.
    Any,
}

/// One way to call a function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signature {
    /// In order.
    pub parameters: Vec<Parameter>,
    /// Whether the last parameter stands for any number of arguments.
    pub is_variadic: bool,
    /// None, one or [several](super::Data::Several).
    pub results: Vec<Type>,
    /// What it does.
    pub doc: String,
}

/// A part of a [`Signature`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// As it is bound.
    pub name: String,
    /// What it takes.
    pub ty: Type,
    /// Whether it may be left out.
    pub is_optional: bool,
}

impl Type {
    /// What a script type becomes.
    pub fn of(shape: &Shape) -> Self {
        match shape {
            Shape::Bool => Self::Bool,
            _ if *shape == Shape::UINT => Self::Entity,
            Shape::Integer { .. } | Shape::Enumeration(_) => Self::Integer,
            Shape::Float => Self::Number,
            Shape::String => Self::String,
            Shape::Structure(structure) if !structure.has_reader() => {
                Self::Record(unqualified(structure.name()).into())
            }
            Shape::Array(element) => Self::List(Self::of(element).into()),
            _ => Self::Any,
        }
    }
}

impl Signature {
    /// A name that ends in `?` is optional, and one that ends in `...` variadic.
    pub(super) fn new(parameters: &[(&str, Type)], results: &[Type], doc: &str) -> Self {
        let parameter = |(name, ty): &(&str, Type)| Parameter {
            name: name.trim_end_matches(['?', '.']).into(),
            ty: ty.clone(),
            is_optional: name.ends_with('?'),
        };
        Self {
            parameters: parameters.iter().map(parameter).collect(),
            is_variadic: parameters.last().is_some_and(|(name, _)| name.ends_with("...")),
            results: results.into(),
            doc: doc.into(),
        }
    }

    pub(super) fn of(function: &reflect::Function) -> Self {
        let (outputs, inputs): (Vec<_>, Vec<_>) = function.parameters().iter().partition(|it| it.is_output());
        let outputs = outputs.into_iter().map(|output| Type::of(output.shape()));
        let results = match function.result_shape() {
            Shape::Void => outputs.collect(),
            Shape::Bool if outputs.len() > 0 => outputs.map(|ty| Type::Optional(ty.into())).collect(),
            shape => [Type::of(shape)].into_iter().chain(outputs).collect(),
        };
        let parameter = |(index, input): (usize, &reflect::Parameter)| Parameter {
            name: if input.name().is_empty() { format!("argument{}", index + 1) } else { input.name().into() },
            ty: Type::of(input.shape()),
            is_optional: input.default_argument().is_some(),
        };
        let parameters = inputs.into_iter().enumerate().map(parameter).collect();
        let is_entity = *function.result_shape() == Shape::UINT;
        let doc = if is_entity { function.doc().replace(", or 0", ", or none") } else { function.doc().into() };
        Self { parameters, is_variadic: function.is_variadic(), results, doc }
    }
}

/// Its parameters, as in `(entity: Entity, speed?: number)`.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = |it: &Parameter| format!("{}{}: {}", it.name, if it.is_optional { "?" } else { "" }, it.ty);
        let parameters: Vec<_> = self.parameters.iter().map(text).collect();
        write!(f, "({}{})", parameters.join(", "), if self.is_variadic { "..." } else { "" })
    }
}

/// As both LuaLS and TypeScript write it, where they agree.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "boolean",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::String => "string",
            Self::Entity => "Entity",
            Self::Record(name) => name,
            Self::List(element) => return write!(f, "{element}[]"),
            Self::Optional(ty) => return write!(f, "{ty}?"),
            Self::Function => "function",
            Self::Wait => "nil",
            Self::Any => "any",
        })
    }
}

/// A type's name without its namespace.
pub(super) fn unqualified(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// What a callback takes, as the type files of both languages write it.
pub fn callback_parameter(callback: Callback) -> &'static str {
    match callback {
        _ if callback.takes_time() => "dt: number",
        _ if callback.takes_entity() => "other: Entity",
        _ => "",
    }
}
