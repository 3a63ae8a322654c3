//! The cheapest way to call methods of many objects in turn: all that can be is looked up and checked beforehand.

#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

use ophan_runtime::{Allowance, Exception, Function, Object};

use crate::function::Signature;
use crate::glue::call::invoke;
use crate::{Args, Engine, Error};

/// An object, with its own implementation of a method. See [`Method::bound_to`](crate::Method::bound_to).
///
/// It is outside the root table, so it stays with the old object in a reload.
pub struct BoundMethod<A> {
    object: Object,
    /// An object keeps its runtime, and the code of its class.
    function: NonNull<Function>,
    signature: Signature<A, ()>,
}

impl<A: Args> BoundMethod<A> {
    /// # Safety
    /// The function must be a method of the object's class that takes `A` and returns nothing.
    pub(crate) unsafe fn new(object: Object, function: &Function) -> Self {
        Self { object, function: function.into(), signature: PhantomData }
    }

    /// What it is called on.
    #[inline(always)]
    pub fn object(&self) -> &Object {
        &self.object
    }
}

/// Gives each call the same budget.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    engine: &'a Engine,
    allowance: Allowance,
}

impl<'a> Caller<'a> {
    /// For calls into this engine, with so much fuel for each.
    pub fn new(engine: &'a Engine, fuel: u64) -> Self {
        Self { engine, allowance: engine.core.runtime.allowance(fuel) }
    }

    /// Sets the budget, and makes the call.
    #[inline(always)]
    pub fn call<A: Args>(&self, method: &BoundMethod<A>, args: A::Items<'_>) -> Result<(), Exception> {
        // SAFETY: the object keeps the function, and `BoundMethod::new` was promised the rest.
        unsafe {
            let function = method.function.as_ref();
            function.runtime().allow(self.allowance);
            invoke::<A, ()>(function, Some(&method.object), args)
        }
    }

    /// What [`Method::call`](crate::Method::call) would have given for the exception.
    pub fn error(&self, exception: Exception) -> Error {
        self.engine.core.uncaught(exception)
    }
}

impl fmt::Debug for Caller<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Caller").finish_non_exhaustive()
    }
}

impl<A> fmt::Debug for BoundMethod<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoundMethod").finish_non_exhaustive()
    }
}
