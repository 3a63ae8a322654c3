//! Types as they are written.

use super::{Path, TypeId};
use crate::Span;

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    /// Whether the type starts with `const`. Only the outermost node has it: `const T@[]` is an `Array` with this set.
    pub is_const: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Primitive(Primitive),
    Auto,
    /// `?`, in the host's declarations.
    Any,
    /// A class, interface, enum, funcdef, typedef or template instance.
    Named(Path),
    /// `T[]`
    Array(TypeId),
    /// `T@`, or `T@ const` for a handle that cannot be reassigned.
    Handle {
        target: TypeId,
        read_only: bool,
    },
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Void,
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Float,
    Double,
}

impl Primitive {
    pub fn as_str(self) -> &'static str {
        match self {
            Primitive::Void => "void",
            Primitive::Bool => "bool",
            Primitive::Int8 => "int8",
            Primitive::Int16 => "int16",
            Primitive::Int32 => "int",
            Primitive::Int64 => "int64",
            Primitive::Uint8 => "uint8",
            Primitive::Uint16 => "uint16",
            Primitive::Uint32 => "uint",
            Primitive::Uint64 => "uint64",
            Primitive::Float => "float",
            Primitive::Double => "double",
        }
    }
}

/// The `&` after a parameter's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RefKind {
    In,
    Out,
    /// `&inout`, or a bare `&`.
    InOut,
}
