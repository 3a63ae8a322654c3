//! The parameters of a bound function whose type is only known when it is called.

use std::marker::PhantomData;
use std::ops::Deref;

use ophan_runtime::{Array, Exception, Family, Fault, Object, TypeInfo, ValueRef};
use ophan_types::{Passing, TypeId};

use super::param::{AsItself, Param, Written, host, input};
use super::shim::Cursor;
use crate::HostType;
use crate::bind::spec::{Base, ParamSpec, ScriptType, Spec};
use crate::erased::{AnyIn, Given, Host, HostRef, This, Variadic};

/// # Safety
/// The cursor must be at a value of type `ty`, which stays alive for `'a`.
#[inline]
unsafe fn value<'a>(cursor: &mut Cursor<'a>, ty: &'a TypeInfo) -> ValueRef<'a> {
    let count = ty.slot_count();
    // SAFETY: the caller's promise.
    unsafe { ValueRef::new(ty, std::slice::from_raw_parts(cursor.advance(count), count)) }
}

/// # Safety
/// The cursor must be at a `?` argument.
#[inline]
unsafe fn given_type<'a>(cursor: &mut Cursor<'a>) -> &'a TypeInfo {
    // SAFETY: its first slot is the address of a description that the runtime keeps.
    unsafe { &*(*cursor.advance(1) as *const TypeInfo) }
}

// The function knows the type of each of its parameters.
input! {
    [D: ScriptType] Given<'_, D> as AsItself, ParamSpec::value_or_input(D::spec()),
    |cursor| -> ValueRef<'a> { value(cursor, cursor.site.ty()) }
    |guard| -> Given<'g, D> { Given::new(*guard) }
}

input! {
    [] AnyIn<'_> as AsItself, ParamSpec::input(Spec::builtin(TypeId::ANY)),
    |cursor| -> ValueRef<'a> {
        let ty = given_type(cursor);
        value(cursor, ty)
    }
    |guard| -> AnyIn<'g> { AnyIn(*guard) }
}

// It is declared as `?&in`, and the binder lets the compiler alone call such a function, with an object.
input! {
    [] This<'_> as AsItself, ParamSpec { is_this: true, ..ParamSpec::input(Spec::builtin(TypeId::ANY)) },
    |cursor| -> &'a Object { Object::in_slot(&*cursor.advance(2).add(1)).ok_or(Fault::NullPointer)? }
    |guard| -> This<'g> { This(guard) }
}

input! {
    [T: HostType] HostRef<'_, T> as AsItself, ParamSpec::input(Host::<T>::spec()),
    |cursor| -> HostRef<'a, T> { host(cursor)? }
    |guard| -> HostRef<'g, T> { *guard }
}

/// An `array<D>`, shared with the script rather than copied. Take it by reference; return it by value.
#[repr(transparent)]
pub struct ArrayOf<D>(pub(crate) Array, PhantomData<D>);

impl<D> ArrayOf<D> {
    /// An empty array of type `ty`, which is usually [`Call::result_type`](crate::Call::result_type).
    ///
    /// # Panics
    /// If `ty` is not an array.
    #[inline]
    pub fn new(ty: &TypeInfo) -> Result<Self, Exception> {
        Ok(Self(Array::new(ty.class().expect("an array has a class"))?, PhantomData))
    }
}

impl<D> Deref for ArrayOf<D> {
    type Target = Array;

    #[inline]
    fn deref(&self) -> &Array {
        &self.0
    }
}

impl<D: ScriptType> ScriptType for ArrayOf<D> {
    fn spec() -> Spec {
        Spec::of(Base::Array(Box::new(D::spec())))
    }
}

// An array is one slot, and `ArrayOf` is a transparent wrapper.
input! {
    [D: ScriptType + 'static] &ArrayOf<D> as AsItself, ParamSpec::input(ArrayOf::<D>::spec()),
    |cursor| -> &'a ArrayOf<D> {
        let array = Object::in_slot(&*cursor.advance(1)).and_then(Array::of).ok_or(Fault::NullPointer)?;
        &*std::ptr::from_ref(array).cast()
    }
    |guard| -> &'g ArrayOf<D> { guard }
}

/// A `?&out` parameter: a variable of any type, which stays zero unless it is set.
pub struct AnyOut<'a> {
    ty: &'a TypeInfo,
    slots: *mut u64,
}

impl<'a> AnyOut<'a> {
    /// The type of the variable.
    #[inline]
    pub fn type_info(&self) -> &'a TypeInfo {
        self.ty
    }

    /// Gives the variable a value of its type. An object is assigned to, which may run script code.
    #[inline(always)]
    pub fn set(&mut self, value: ValueRef<'_>) -> Result<(), Exception> {
        self.ty.check_accepts(value)?;
        // SAFETY: the slots are a value of this type, which they own unless it is an object.
        unsafe {
            if self.ty.family() == Family::Object {
                let (target, source) = Object::in_slot(&*self.slots).zip(value.object()).ok_or(Fault::NullPointer)?;
                return self.ty.assign(target, source);
            }
            match value.slots() {
                &[bits] if self.ty.is_counted() => {
                    let kept = Object::retain_bits(bits).map_or(0, Object::into_bits);
                    drop(Object::from_bits(self.slots.replace(kept)));
                }
                &[bits] => self.slots.write(bits),
                all => self.slots.copy_from(all.as_ptr(), all.len()),
            }
        }
        Ok(())
    }
}

// SAFETY: it takes the slot of the type, then those of the value.
unsafe impl Param<AsItself> for AnyOut<'_> {
    const WRITES_BACK: bool = true;
    type Guard<'a> = (AnyOut<'a>, Written);
    type Item<'g> = AnyOut<'g>;
    type Written = Written;

    fn declare() -> Option<ParamSpec> {
        Some(ParamSpec::new(Spec::builtin(TypeId::ANY), Passing::Out))
    }

    #[inline]
    unsafe fn fetch<'a>(cursor: &mut Cursor<'a>) -> Result<Self::Guard<'a>, Exception> {
        // SAFETY: the caller's promise. An `&out` owns its slots, unless it is an object.
        unsafe {
            let ty = given_type(cursor);
            let slots = cursor.advance(ty.slot_count());
            Ok((AnyOut { ty, slots }, Written::new(slots, matches!(ty.family(), Family::String | Family::Handle))))
        }
    }

    #[inline]
    fn lend<'g>((out, _): &'g mut Self::Guard<'_>) -> AnyOut<'g> {
        AnyOut { ty: out.ty, slots: out.slots }
    }

    #[inline]
    fn finish((_, written): &mut Self::Guard<'_>) -> Result<Written, Exception> {
        Ok(std::mem::take(written))
    }
}

// SAFETY: it takes the slot of the count, then those of each argument.
unsafe impl<P: Param<M>, M> Param<Variadic<M>> for Variadic<P> {
    const WRITES_BACK: bool = true;
    type Guard<'a> = Vec<P::Guard<'a>>;
    type Item<'g> = Variadic<P::Item<'g>>;
    type Written = Vec<P::Written>;

    fn declare() -> Option<ParamSpec> {
        let each = P::declare().filter(|each| !each.is_variadic).expect("a `Variadic` holds ordinary parameters");
        Some(ParamSpec { is_variadic: true, ..each })
    }

    unsafe fn fetch<'a>(cursor: &mut Cursor<'a>) -> Result<Self::Guard<'a>, Exception> {
        // SAFETY: the caller's promise.
        unsafe { (0..*cursor.advance(1)).map(|_| P::fetch(cursor)).collect() }
    }

    fn lend<'g>(guard: &'g mut Self::Guard<'_>) -> Self::Item<'g> {
        Variadic(guard.iter_mut().map(|each| P::lend(each)).collect())
    }

    fn finish(guard: &mut Self::Guard<'_>) -> Result<Self::Written, Exception> {
        guard.drain(..).map(|mut each| P::finish(&mut each)).collect()
    }
}
