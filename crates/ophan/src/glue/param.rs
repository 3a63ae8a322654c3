//! The parameters of a bound function that have a Rust type of their own.

use std::borrow::Cow;
use std::cell::{Ref, RefMut};
use std::ptr::NonNull;

use ophan_runtime::{Charge, Exception, Fault, Function, Object, Runtime, ScriptString, TypeInfo};
use ophan_syntax::source::to_text;
use ophan_types::Passing;

use super::data::Data;
use super::shim::{Cursor, Site};
use crate::HostType;
use crate::bind::spec::{ParamSpec, ScriptType};
use crate::erased::{Host, HostRef};

/// One parameter. The marker only keeps the implementations from overlapping.
///
/// # Safety
/// `fetch` must take exactly the slots of what `declare` gives.
#[diagnostic::on_unimplemented(message = "a bound function cannot take a `{Self}`")]
pub unsafe trait Param<Marker> {
    const IS_DECLARED: bool = true;
    /// Whether `finish` is called. Otherwise the guard is dropped at that point.
    const WRITES_BACK: bool = false;
    /// What is held during the call.
    type Guard<'a>;
    /// `Self`, borrowed from the guard.
    type Item<'g>;
    type Written: Keep;

    fn declare() -> Option<ParamSpec>;

    /// # Safety
    /// The cursor must be at the slots of this parameter.
    unsafe fn fetch<'a>(cursor: &mut Cursor<'a>) -> Result<Self::Guard<'a>, Exception>;

    /// Called once.
    fn lend<'g>(guard: &'g mut Self::Guard<'_>) -> Self::Item<'g>;

    /// Writes an `&out` back, and ends every borrow of the guard, which is dropped later. It is not moved here, as
    /// copying what was just written to is slow.
    #[inline]
    fn finish(_guard: &mut Self::Guard<'_>) -> Result<Self::Written, Exception> {
        Ok(Default::default())
    }
}

/// What an `&out` has come to own. Unless it is kept, it is released, as a call that raises must leave nothing.
pub trait Keep: Default {
    #[inline]
    fn keep(self) {}
}

impl Keep for () {}

impl<T: Keep> Keep for Vec<T> {
    fn keep(self) {
        self.into_iter().for_each(T::keep);
    }
}

#[derive(Default)]
pub struct Written(Option<NonNull<u64>>);

impl Written {
    /// # Safety
    /// If `is_counted`, the slot must own its value, and outlive the result.
    #[inline]
    pub unsafe fn new(slot: *mut u64, is_counted: bool) -> Self {
        Self(NonNull::new(slot).filter(|_| is_counted))
    }
}

impl Keep for Written {
    #[inline]
    fn keep(mut self) {
        self.0 = None;
    }
}

impl Drop for Written {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: see `new`.
        drop(self.0.map(|slot| unsafe { Object::from_bits(slot.replace(0)) }));
    }
}

/// Implements [`Param`] for a type that writes nothing back. `fetch` is the body of an `unsafe` block.
macro_rules! input {
    (
        [$($generics:tt)*] $ty:ty as $marker:ty, $declare:expr,
        |$cursor:ident| -> $guard_type:ty $fetch:block
        |$guard:ident| -> $item:ty $lend:block
    ) => {
        // SAFETY: each use gives its reason.
        unsafe impl<$($generics)*> Param<$marker> for $ty {
            type Guard<'a> = $guard_type;
            type Item<'g> = $item;
            type Written = ();

            fn declare() -> Option<ParamSpec> {
                Some($declare)
            }

            #[inline(always)]
            unsafe fn fetch<'a>($cursor: &mut Cursor<'a>) -> Result<Self::Guard<'a>, Exception> {
                // SAFETY: the caller's promise that these are the slots of the declared type.
                Ok(unsafe { $fetch })
            }

            #[inline]
            fn lend<'g>($guard: &'g mut Self::Guard<'_>) -> Self::Item<'g> $lend
        }
    };
}
pub(super) use input;

pub struct AsValue;
pub struct AsBorrowed;
pub struct AsHost;
pub struct AsItself;

// `Data` reads its own slots.
input! {
    [T: Data] T as AsValue, ParamSpec::value(T::spec()),
    |cursor| -> Option<T> { Some(T::read(cursor.advance(T::SLOTS))?) }
    |guard| -> T { guard.take().expect("lent once") }
}

/// An argument that is only looked at.
pub enum Borrowed<'a, T> {
    InSlot(&'a T),
    Read(T),
}

// The caller keeps what is in a slot alive, and `Data` says whether that is a `T`.
input! {
    [T: Data + 'static] &T as AsBorrowed, ParamSpec::input(T::spec()),
    |cursor| -> Borrowed<'a, T> {
        let slots = cursor.advance(T::SLOTS);
        if T::IS_ITS_SLOT { Borrowed::InSlot(&*slots.cast()) } else { Borrowed::Read(T::read(slots)?) }
    }
    |guard| -> &'g T {
        match guard {
            Borrowed::InSlot(value) => value,
            Borrowed::Read(value) => value,
        }
    }
}

// The caller keeps a string alive, and it cannot change while it is shared with this slot.
input! {
    [] &[u8] as AsItself, ParamSpec::input(String::spec()),
    |cursor| -> &'a [u8] { ScriptString::in_slot(&*cursor.advance(1)).as_bytes() }
    |guard| -> &'g [u8] { guard }
}

input! {
    [] &str as AsItself, ParamSpec::input(String::spec()),
    |cursor| -> Cow<'a, str> {
        let bytes = ScriptString::in_slot(&*cursor.advance(1)).as_bytes();
        std::str::from_utf8(bytes).map_or_else(|_| to_text(bytes).into(), Cow::Borrowed)
    }
    |guard| -> &'g str { guard }
}

/// # Safety
/// The cursor must be at a handle or an object.
#[inline(always)]
pub(super) unsafe fn host<'a, T: HostType>(cursor: &mut Cursor<'a>) -> Result<HostRef<'a, T>, Exception> {
    // SAFETY: the caller's promise.
    Ok(unsafe { optional_host(cursor) }.ok_or(Fault::NullPointer)?)
}

/// # Safety
/// As for `host`.
#[inline(always)]
unsafe fn optional_host<'a, T: HostType>(cursor: &mut Cursor<'a>) -> Option<HostRef<'a, T>> {
    // SAFETY: the script that calls keeps its arguments alive.
    HostRef::of(unsafe { Object::in_slot(&*cursor.advance(1)) }?)
}

// An object or a handle is one slot, and `HostRef` checks what it holds.
input! {
    [T: HostType] &T as AsHost, ParamSpec::input(Host::<T>::spec()),
    |cursor| -> Ref<'a, T> { host(cursor)?.borrow()? }
    |guard| -> &'g T { guard }
}

input! {
    [T: HostType] &mut T as AsHost, ParamSpec::new(Host::<T>::spec(), Passing::InOut),
    |cursor| -> RefMut<'a, T> { host(cursor)?.borrow_mut()? }
    |guard| -> &'g mut T { guard }
}

input! {
    [T: HostType] Option<&T> as AsHost, ParamSpec::value(Host::<T>::spec().constant().handle()),
    |cursor| -> Option<Ref<'a, T>> { optional_host(cursor).map(HostRef::borrow).transpose()? }
    |guard| -> Option<&'g T> { guard.as_deref() }
}

input! {
    [T: HostType] Option<&mut T> as AsHost, ParamSpec::value(Host::<T>::spec().handle()),
    |cursor| -> Option<RefMut<'a, T>> { optional_host(cursor).map(HostRef::borrow_mut).transpose()? }
    |guard| -> Option<&'g mut T> { guard.as_deref_mut() }
}

/// The value of an `&out`, or of a `this` that may change, while it is out of its slots.
pub struct Lent<'a, T: Data> {
    value: Option<T>,
    site: Site<'a>,
    slots: *mut u64,
}

impl<T: Data> Lent<'_, T> {
    #[inline(always)]
    fn put_back(&mut self) -> Result<(), Exception> {
        let Some(value) = self.value.take() else { return Ok(()) };
        // SAFETY: these are the slots that it was taken from, which own nothing.
        unsafe { value.write(|| self.site.ty(), self.slots) }
    }
}

impl<T: Data> Drop for Lent<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.site.is_receiver() {
            // The call is failing already.
            drop(self.put_back());
        }
    }
}

// SAFETY: both an `&out` and a `this` that is not `const` own their slots.
unsafe impl<T: Data + 'static> Param<AsBorrowed> for &mut T {
    const WRITES_BACK: bool = true;
    type Guard<'a> = Lent<'a, T>;
    type Item<'g> = &'g mut T;
    type Written = Written;

    fn declare() -> Option<ParamSpec> {
        Some(ParamSpec::new(T::spec(), Passing::Out))
    }

    #[inline]
    unsafe fn fetch<'a>(cursor: &mut Cursor<'a>) -> Result<Lent<'a, T>, Exception> {
        let slots = cursor.advance(T::SLOTS);
        // SAFETY: the caller's promise.
        let value =
            unsafe { T::take(slots) }.or_else(|it| T::blank().filter(|_| !cursor.site.is_receiver()).ok_or(it))?;
        Ok(Lent { value: Some(value), site: cursor.site, slots })
    }

    #[inline]
    fn lend<'g>(guard: &'g mut Lent<'_, T>) -> &'g mut T {
        guard.value.as_mut().expect("put back only at the end")
    }

    #[inline(always)]
    fn finish(guard: &mut Lent<'_, T>) -> Result<Written, Exception> {
        guard.put_back()?;
        // SAFETY: the slots outlive the call.
        Ok(unsafe { Written::new(guard.slots, T::IS_COUNTED && !guard.site.is_receiver()) })
    }
}

/// The call in progress. A bound function may take a `&Call` at any position; scripts do not see it.
#[repr(transparent)]
pub struct Call(Function);

impl Call {
    #[inline]
    pub(super) fn of(function: &Function) -> &Self {
        // SAFETY: `Call` is a transparent wrapper.
        unsafe { &*std::ptr::from_ref(function).cast() }
    }

    #[inline]
    pub(crate) fn runtime(&self) -> &Runtime {
        self.0.runtime()
    }

    /// Charges long work to the budget: about one unit for what a turn of a script's loop would do.
    #[inline]
    pub fn spend(&self, fuel: usize) -> Result<(), Exception> {
        self.runtime().spend(fuel)
    }

    /// Refuses if the heap's cap leaves no room for `bytes`. For memory that is needed only during the call.
    pub fn check_memory(&self, bytes: usize) -> Result<(), Exception> {
        self.runtime().check_memory(bytes)
    }

    /// An account for memory that a bound type holds outside the script heap. It starts at nothing.
    pub fn charge(&self) -> Charge {
        Charge::new(self.runtime())
    }

    /// Suspends the calling coroutine once this function returns. It must be bound as one that
    /// [`suspends`](crate::FunctionBinding::suspends).
    pub fn suspend(&self) -> Result<(), Exception> {
        if !self.0.suspends() {
            return Err(Exception::new("This function is not bound as one that suspends"));
        }
        self.runtime().request_suspension()
    }

    /// Makes a script string, without a `String` in between.
    #[inline]
    pub fn string(&self, bytes: &[u8]) -> Result<ScriptString, Exception> {
        ScriptString::new(self.runtime(), bytes)
    }

    /// The type that this call returns, with a template's arguments filled in.
    #[inline]
    pub fn result_type(&self) -> &TypeInfo {
        self.0.result_type()
    }

    /// The type of this method or constructor; for a template's, the instance.
    #[inline]
    pub fn owner(&self) -> Option<&TypeInfo> {
        self.0.owner()
    }

    /// An argument of this template function, such as `Door` in `find<Door>()`.
    ///
    /// # Panics
    /// If the function has no such type parameter.
    pub fn type_argument(&self, index: usize) -> &TypeInfo {
        self.0.type_argument(index)
    }
}

// SAFETY: it declares nothing and takes no slots.
unsafe impl Param<AsItself> for &Call {
    const IS_DECLARED: bool = false;
    type Guard<'a> = &'a Call;
    type Item<'g> = &'g Call;
    type Written = ();

    fn declare() -> Option<ParamSpec> {
        None
    }

    #[inline]
    unsafe fn fetch<'a>(cursor: &mut Cursor<'a>) -> Result<&'a Call, Exception> {
        Ok(Call::of(cursor.site.function))
    }

    #[inline]
    fn lend<'g>(guard: &'g mut &Call) -> &'g Call {
        guard
    }
}
