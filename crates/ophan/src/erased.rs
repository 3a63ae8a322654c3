//! The one erased form, through which templates, `?&` parameters and variadic functions are bound.
//!
//! A [`Value`] is a script value together with the description of its type, a [`TypeInfo`], and every access is
//! checked. In a signature, such a value is wrapped in a type that says how it is declared: `Given<Parameter<0>>` is
//! `const T &in`, and `Made<HandleTo<Parameter<0>>>` returns a `T@`.
//!
//! A bound type that keeps values should implement [`Trace`], so that cycles through it are collected, and pay for
//! its memory with a [`Charge`], which [`Call::charge`](crate::Call::charge) gives.

use std::cell::{Ref, RefCell, RefMut};
use std::marker::PhantomData;
use std::ops::Deref;

pub use ophan_runtime::{Array, Charge, Family, Object, Trace, Tracer, TypeInfo, Value, ValueRef, WeakObject};
use ophan_runtime::{Exception, InRuntime};

use crate::bind::spec::{Base, ScriptType, Spec};
pub use crate::glue::erased::{AnyOut, ArrayOf};
pub use crate::glue::result::Place;
pub use crate::library::text;
pub use crate::value::{cast, make, new_array, read};
use crate::{HostType, Itself};

/// Names a type parameter of the template that is being bound, by position.
pub struct Parameter<const N: usize>;

impl<const N: usize> ScriptType for Parameter<N> {
    fn spec() -> Spec {
        Spec::of(Base::Parameter(N))
    }
}

/// Names `D@`.
pub struct HandleTo<D>(PhantomData<D>);

impl<D: ScriptType> ScriptType for HandleTo<D> {
    fn spec() -> Spec {
        D::spec().handle()
    }
}

/// Names `const D`.
pub struct Const<D>(PhantomData<D>);

impl<D: ScriptType> ScriptType for Const<D> {
    fn spec() -> Spec {
        D::spec().constant()
    }
}

/// Names a type parameter `D` that, where it stands for a handle, also accepts a handle to a `const` object.
pub struct ConstIfHandle<D>(PhantomData<D>);

impl<D: ScriptType> ScriptType for ConstIfHandle<D> {
    fn spec() -> Spec {
        Spec { const_if_handle: true, ..D::spec() }
    }
}

/// Names a [`HostType`] itself, rather than a handle to it.
pub struct Host<T>(PhantomData<T>);

impl<T: HostType> ScriptType for Host<T> {
    fn spec() -> Spec {
        Spec::rust::<Self, T>()
    }
}

/// An erased argument, declared as `const D &in`, or as `D` if that is a handle.
pub struct Given<'a, D>(pub ValueRef<'a>, PhantomData<D>);

impl<'a, D> Given<'a, D> {
    #[inline]
    pub(crate) fn new(value: ValueRef<'a>) -> Self {
        Self(value, PhantomData)
    }
}

/// An erased result, declared as `D`. A value of another type raises a script exception.
pub struct Made<D>(Value, PhantomData<D>);

impl<D> Made<D> {
    /// Wraps a value for returning.
    #[inline]
    pub fn new(value: Value) -> Self {
        Self(value, PhantomData)
    }

    #[inline]
    pub(crate) fn into_value(self) -> Value {
        self.0
    }
}

/// A `const ?&in` parameter: a value of any type.
#[derive(Clone, Copy)]
pub struct AnyIn<'a>(pub ValueRef<'a>);

/// A last parameter that takes any number of arguments, each a `P`.
pub struct Variadic<P>(pub Vec<P>);

/// A `const T &in` parameter or a `this` that is not borrowed yet.
///
/// Copying or releasing a value can run script code, which may use the same object. A function that does either
/// takes this instead of `&mut T`, and borrows only in between.
pub struct HostRef<'a, T> {
    object: &'a Object,
    cell: &'a RefCell<T>,
}

impl<'a, T: HostType> HostRef<'a, T> {
    /// `None` unless the object holds a `T`.
    #[inline]
    pub fn of(object: &'a Object) -> Option<Self> {
        object.host().map(|cell| Self { object, cell })
    }

    /// Fails while the value is borrowed mutably.
    #[inline]
    pub fn borrow(self) -> Result<Ref<'a, T>, Exception> {
        self.cell.try_borrow().map_err(|_| in_use(self.object))
    }

    /// Fails while the value is borrowed.
    #[inline]
    pub fn borrow_mut(self) -> Result<RefMut<'a, T>, Exception> {
        self.cell.try_borrow_mut().map_err(|_| in_use(self.object))
    }

    /// Sets the value, and drops the old one once the borrow has ended.
    #[inline]
    pub fn replace(self, value: T) -> Result<(), Exception> {
        let _old = std::mem::replace(&mut *self.borrow_mut()?, value);
        Ok(())
    }

    /// An `opAssign` by `Clone`. Unlike a function that takes `&mut T` and `&T`, it allows `a = a`.
    pub fn assign(this: HostRef<'_, T>, other: HostRef<'_, T>) -> Result<Itself, Exception>
    where
        T: Clone,
    {
        let copy = other.borrow()?.clone();
        this.replace(copy).map(|()| Itself)
    }
}

#[cold]
fn in_use(object: &Object) -> Exception {
    let name = object.class().type_id().map(|id| object.runtime().registry()[id].name.clone()).unwrap_or_default();
    Exception::new(format!("The '{name}' is already in use"))
}

impl<T> Deref for HostRef<'_, T> {
    type Target = Object;

    #[inline]
    fn deref(&self) -> &Object {
        self.object
    }
}

impl<T> Clone for HostRef<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for HostRef<'_, T> {}
