//! What a type is made of, as far as a [`Value`] can stand for it.

use std::rc::{Rc, Weak};

use ophan_types::{FuncId, Primitive, Registry, Type, TypeId, TypeKind};
use rustc_hash::FxHashMap;

use super::Value;
use crate::engine::Core;
use crate::erased::ValueRef;
use crate::{Exception, TypeUsage};

/// A type without its qualifiers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// `void`
    Void,
    /// `bool`
    Bool,
    /// `int8` to `uint64`.
    Integer {
        /// Its width.
        bits: u32,
        /// Whether it can be negative.
        is_signed: bool,
    },
    /// `float` or `double`.
    Float,
    /// `string`
    String,
    /// An enum.
    Enumeration(Rc<Enumeration>),
    /// A plain type, or a value type with properties.
    Structure(Rc<Structure>),
    /// An `array` of these, or a handle to one.
    Array(Rc<Shape>),
    /// `?`
    Any,
    /// What no value stands for: other handles and objects, funcdefs, and the parameters of templates.
    Opaque,
}

impl Shape {
    /// `uint`
    pub const UINT: Self = Self::Integer { bits: 32, is_signed: false };
}

/// An enum.
#[derive(Debug, PartialEq)]
pub struct Enumeration {
    usage: TypeUsage,
    doc: String,
    is_standard: bool,
    values: Vec<(String, i64)>,
}

/// A type whose values are their fields.
#[derive(Debug)]
pub struct Structure {
    usage: TypeUsage,
    doc: String,
    is_standard: bool,
    fields: Vec<Field>,
    pub(crate) core: Weak<Core>,
    pub(crate) ty: Type,
    pub(crate) reader: Option<Rc<Reader>>,
}

/// As the [user data](TypeUsage::user_data) of a structure, this reads its values in the place of its fields. It suits
/// a type that holds a value of any kind.
#[derive(Debug)]
pub struct Reader(pub(crate) fn(ValueRef<'_>) -> Result<Value, Exception>);

impl Reader {
    /// `read` is given each result of the type.
    pub fn new(read: fn(ValueRef<'_>) -> Result<Value, Exception>) -> Self {
        Self(read)
    }
}

macro_rules! type_accessors {
    ($($ty:ty),*) => {$(
        impl $ty {
            /// As a script writes it, with its namespace.
            pub fn name(&self) -> &str {
                self.usage.name()
            }

            /// The type itself.
            pub fn usage(&self) -> &TypeUsage {
                &self.usage
            }

            /// What its binding says of it.
            pub fn doc(&self) -> &str {
                &self.doc
            }

            /// Whether the standard library bound it, and not the host.
            pub fn is_standard(&self) -> bool {
                self.is_standard
            }
        }
    )*};
}

type_accessors!(Enumeration, Structure);

impl Enumeration {
    /// The name and the number of each value.
    pub fn values(&self) -> &[(String, i64)] {
        &self.values
    }
}

impl Structure {
    /// A plain type's fields, or those properties of a value type that are not [opaque](Shape::Opaque).
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Whether it has a [`Reader`], so that a result of this type can be any value.
    pub fn has_reader(&self) -> bool {
        self.reader.is_some()
    }
}

impl PartialEq for Structure {
    fn eq(&self, other: &Self) -> bool {
        self.usage == other.usage
    }
}

/// A part of a [`Structure`].
#[derive(Debug)]
pub struct Field {
    name: String,
    usage: TypeUsage,
    shape: Shape,
    pub(crate) storage: Storage,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Storage {
    Inline(Type),
    Accessors { getter: FuncId, setter: Option<FuncId> },
}

impl Field {
    /// As a script writes it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its type.
    pub fn usage(&self) -> &TypeUsage {
        &self.usage
    }

    /// What its type is made of.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }
}

/// Finds shapes, and shares each among its uses.
pub(super) struct Shapes<'a> {
    core: &'a Rc<Core>,
    registry: &'a Registry,
    known: FxHashMap<TypeId, Shape>,
}

impl<'a> Shapes<'a> {
    pub fn new(core: &'a Rc<Core>, registry: &'a Registry) -> Self {
        Self { core, registry, known: FxHashMap::default() }
    }

    pub fn of(&mut self, ty: Type) -> Shape {
        if let Some(shape) = self.known.get(&ty.id) {
            return shape.clone();
        }
        // A property that leads back to its own type finds this, and is left out.
        self.known.insert(ty.id, Shape::Opaque);
        let shape = self.find(ty.id);
        self.known.insert(ty.id, shape.clone());
        shape
    }

    fn find(&mut self, id: TypeId) -> Shape {
        let (def, ty) = (&self.registry[id], Type::of(id));
        let (doc, is_standard) = (def.doc.clone(), id.index() < self.core.end_of_library.types);
        let fields = match (&def.kind, &def.instance_of) {
            (TypeKind::Void, _) => return Shape::Void,
            (TypeKind::Any, _) => return Shape::Any,
            (TypeKind::String, _) => return Shape::String,
            (TypeKind::Primitive(Primitive::Bool), _) => return Shape::Bool,
            (TypeKind::Primitive(number), _) if number.is_float() => return Shape::Float,
            (TypeKind::Primitive(number), _) => {
                return Shape::Integer { bits: number.size() * 8, is_signed: number.is_signed() };
            }
            (TypeKind::Enum { values, .. }, _) => {
                let (usage, values) = (TypeUsage::new(self.core, ty), values.clone());
                return Shape::Enumeration(Rc::new(Enumeration { usage, doc, is_standard, values }));
            }
            (_, Some((template, arguments))) if Some(*template) == self.core.bound.borrow().array() => {
                let element = self.of(arguments[0]);
                return if element == Shape::Opaque { element } else { Shape::Array(Rc::new(element)) };
            }
            (TypeKind::Plain, _) => {
                def.fields.iter().map(|field| self.field(&field.name, field.ty, Storage::Inline(field.ty))).collect()
            }
            (TypeKind::Host, None) if def.flags.is_value && def.template.is_none() => self.properties(&def.methods),
            _ => Vec::new(),
        };
        if fields.is_empty() {
            return Shape::Opaque;
        }
        let (usage, core) = (TypeUsage::new(self.core, ty), Rc::downgrade(self.core));
        Shape::Structure(Rc::new(Structure { reader: usage.user_data(), usage, doc, is_standard, fields, core, ty }))
    }

    fn field(&mut self, name: &str, ty: Type, storage: Storage) -> Field {
        Field { name: name.into(), usage: TypeUsage::new(self.core, ty), shape: self.of(ty), storage }
    }

    fn properties(&mut self, methods: &[FuncId]) -> Vec<Field> {
        let registry = self.registry;
        let accessors = |prefix: &'static str| {
            methods.iter().filter_map(move |&id| {
                let def = &registry[id];
                let is_ordinary =
                    def.type_parameters.is_empty() && !def.signature.returns_reference && !def.signature.is_variadic;
                let name = def.name.strip_prefix(prefix).filter(|_| def.traits.is_property && is_ordinary)?;
                Some((id, name, &def.signature))
            })
        };
        let property = |(getter, name, signature): (_, _, &ophan_types::Signature)| {
            let setter = accessors("set_").find(|&(_, other, set)| {
                let takes_it =
                    matches!(&set.params[..], [only] if only.ty.id == signature.result.id && only.is_input());
                other == name && takes_it && set.result.is_void()
            });
            self.field(name, signature.result, Storage::Accessors { getter, setter: setter.map(|(id, ..)| id) })
        };
        let getters = accessors("get_").filter(|(_, _, signature)| signature.params.is_empty());
        getters.map(property).filter(|field| !matches!(field.shape, Shape::Opaque | Shape::Void)).collect()
    }
}
