//! Types that are only numbers: they live in registers, inline in fields, and unboxed in arrays.

use ophan_runtime::Exception;
use ophan_types::{Primitive, TypeId};

use crate::bind::spec::{ScriptType, Spec};

/// A value that scripts see as its fields. The conversions are ordinary Rust, so no memory layout is assumed.
///
/// [`plain_type!`](crate::plain_type) implements this, and [`Binder::plain`](crate::Binder::plain) binds the type.
pub trait Plain: Sized + 'static {
    /// A tuple of numbers and other plain types. For an [`Enum`], its one number.
    type Fields: Fields;
    /// The name of each field.
    const FIELD_NAMES: &[&str];

    /// Takes the value apart.
    fn to_fields(self) -> Self::Fields;

    /// Puts a value together. `None`, for fields that make no valid value, raises a script exception.
    fn from_fields(fields: Self::Fields) -> Option<Self>;

    /// What a `&mut Self` parameter starts as, if zeros make no valid value.
    fn blank() -> Option<Self> {
        None
    }
}

/// A plain type that scripts see as an enum. [`enum_type!`](crate::enum_type) implements this.
pub trait Enum: Plain<Fields: Integer> {
    /// The name and number of each value.
    const VALUES: &[(&str, Self::Fields)];
}

/// Implements [`Plain`] for a struct, given all its fields: `plain_type!(Vector2 { x: f32, y: f32 });`
#[macro_export]
macro_rules! plain_type {
    ($name:ty { $($field:ident: $ty:ty),+ $(,)? }) => {
        impl $crate::Plain for $name {
            type Fields = ($($ty,)+);
            const FIELD_NAMES: &[&str] = &[$(stringify!($field)),+];

            #[inline]
            fn to_fields(self) -> Self::Fields {
                ($(self.$field,)+)
            }

            #[inline]
            fn from_fields(($($field,)+): Self::Fields) -> Option<Self> {
                Some(Self { $($field),+ })
            }
        }
    };
}

/// Implements [`Enum`] for an enum without fields, given all its variants: `enum_type!(Side { Left, Right });`
#[macro_export]
macro_rules! enum_type {
    ($name:ty { $($variant:ident),+ $(,)? }) => {
        impl $crate::Plain for $name {
            type Fields = i32;
            const FIELD_NAMES: &[&str] = &["value"];

            #[inline]
            fn to_fields(self) -> i32 {
                match self {
                    $(Self::$variant => Self::$variant as i32,)+
                }
            }

            #[inline]
            fn from_fields(value: i32) -> Option<Self> {
                match value {
                    $(_ if value == Self::$variant as i32 => Some(Self::$variant),)+
                    _ => None,
                }
            }

            fn blank() -> Option<Self> {
                [$(Self::$variant),+].into_iter().next()
            }
        }

        impl $crate::Enum for $name {
            const VALUES: &[(&str, i32)] = &[$((stringify!($variant), Self::$variant as i32)),+];
        }
    };
}

/// Numbers, plain types, and tuples of them. Other crates cannot name this, so every implementation is here.
pub trait Fields: Sized {
    const COUNT: usize;

    fn list(specs: &mut Vec<Spec>);

    fn decode(slots: &[u64]) -> Result<Self, Exception>;

    /// Emits exactly `COUNT` numbers.
    fn encode(self, emit: &mut impl FnMut(u64));
}

pub trait Number: Copy + 'static {
    const PRIMITIVE: Primitive;

    fn from_slot(bits: u64) -> Self;

    fn to_slot(self) -> u64;
}

pub trait Integer: Number {}

macro_rules! numbers {
    ($($ty:ty: $primitive:ident, $from:expr, $to:expr;)*) => {$(
        impl Number for $ty {
            const PRIMITIVE: Primitive = Primitive::$primitive;

            #[inline]
            fn from_slot(bits: u64) -> Self {
                $from(bits)
            }

            #[inline]
            fn to_slot(self) -> u64 {
                $to(self)
            }
        }

        impl ScriptType for $ty {
            fn spec() -> Spec {
                Spec::builtin(Self::PRIMITIVE.id())
            }
        }

        impl Fields for $ty {
            const COUNT: usize = 1;

            fn list(specs: &mut Vec<Spec>) {
                specs.push(Self::spec());
            }

            #[inline]
            fn decode(slots: &[u64]) -> Result<Self, Exception> {
                Ok(Self::from_slot(slots[0]))
            }

            #[inline]
            fn encode(self, emit: &mut impl FnMut(u64)) {
                emit(self.to_slot());
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty: $primitive:ident in $register:ty),*) => {$(
        numbers!($ty: $primitive, |bits| bits as $ty, |number| u64::from(number as $register););
        impl Integer for $ty {}
    )*};
}

integers!(i8: Int8 in u32, i16: Int16 in u32, i32: Int in u32, i64: Int64 in u64);
integers!(u8: Uint8 in u32, u16: Uint16 in u32, u32: Uint in u32, u64: Uint64 in u64);
numbers! {
    bool: Bool, |bits| bits != 0, u64::from;
    f32: Float, |bits| f32::from_bits(bits as u32), |number: f32| u64::from(number.to_bits());
    f64: Double, f64::from_bits, f64::to_bits;
}

impl ScriptType for () {
    fn spec() -> Spec {
        Spec::builtin(TypeId::VOID)
    }
}

impl<T: Plain> ScriptType for T {
    fn spec() -> Spec {
        Spec::rust::<T, T>()
    }
}

impl<T: Plain> Fields for T {
    const COUNT: usize = T::Fields::COUNT;

    fn list(specs: &mut Vec<Spec>) {
        specs.push(T::spec());
    }

    #[inline]
    fn decode(slots: &[u64]) -> Result<Self, Exception> {
        T::from_fields(T::Fields::decode(slots)?).ok_or_else(|| invalid(std::any::type_name::<T>()))
    }

    #[inline]
    fn encode(self, emit: &mut impl FnMut(u64)) {
        self.to_fields().encode(emit);
    }
}

#[cold]
fn invalid(path: &str) -> Exception {
    Exception::new(format!("Invalid value of type '{}'", path.rsplit("::").next().unwrap_or(path)))
}

macro_rules! tuples {
    () => { tuples!(@one); };
    ($first:ident $($rest:ident)*) => { tuples!(@one $first $($rest)*); tuples!($($rest)*); };
    (@one $($field:ident)*) => {
        #[allow(non_snake_case, unused, clippy::ptr_arg, reason = "one body serves every length")]
        impl<$($field: Fields),*> Fields for ($($field,)*) {
            const COUNT: usize = 0 $(+ $field::COUNT)*;

            fn list(specs: &mut Vec<Spec>) {
                $($field::list(specs);)*
            }

            #[inline]
            fn decode(slots: &[u64]) -> Result<Self, Exception> {
                $(let ($field, slots) = ($field::decode(slots)?, &slots[$field::COUNT..]);)*
                Ok(($($field,)*))
            }

            #[inline]
            fn encode(self, emit: &mut impl FnMut(u64)) {
                let ($($field,)*) = self;
                $($field.encode(emit);)*
            }
        }
    };
}

tuples!(A B C D E F G H I J K L M N O P);
