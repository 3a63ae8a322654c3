//! Lends a host's `&mut` state to bound functions, for the length of a closure.

use std::any::TypeId as RustId;
use std::cell::{Cell, RefCell, RefMut};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use ophan_runtime::Exception;

use super::param::{AsItself, Param};
use super::shim::Cursor;
use crate::bind::spec::ParamSpec;
use crate::engine::Core;

/// A parameter that scripts do not see: the `T` that the host has [lent](crate::Engine::lend).
///
/// If none is lent, or another call is using it, the call raises a script exception. It cannot outlive the call:
///
/// ```compile_fail,E0521
/// # use std::{cell::Cell, rc::Rc};
/// let kept: Rc<Cell<Option<ophan::State<'static, i32>>>> = Rc::default();
/// ophan::Engine::new().bind(|b| {
///     b.function("keep", move |score: ophan::State<i32>| kept.set(Some(score)));
/// });
/// ```
pub struct State<'a, T>(&'a mut T);

impl<T> Deref for State<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> DerefMut for State<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

struct Loan {
    key: RustId,
    /// Points to the `T` whose id is `key`.
    state: RefCell<NonNull<()>>,
    outer: Option<NonNull<Loan>>,
}

/// The loans in force, innermost first. Each lives in the frame of its `lend`.
#[derive(Default)]
pub struct Loans(Cell<Option<NonNull<Loan>>>);

impl Loans {
    pub fn lend<T: 'static, R>(&self, state: &mut T, during: impl FnOnce() -> R) -> R {
        struct End<'a>(&'a Loans, Option<NonNull<Loan>>);

        impl Drop for End<'_> {
            fn drop(&mut self) {
                self.0.0.set(self.1);
            }
        }

        let loan =
            Loan { key: RustId::of::<T>(), state: RefCell::new(NonNull::from(state).cast()), outer: self.0.get() };
        let _end = End(self, self.0.replace(Some(NonNull::from(&loan))));
        during()
    }
}

// SAFETY: it declares nothing and takes no slots.
unsafe impl<T: 'static> Param<AsItself> for State<'_, T> {
    const IS_DECLARED: bool = false;
    type Guard<'a> = RefMut<'a, T>;
    type Item<'g> = State<'g, T>;
    type Written = ();

    fn declare() -> Option<ParamSpec> {
        None
    }

    #[inline]
    unsafe fn fetch<'a>(cursor: &mut Cursor<'a>) -> Result<RefMut<'a, T>, Exception> {
        let innermost = Core::of(cursor.site.function.runtime())?.loans.0.get();
        // SAFETY: a loan that is in force now was made further up the stack, so it outlasts this call.
        let follow = |loan: Option<NonNull<Loan>>| loan.map(|loan| unsafe { loan.as_ref() });
        let mut loans = std::iter::successors(follow(innermost), |loan| follow(loan.outer));
        let refuse = |reason| Exception::new(format!("The host's '{}' is {reason}", std::any::type_name::<T>()));
        let loan = loans.find(|loan| loan.key == RustId::of::<T>()).ok_or_else(|| refuse("not available now"))?;
        let state = loan.state.try_borrow_mut().map_err(|_| refuse("already in use"))?;
        // SAFETY: it came from a `&mut T` that `lend` still holds, and the `RefMut` makes this the only use of it.
        Ok(RefMut::map(state, |state| unsafe { state.cast().as_mut() }))
    }

    #[inline]
    fn lend<'g>(guard: &'g mut RefMut<'_, T>) -> State<'g, T> {
        State(guard)
    }
}
