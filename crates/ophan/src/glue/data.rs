//! The Rust types that cross to and from scripts as values.

use ophan_runtime::{
    Array, Exception, Family, Fault, InRuntime, Object, Runtime, ScriptString, TypeInfo, Value, ValueRef,
};
use ophan_syntax::source::to_text;
use ophan_types::TypeId;
use smallvec::{SmallVec, smallvec};

use super::plain::{Fields, Plain};
use crate::bind::spec::{Base, ScriptType, Spec};
use crate::object::Root;

/// A Rust type that is copied to and from scripts.
///
/// | Rust | Script |
/// |---|---|
/// | `bool`, `i8` to `u64`, `f32`, `f64`, `()` | `bool`, `int8` to `uint64`, `float`, `double`, `void` |
/// | `String`, [`ScriptString`] | `string`. A `String` reads bytes that are not UTF-8 as Latin-1 |
/// | a [`Plain`] type or an [`Enum`](crate::Enum) | as it was bound |
/// | `Vec<T>` | `array<T>@`, copied |
/// | [`Handle`](crate::Handle), [`Instance`](crate::Instance), [`Callback`](crate::Callback), or an `Option` of one | a handle; `None` is `null` |
/// | [`ScriptObject`](crate::ScriptObject), or an `Option` of one | any object, in calls and fields |
///
/// # Safety
/// Not for implementing. `read` and `write` must handle exactly a value of the declared type.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be copied to or from a script")]
pub unsafe trait Data: ScriptType + Sized {
    #[doc(hidden)]
    const SLOTS: usize;
    #[doc(hidden)]
    const IS_COUNTED: bool;
    /// Whether its bits are those of its slot, so that it can be borrowed from there without a count of its own.
    #[doc(hidden)]
    const IS_ITS_SLOT: bool = false;

    /// `slots` must hold a value of the declared type, which is only borrowed.
    #[doc(hidden)]
    unsafe fn read(slots: *const u64) -> Result<Self, Exception>;

    /// `slots` must be room for a value of the type that `ty` gives, which must fit the declared one.
    #[doc(hidden)]
    unsafe fn write<'t>(self, ty: impl FnOnce() -> &'t TypeInfo, slots: *mut u64) -> Result<(), Exception>;

    /// What an `&out` starts as, if zeros make no valid value.
    #[doc(hidden)]
    fn blank() -> Option<Self> {
        None
    }

    /// As `read`, from slots that own their value. They own nothing afterwards.
    #[doc(hidden)]
    #[inline]
    unsafe fn take(slots: *mut u64) -> Result<Self, Exception> {
        // SAFETY: the caller's promise.
        unsafe {
            let _count = Self::IS_COUNTED.then(|| Object::from_bits(*slots));
            let value = Self::read(slots);
            if Self::IS_COUNTED {
                *slots = 0;
            }
            value
        }
    }
}

/// # Safety
/// `T` must fit the value's type.
pub unsafe fn from_value<T: Data>(value: ValueRef<'_>) -> Result<T, Exception> {
    // SAFETY: the caller's promise.
    unsafe { T::read(value.slots().as_ptr()) }
}

/// # Safety
/// `T` must fit `ty`.
pub unsafe fn to_value<T: Data>(data: T, ty: &TypeInfo) -> Result<Value, Exception> {
    let mut slots: SmallVec<[u64; 4]> = smallvec![0; T::SLOTS];
    // SAFETY: the caller's promise. What `write` leaves is owned.
    unsafe {
        data.write(|| ty, slots.as_mut_ptr())?;
        Ok(Value::from_slots(ty, &slots))
    }
}

macro_rules! inline_data {
    ($([$($generics:tt)*] $ty:ty $(=> $blank:expr)?),*) => {$(
        // SAFETY: its `Fields` are the numbers of the declared type, in order.
        unsafe impl<$($generics)*> Data for $ty {
            const SLOTS: usize = <Self as Fields>::COUNT;
            const IS_COUNTED: bool = false;

            #[inline]
            unsafe fn read(slots: *const u64) -> Result<Self, Exception> {
                // SAFETY: the caller's promise.
                Self::decode(unsafe { std::slice::from_raw_parts(slots, Self::SLOTS) })
            }

            #[inline]
            unsafe fn write<'t>(self, _: impl FnOnce() -> &'t TypeInfo, mut slots: *mut u64) -> Result<(), Exception> {
                // SAFETY: `encode` gives `SLOTS` numbers, for which the caller has room.
                self.encode(&mut |bits| unsafe {
                    slots.write(bits);
                    slots = slots.add(1);
                });
                Ok(())
            }

            $(fn blank() -> Option<Self> {
                $blank
            })?
        }
    )*};
}

inline_data!([] (), [] bool, [] i8, [] i16, [] i32, [] i64, [] u8, [] u16, [] u32, [] u64, [] f32, [] f64, [T: Plain] T => <T as Plain>::blank());

impl ScriptType for ScriptString {
    fn spec() -> Spec {
        Spec::builtin(TypeId::STRING)
    }
}

// SAFETY: a string is one counted slot. One from another engine is copied.
unsafe impl Data for ScriptString {
    const SLOTS: usize = 1;
    const IS_COUNTED: bool = true;
    const IS_ITS_SLOT: bool = true;

    #[inline]
    unsafe fn read(slots: *const u64) -> Result<Self, Exception> {
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::in_slot(&*slots) }.clone())
    }

    #[inline(always)]
    unsafe fn write<'t>(self, ty: impl FnOnce() -> &'t TypeInfo, slots: *mut u64) -> Result<(), Exception> {
        #[cold]
        #[inline(never)]
        fn copy(runtime: &Runtime, foreign: ScriptString) -> Result<ScriptString, Exception> {
            ScriptString::new(runtime, &foreign)
        }
        let runtime = ty().runtime();
        // SAFETY: a string's bits are null or a live object, and the caller has room for them.
        unsafe {
            let is_own = Object::in_slot(&self.bits()).is_none_or(|object| std::ptr::eq(object.runtime(), runtime));
            slots.write(if is_own { self } else { copy(runtime, self)? }.into_bits());
        }
        Ok(())
    }

    #[inline]
    unsafe fn take(slots: *mut u64) -> Result<Self, Exception> {
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::from_bits(slots.replace(0)) })
    }
}

impl ScriptType for String {
    fn spec() -> Spec {
        Spec::builtin(TypeId::STRING)
    }
}

// SAFETY: a string is one counted slot.
unsafe impl Data for String {
    const SLOTS: usize = 1;
    const IS_COUNTED: bool = true;

    unsafe fn read(slots: *const u64) -> Result<Self, Exception> {
        // SAFETY: the caller's promise.
        Ok(to_text(unsafe { ScriptString::in_slot(&*slots) }))
    }

    unsafe fn write<'t>(self, ty: impl FnOnce() -> &'t TypeInfo, slots: *mut u64) -> Result<(), Exception> {
        // SAFETY: the caller's promise.
        unsafe { slots.write(ScriptString::new(ty().runtime(), self.as_bytes())?.into_bits()) };
        Ok(())
    }
}

impl<T: Data> ScriptType for Vec<T> {
    fn spec() -> Spec {
        Spec::of(Base::Array(Box::new(T::spec()))).handle()
    }
}

// SAFETY: an array is one counted slot, and its declared elements are `T`s.
unsafe impl<T: Data> Data for Vec<T> {
    const SLOTS: usize = 1;
    const IS_COUNTED: bool = true;

    unsafe fn read(slots: *const u64) -> Result<Self, Exception> {
        // SAFETY: the caller's promise.
        let array = unsafe { Object::in_slot(&*slots) }.and_then(Array::of).ok_or(Fault::NullPointer)?;
        array.object().runtime().spend(array.len())?;
        // SAFETY: as above.
        (0..array.len()).map(|index| unsafe { from_value(array.get(index)?.view()) }).collect()
    }

    unsafe fn write<'t>(self, ty: impl FnOnce() -> &'t TypeInfo, slots: *mut u64) -> Result<(), Exception> {
        let array = Array::new(ty().class().ok_or(Fault::NullPointer)?)?;
        array.reserve(self.len())?;
        // SAFETY: the caller's promise.
        unsafe {
            for element in self {
                array.push(to_value(element, array.element_type())?.view())?;
            }
            slots.write(array.into_object().into_bits());
        }
        Ok(())
    }

    fn blank() -> Option<Self> {
        Some(Self::new())
    }
}

/// A script object that the host holds through the root table.
pub trait Rooted: ScriptType + Sized {
    fn from_root(root: Root) -> Self;

    fn root(&self) -> &Root;
}

impl<T: Rooted> ScriptType for Option<T> {
    fn spec() -> Spec {
        T::spec()
    }
}

// SAFETY: a handle is one counted slot, and `write` checks the object's engine and type.
unsafe impl<T: Rooted> Data for Option<T> {
    const SLOTS: usize = 1;
    const IS_COUNTED: bool = true;

    unsafe fn read(slots: *const u64) -> Result<Self, Exception> {
        // SAFETY: the caller's promise.
        unsafe { Object::retain_bits(*slots) }.map(|object| Root::new(object).map(T::from_root)).transpose()
    }

    #[inline]
    unsafe fn write<'t>(self, ty: impl FnOnce() -> &'t TypeInfo, slots: *mut u64) -> Result<(), Exception> {
        let bits = checked_object(self.as_ref().map(T::root), ty())?.map_or(0, Object::into_bits);
        // SAFETY: the caller's promise.
        unsafe { slots.write(bits) };
        Ok(())
    }
}

/// The object behind a root, if a place of type `ty` can hold it.
#[inline(always)]
pub fn checked_object(root: Option<&Root>, ty: &TypeInfo) -> Result<Option<Object>, Exception> {
    let Some(root) = root else {
        return if ty.family() == Family::Handle { Ok(None) } else { Err(Fault::NullPointer.into()) };
    };
    let object = root.object_in(ty.runtime())?;
    if ty.is_type_of(&object) { Ok(Some(object)) } else { Err(not_of_type(ty)) }
}

#[cold]
fn not_of_type(ty: &TypeInfo) -> Exception {
    Exception::new(format!("The object is not of type '{}'", ty.name()))
}

macro_rules! rooted_data {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        // SAFETY: as for an `Option` of it.
        unsafe impl<$($generics)*> Data for $ty {
            const SLOTS: usize = 1;
            const IS_COUNTED: bool = true;

            unsafe fn read(slots: *const u64) -> Result<Self, Exception> {
                // SAFETY: the caller's promise.
                Ok(unsafe { Option::read(slots) }?.ok_or(Fault::NullPointer)?)
            }

            unsafe fn write<'t>(self, ty: impl FnOnce() -> &'t TypeInfo, slots: *mut u64) -> Result<(), Exception> {
                // SAFETY: the caller's promise.
                unsafe { Some(self).write(ty, slots) }
            }
        }
    )*};
}

rooted_data!(
    [] crate::ScriptObject,
    [T: crate::HostType] crate::Handle<T>,
    [T: crate::ScriptClass] crate::Instance<T>,
    [A: crate::Args + 'static, R: Data + 'static] crate::Callback<A, R>
);
