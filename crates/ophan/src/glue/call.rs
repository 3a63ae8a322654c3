//! Calls a script function with Rust arguments.

use std::mem::MaybeUninit;

use ophan_runtime::{Exception, Family, Fault, Function, InRuntime, Object, ScriptString, TypeInfo, ValueRef};

use super::data::{Data, Rooted, checked_object};
use crate::bind::spec::{ParamSpec, ScriptType};
use crate::erased::{ConstIfHandle, Parameter};

/// The most slots that the arguments and the result of one call from Rust may take together.
const ROOM: usize = 96;

pub struct Slots {
    room: [MaybeUninit<u64>; ROOM],
    used: usize,
}

impl Slots {
    #[inline]
    pub fn new(this: Option<&Object>) -> Self {
        let mut slots = Self { room: [const { MaybeUninit::uninit() }; ROOM], used: usize::from(this.is_some()) };
        slots.room[0].write(this.map_or(0, Object::bits));
        slots
    }

    /// Adds zeroed slots.
    #[inline]
    fn add(&mut self, count: usize) -> Result<&mut [u64], Exception> {
        let added = self.room.get_mut(self.used..self.used + count);
        let added = added.ok_or_else(|| Exception::new("The arguments are too large for a call from Rust"))?;
        added.fill(MaybeUninit::new(0));
        self.used += count;
        // SAFETY: they were just filled.
        Ok(unsafe { added.assume_init_mut() })
    }

    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [u64] {
        // SAFETY: `new` and `add` initialise all that they count as used.
        unsafe { self.room[..self.used].assume_init_mut() }
    }
}

/// What Rust can pass to a script: any [`Data`], a `&str`, or a reference to a handle, an object or a callback.
///
/// # Safety
/// Not for implementing. `push` must add exactly a value of the parameter's type.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be passed to a script")]
pub unsafe trait Arg {
    /// What the caller gives: `Self`, borrowed only for the call.
    type Item<'a>;

    #[doc(hidden)]
    fn declare() -> ParamSpec;

    /// `ty` must fit the declaration. The result keeps the argument alive.
    #[doc(hidden)]
    unsafe fn push<'t>(
        item: Self::Item<'_>,
        ty: impl FnOnce() -> &'t TypeInfo,
        slots: &mut Slots,
    ) -> Result<Option<Object>, Exception>;
}

macro_rules! arg {
    ([$($generics:tt)*] $ty:ty, $declare:expr, |$item:ident: $item_type:ty, $info:ident, $slots:ident| $push:block) => {
        // SAFETY: each use gives its reason.
        unsafe impl<$($generics)*> Arg for $ty {
            type Item<'a> = $item_type;

            fn declare() -> ParamSpec {
                $declare
            }

            #[inline(always)]
            unsafe fn push<'t>(
                $item: Self::Item<'_>,
                $info: impl FnOnce() -> &'t TypeInfo,
                $slots: &mut Slots,
            ) -> Result<Option<Object>, Exception> $push
        }
    };
}

// `Data` writes its own slots.
arg!([T: Data] T, ParamSpec::value(T::spec()), |item: T, ty, slots| {
    let slots = slots.add(T::SLOTS)?.as_mut_ptr();
    // SAFETY: the caller's promise. What `write` leaves is owned.
    unsafe {
        item.write(ty, slots)?;
        Ok(if T::IS_COUNTED { Object::from_bits(*slots) } else { None })
    }
});

// A string is one slot.
arg!([] & str, ParamSpec::input(String::spec()), |item: &'a str, ty, slots| {
    let slot = &mut slots.add(1)?[0];
    *slot = ScriptString::new(ty().runtime(), item.as_bytes())?.into_bits();
    // SAFETY: that count is ours.
    Ok(unsafe { Object::from_bits(*slot) })
});

macro_rules! rooted_args {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        // The object is checked against the parameter's type.
        arg!([$($generics)*] &$ty, ParamSpec::value(<$ty>::spec()), |item: &'a $ty, ty, slots| {
            let object = checked_object(Some(item.root()), ty())?;
            slots.add(1)?[0] = object.as_ref().map_or(0, Object::bits);
            Ok(object)
        });
    )*};
}

rooted_args!(
    [] crate::ScriptObject,
    [T: crate::HostType] crate::Handle<T>,
    [T: crate::ScriptClass] crate::Instance<T>,
    [A: Args + 'static, R: Data + 'static] crate::Callback<A, R>
);

macro_rules! erased_args {
    ($($ty:ty),*) => {$(
        // The value is checked against the parameter's type, and its borrow keeps it alive.
        arg!([const N: usize] $ty, ParamSpec::input(Self::spec()), |item: ValueRef<'a>, ty, slots| {
            let ty = ty();
            ty.check_accepts(item)?;
            if ty.family() == Family::Object && item.object().is_none() {
                return Err(Fault::NullPointer.into());
            }
            match item.slots() {
                &[only] => slots.add(1)?[0] = only,
                all => slots.add(all.len())?.copy_from_slice(all),
            }
            Ok(None)
        });
    )*};
}

erased_args!(Parameter<N>, ConstIfHandle<Parameter<N>>);

/// The arguments of a call: a tuple of [`Arg`]s.
///
/// # Safety
/// Not for implementing. `push` must add each argument that `declare` lists.
pub unsafe trait Args {
    /// What the caller gives: `Self`, borrowed only for the call.
    type Items<'a>;
    #[doc(hidden)]
    type Kept: IntoIterator<Item = Option<Object>>;

    #[doc(hidden)]
    fn declare() -> Vec<ParamSpec>;

    /// The function's parameters must fit the declaration.
    #[doc(hidden)]
    unsafe fn push(items: Self::Items<'_>, function: &Function, slots: &mut Slots) -> Result<Self::Kept, Exception>;
}

macro_rules! tuples {
    ($(($($arg:ident $index:tt)*) $count:literal)*) => {$(
        // SAFETY: it pushes them in order.
        #[allow(unused_variables, reason = "one body serves every length")]
        unsafe impl<$($arg: Arg),*> Args for ($($arg,)*) {
            type Items<'a> = ($($arg::Item<'a>,)*);
            type Kept = [Option<Object>; $count];

            fn declare() -> Vec<ParamSpec> {
                vec![$($arg::declare()),*]
            }

            #[inline(always)]
            unsafe fn push(items: Self::Items<'_>, function: &Function, slots: &mut Slots) -> Result<Self::Kept, Exception> {
                // SAFETY: the caller's promise.
                Ok([$(unsafe { $arg::push(items.$index, || function.param_type($index), slots) }?),*])
            }
        }
    )*};
}

tuples! {
    () 0
    (A 0) 1
    (A 0 B 1) 2
    (A 0 B 1 C 2) 3
    (A 0 B 1 C 2 D 3) 4
    (A 0 B 1 C 2 D 3 E 4) 5
    (A 0 B 1 C 2 D 3 E 4 F 5) 6
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6) 7
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7) 8
}

/// # Safety
/// `A` and `R` must fit the function's signature, and `this` must be an object of its type if it takes one.
#[inline(always)]
pub unsafe fn invoke<A: Args, R: Data>(
    function: &Function,
    this: Option<&Object>,
    args: A::Items<'_>,
) -> Result<R, Exception> {
    let mut slots = Slots::new(this);
    // SAFETY: the caller's promise. The result is owned.
    unsafe {
        let _kept = A::push(args, function, &mut slots)?;
        let start = slots.used;
        slots.add(R::SLOTS)?;
        let slots = slots.as_mut_slice();
        function.call(slots)?;
        R::take(slots[start..].as_mut_ptr())
    }
}
