//! Type ids, and a type as a declaration uses it.

crate::index_type! {
    /// A type in the [`Registry`](crate::Registry). The built-in ones have fixed ids.
    TypeId
}

impl TypeId {
    pub const BOOL: Self = Primitive::Bool.id();
    pub const INT8: Self = Primitive::Int8.id();
    pub const INT16: Self = Primitive::Int16.id();
    pub const INT: Self = Primitive::Int.id();
    pub const INT64: Self = Primitive::Int64.id();
    pub const UINT8: Self = Primitive::Uint8.id();
    pub const UINT16: Self = Primitive::Uint16.id();
    pub const UINT: Self = Primitive::Uint.id();
    pub const UINT64: Self = Primitive::Uint64.id();
    pub const FLOAT: Self = Primitive::Float.id();
    pub const DOUBLE: Self = Primitive::Double.id();
    pub const VOID: Self = Self(11);
    pub const NULL: Self = Self(12);
    /// `?`, the parameter type that takes anything.
    pub const ANY: Self = Self(13);
    /// The type of an expression whose error was already reported.
    pub const ERROR: Self = Self(14);
    pub const STRING: Self = Self(15);

    /// Whether it is one of those above.
    pub const fn is_built_in(self) -> bool {
        self.0 <= Self::STRING.0
    }

    /// The primitive type that this is. An enum is none.
    #[inline]
    pub fn primitive(self) -> Option<Primitive> {
        Primitive::ALL.get(self.index()).copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Bool,
    Int8,
    Int16,
    Int,
    Int64,
    Uint8,
    Uint16,
    Uint,
    Uint64,
    Float,
    Double,
}

impl Primitive {
    pub const ALL: [Self; 11] = {
        use Primitive::*;
        [Bool, Int8, Int16, Int, Int64, Uint8, Uint16, Uint, Uint64, Float, Double]
    };

    pub const fn id(self) -> TypeId {
        TypeId(self as u32)
    }

    pub const fn name(self) -> &'static str {
        ["bool", "int8", "int16", "int", "int64", "uint8", "uint16", "uint", "uint64", "float", "double"][self as usize]
    }

    /// The size in bytes.
    #[inline]
    pub const fn size(self) -> u32 {
        match self {
            Self::Bool | Self::Int8 | Self::Uint8 => 1,
            Self::Int16 | Self::Uint16 => 2,
            Self::Int | Self::Uint | Self::Float => 4,
            Self::Int64 | Self::Uint64 | Self::Double => 8,
        }
    }

    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Int8 | Self::Int16 | Self::Int | Self::Int64)
    }

    #[inline]
    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::Uint8 | Self::Uint16 | Self::Uint | Self::Uint64)
    }

    #[inline]
    pub const fn is_integer(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }

    /// Whether a variable that is changed to the type `to` keeps its value: no range is lost, and no fraction.
    pub const fn widens_to(self, to: Self) -> bool {
        match to {
            _ if self as u8 == to as u8 => true,
            Self::Double => self.is_integer() || self.is_float(),
            Self::Float => self.is_integer() && self.size() <= 4,
            _ => self.is_integer() && to.size() > self.size() && (to.is_signed() || self.is_unsigned()),
        }
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}

/// A use of a type, such as `const Door@ const`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub id: TypeId,
    /// `T@`. A funcdef's values are always handles.
    pub is_handle: bool,
    /// The value, or the object behind the handle, cannot be changed.
    pub is_const: bool,
    /// The handle itself cannot be pointed elsewhere.
    pub is_const_handle: bool,
}

impl Type {
    pub const VOID: Self = Self::of(TypeId::VOID);
    pub const BOOL: Self = Self::of(TypeId::BOOL);
    pub const INT: Self = Self::of(TypeId::INT);
    pub const UINT: Self = Self::of(TypeId::UINT);
    pub const STRING: Self = Self::of(TypeId::STRING);
    pub const NULL: Self = Self::handle(TypeId::NULL);
    pub const ERROR: Self = Self::of(TypeId::ERROR);

    pub const fn of(id: TypeId) -> Self {
        Self { id, is_handle: false, is_const: false, is_const_handle: false }
    }

    pub const fn handle(id: TypeId) -> Self {
        Self { is_handle: true, ..Self::of(id) }
    }

    pub const fn with_const(self, is_const: bool) -> Self {
        Self { is_const, ..self }
    }

    /// Whether a variable of this type cannot be assigned. For a handle, that says nothing about its object.
    pub fn is_read_only(self) -> bool {
        if self.is_handle { self.is_const_handle } else { self.is_const }
    }

    pub fn is_void(self) -> bool {
        self.id == TypeId::VOID
    }
}
