//! What a bound function can return.

use std::any::Any;
use std::fmt::Display;
use std::marker::PhantomData;

use ophan_runtime::{Array, Exception, Family, Fault, Function, InRuntime, Object, Runtime, ScriptString, TypeInfo};
use ophan_types::{FuncRole, Type, TypeId};

use super::data::Data;
use super::dynamic::{check_result, move_to};
use super::erased::ArrayOf;
use super::param::{AsHost, AsItself, AsValue};
use super::shim::Cursor;
use crate::bind::spec::{Base, ResultSpec, ScriptType, Spec};
use crate::erased::{Host, Made};
use crate::{Error, HostType};

/// # Safety
/// `give` must write what `declare` gives, or nothing if it fails.
#[diagnostic::on_unimplemented(message = "a bound function cannot return a `{Self}`")]
pub unsafe trait Return<Marker> {
    fn declare() -> ResultSpec;

    /// # Safety
    /// The cursor must be at the room for the result.
    unsafe fn give(self, cursor: Cursor<'_>) -> Result<(), Exception>;
}

/// Implements [`Return`]. `give` is the body of an `unsafe` block, in which `slots` is the room for the result.
macro_rules! output {
    ([$($generics:tt)*] $ty:ty as $marker:ty, $declare:expr, |$this:pat_param, $cursor:ident, $slots:ident| $give:block) => {
        // SAFETY: each use gives its reason.
        unsafe impl<$($generics)*> Return<$marker> for $ty {
            fn declare() -> ResultSpec {
                $declare
            }

            #[inline(always)]
            unsafe fn give(self, mut $cursor: Cursor<'_>) -> Result<(), Exception> {
                let ($this, $slots) = (self, $cursor.advance(0));
                // SAFETY: the caller's promise that there is room for the declared type.
                unsafe { $give };
                Ok(())
            }
        }
    };
}

// `Data` writes its own slots.
output!([T: Data] T as AsValue, ResultSpec::value(T::spec()), |value, cursor, slots| {
    value.write(|| cursor.site.function.result_type(), slots)?;
    if T::IS_COUNTED && *slots == 0 {
        check_null_result(cursor.site.function)?;
    }
});

output!([] &'static str as AsItself, ResultSpec::value(String::spec()), |text, cursor, slots| {
    slots.write(ScriptString::new(cursor.site.function.runtime(), text.as_bytes())?.into_bits())
});

// The object is made from the class of the declared type.
output!([T: HostType] T as AsHost, ResultSpec::value(Host::<T>::spec().handle_unless_value()), |value, cursor, slots| {
    slots.write(cursor.site.function.result_type().class().ok_or(Fault::NullPointer)?.wrap(value)?.into_bits())
});

// An erased value is checked against the declared type.
output!([D: ScriptType] Made<D> as AsItself, ResultSpec::value(D::spec()), |made, cursor, slots| {
    let (ty, value) = (cursor.site.function.result_type(), made.into_value());
    check_result(ty, &value)?;
    if value.view().object().is_none() {
        check_null_result(cursor.site.function)?;
    }
    move_to(value, ty, slots)
});

output!([D: ScriptType] ArrayOf<D> as AsItself, ResultSpec::value(Self::spec().handle()), |array, cursor, slots| {
    let ty = cursor.site.function.result_type();
    if !ty.is_type_of(array.object()) {
        return Err(wrong_result(ty));
    }
    slots.write(array.0.into_object().into_bits())
});

/// Returned by a method that gives a reference to its own object, as `opAssign` does.
#[derive(Clone, Copy, Debug)]
pub struct Itself;

// A value's reference to itself takes no slots, and an object's is the object in the first slot.
output!([] Itself as AsItself, ResultSpec::reference(Spec::of(Base::Receiver)), |_, cursor, slots| {
    if cursor.site.function.result_type().family() == Family::Object {
        slots.write(Object::retain_bits(*cursor.first).map_or(0, Object::into_bits));
    }
});

/// A returned reference, `D&`. From a `const` method it is `const D&`.
pub struct Place<D> {
    /// Keeps the place allocated. Where the place is an object, it is that object.
    owner: Option<Object>,
    /// Where a value is, and its type. `None` for an object.
    value: Option<(u64, Type)>,
    declared: PhantomData<D>,
}

impl<D> Place<D> {
    /// An element of an array. The reference stays valid even if the array is resized.
    #[inline]
    pub fn element(array: &Array, index: usize) -> Result<Self, Exception> {
        let ty = array.element_type();
        if ty.family() == Family::Object {
            return Ok(Self::object(array.get(index)?.view().object().ok_or(Fault::NullPointer)?.clone()));
        }
        let [owner, address] = array.reference(index)?.into_slots();
        // SAFETY: the first slot of a reference owns its count.
        Ok(Self { owner: unsafe { Object::from_bits(owner) }, value: Some((address, ty.ty())), declared: PhantomData })
    }

    /// An object.
    #[inline]
    pub fn object(object: Object) -> Self {
        Self { owner: Some(object), value: None, declared: PhantomData }
    }
}

impl Place<u8> {
    /// A byte of a string, which becomes unshared first. It is only for declaring `opIndex`, which is always lowered as an
    /// intrinsic: a script that had this reference could change a copy that was made later.
    pub(crate) fn byte(runtime: &Runtime, string: &mut ScriptString, index: usize) -> Result<Self, Exception> {
        let address = std::ptr::from_mut(string.make_mut(runtime)?.get_mut(index).ok_or(Fault::OutOfRange)?) as u64;
        // SAFETY: a string's bits are a live object.
        let owner = unsafe { Object::retain_bits(string.bits()) };
        Ok(Self { owner, value: Some((address, Type::of(TypeId::UINT8))), declared: PhantomData })
    }
}

// The place is checked against the declared type, and so takes that type's slots.
output!([D: ScriptType] Place<D> as AsItself, ResultSpec::reference(D::spec()), |place, cursor, slots| {
    let ty = cursor.site.function.result_type();
    let owner = place.owner.ok_or(Fault::NullPointer)?;
    let is_same = |other: Type| (other.id, other.is_handle) == (ty.ty().id, ty.ty().is_handle);
    match place.value {
        None if ty.family() == Family::Object && ty.is_type_of(&owner) => {}
        Some((address, held)) if is_same(held) && std::ptr::eq(owner.runtime(), ty.runtime()) => {
            slots.add(1).write(address);
        }
        _ => return Err(wrong_result(ty)),
    }
    slots.write(owner.into_bits())
});

/// For a result that holds no object. Compiled code trusts a constructor to give one.
#[inline]
pub fn check_null_result(function: &Function) -> Result<(), Exception> {
    let is_constructor = || function.runtime().registry()[function.id()].role == FuncRole::Constructor;
    if function.result_type().family() == Family::Handle && is_constructor() {
        return Err(Fault::NullPointer.into());
    }
    Ok(())
}

#[cold]
fn wrong_result(ty: &TypeInfo) -> Exception {
    Exception::new(format!("A host function did not return the '{}' that it declares", ty.name()))
}

// SAFETY: as for `T`.
unsafe impl<T: Return<M>, M, E: Display + 'static> Return<Result<M, ()>> for Result<T, E> {
    fn declare() -> ResultSpec {
        T::declare()
    }

    #[inline(always)]
    unsafe fn give(self, cursor: Cursor<'_>) -> Result<(), Exception> {
        // SAFETY: the caller's promise.
        unsafe { self.map_err(to_exception)?.give(cursor) }
    }
}

/// An exception that is only passing through keeps its trace, and stays uncatchable if it was.
#[cold]
fn to_exception<E: Display + 'static>(error: E) -> Exception {
    let any: &dyn Any = &error;
    match (any.downcast_ref::<Exception>(), any.downcast_ref::<Error>()) {
        (Some(exception), _) => exception.clone(),
        (_, Some(error)) => error.to_exception(),
        _ => Exception::new(error.to_string()),
    }
}
