//! The one erased form, through which templates, `?&` parameters and variadic functions are bound.
//!
//! A [`Value`] is a script value together with the description of its type, a [`TypeInfo`], and every access is
//! checked. In a signature, such a value is wrapped in a type that says how it is declared: `Given<Parameter<0>>` is
//! `const T &in`, and `Made<HandleTo<Parameter<0>>>` returns a `T@`.
//!
//! A bound type that keeps values should implement [`Trace`], so that cycles through it are collected, and pay for
//! its memory with a [`Charge`], which [`Call::charge`](crate::Call::charge) gives.
//!
//! An argument is only lent, so keep it with [`ValueRef::to_value`]. This does not compile:
//!
//! ```compile_fail,E0521
//! # use ophan::erased::{AnyIn, ValueRef};
//! let kept: std::cell::Cell<Option<ValueRef<'static>>> = Default::default();
//! ophan::Engine::new().bind(|b| {
//!     b.function("keep", move |value: AnyIn| kept.set(Some(value.0)));
//! });
//! ```

use std::marker::PhantomData;

pub use ophan_runtime::{Array, Charge, Family, Object, Trace, Tracer, TypeInfo, Value, ValueRef, WeakObject};

use crate::HostType;
pub use crate::any_callback::AnyCallback;
pub use crate::bind::Dynamic;
use crate::bind::spec::{Base, ScriptType, Spec};
pub use crate::borrow::HostRef;
pub use crate::glue::dynamic::DynamicFunction;
pub use crate::glue::erased::{AnyOut, ArrayOf};
pub use crate::glue::result::Place;
pub use crate::library::text;
pub use crate::members::{call_method, field_index};
pub use crate::show::describe;
pub use crate::value::{cast, make, new_array, read, wrap};

/// Names a type parameter of the template that is being bound, by position.
pub struct Parameter<const N: usize>;

impl<const N: usize> ScriptType for Parameter<N> {
    fn spec() -> Spec {
        Spec::of(Base::Parameter(N))
    }
}

/// Names `D@`. Where a type parameter stands for a number, a string or a plain type, that is just `D`.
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

/// The object whose method makes the call, as the first parameter of a global function.
///
/// Bind that function just after one of the same name that differs only in lacking this parameter. Scripts see that
/// one alone, and from a method they get this one instead.
#[derive(Clone, Copy, Debug)]
pub struct This<'a>(pub &'a Object);
