//! Makes an entry of the calling convention from any Rust function.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use ophan_runtime::shortcut::Shortcut;
use ophan_runtime::{Binding, Exception, Function, Runtime, Status, TypeInfo};
use ophan_types::BindingId;

use super::param::{Keep, Param};
use super::result::Return;
use crate::bind::spec::SignatureSpec;

/// A Rust function or closure that scripts can call. `Marker` is always inferred.
///
/// | Parameter | In the script |
/// |---|---|
/// | any [`Data`](crate::Data) `T` | `T` |
/// | `&T`, `&str`, `&[u8]` | `const T &in`, `const string &in` |
/// | `&mut T` | `T &out`, which starts as zero; for a reference type, `T &inout` |
/// | `Option<&T>`, `Option<&mut T>` of a [`HostType`](crate::HostType) | `const T@`, `T@` |
/// | [`&Call`](crate::Call), [`State<T>`](crate::State) | nothing |
/// | the types in [`erased`](crate::erased) | `T` of a template, `?&in`, `?&out`, `...` |
///
/// It returns any `Data`, a `&'static str`, a new `HostType`, [`Itself`](crate::Itself), an erased value, or a
/// `Result` of one of those. An `Err` or a panic becomes a script exception.
///
/// # Safety
/// Not for implementing. `invoke` must follow the calling convention for `signature`.
#[diagnostic::on_unimplemented(
    message = "scripts cannot call this function",
    note = "see `ophan::HostFunction` for the types that it may take and return; a closure must name them"
)]
pub unsafe trait HostFunction<Marker>: 'static {
    #[doc(hidden)]
    fn signature() -> SignatureSpec;

    #[doc(hidden)]
    unsafe fn invoke(&self, cursor: Cursor<'_>) -> Result<(), Exception>;
}

/// One parameter of a function that is being called.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub function: &'a Function,
    /// -1 is `this`.
    index: isize,
}

impl<'a> Site<'a> {
    #[inline]
    pub fn is_receiver(self) -> bool {
        self.index < 0
    }

    #[inline]
    pub fn ty(self) -> &'a TypeInfo {
        match usize::try_from(self.index) {
            Ok(index) => self.function.param_type(index),
            Err(_) => self.function.owner().expect("a method has an owner"),
        }
    }
}

/// Walks the slots of a call. Once inlined, it leaves only constant offsets.
pub struct Cursor<'a> {
    pub site: Site<'a>,
    pub first: *mut u64,
    next: *mut u64,
}

impl Cursor<'_> {
    #[inline]
    pub fn advance(&mut self, slots: usize) -> *mut u64 {
        let here = self.next;
        self.next = here.wrapping_add(slots);
        here
    }
}

/// A shim and its closure, which are not yet known to a runtime.
#[derive(Clone)]
pub struct Shim(pub(super) Binding);

impl Shim {
    pub fn new<F: HostFunction<M>, M, const IS_METHOD: bool>(function: F) -> Self {
        Self(Binding { shim: shim::<F, M, IS_METHOD>, closure: Rc::new(function), shortcut: None })
    }

    pub fn set_shortcut(&mut self, shortcut: Shortcut) {
        self.0.shortcut = Some(shortcut);
    }

    /// # Safety
    /// The id may only be declared with the function's own signature, and as a method if it was made as one.
    pub unsafe fn register(self, runtime: &Runtime) -> BindingId {
        // SAFETY: the caller's promise, and that of `HostFunction`.
        unsafe { runtime.add_binding(self.0) }
    }
}

unsafe extern "C" fn shim<F: HostFunction<M>, M, const IS_METHOD: bool>(
    function: &Function,
    slots: *mut u64,
) -> Status {
    let cursor = Cursor { site: Site { function, index: -isize::from(IS_METHOD) }, first: slots, next: slots };
    // SAFETY: `Shim::new` paired this entry with an `F`, and the slots follow the signature that it declared.
    guarded(function, || unsafe { function.closure::<F>().invoke(cursor) })
}

/// Turns a failure or a panic into the status that a shim returns.
#[inline(always)]
pub fn guarded(function: &Function, call: impl FnOnce() -> Result<(), Exception>) -> Status {
    let outcome = catch_unwind(AssertUnwindSafe(call));
    function.runtime().status_of(outcome.unwrap_or_else(|payload| Err(panicked(payload))))
}

#[cold]
fn panicked(payload: Box<dyn Any + Send>) -> Exception {
    let text = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
    Exception::new(format!("A host function panicked: {}", text.unwrap_or("no message")))
}

macro_rules! functions {
    () => { functions!(@one); };
    ($param:ident $marker:ident $($rest:ident)*) => { functions!(@one $param $marker $($rest)*); functions!($($rest)*); };
    (@one $($param:ident $marker:ident)*) => {
        // SAFETY: each parameter takes its own slots in order, and the result the ones after them.
        #[allow(non_snake_case, unused_mut, clippy::too_many_arguments, reason = "one body serves every arity")]
        unsafe impl<Fun, R, RM, $($param, $marker),*> HostFunction<(R, RM, $($param, $marker),*)> for Fun
        where
            // The first bound finds the types, and the second keeps borrowed arguments from escaping.
            Fun: Fn($($param),*) -> R + for<'a> Fn($(<$param as Param<$marker>>::Item<'a>),*) -> R + 'static,
            R: Return<RM>,
            $($param: Param<$marker>,)*
        {
            fn signature() -> SignatureSpec {
                let params: Vec<Option<_>> = vec![$($param::declare()),*];
                SignatureSpec { params: params.into_iter().flatten().collect(), result: R::declare() }
            }

            #[inline(always)]
            unsafe fn invoke(&self, mut cursor: Cursor<'_>) -> Result<(), Exception> {
                #[inline(always)]
                fn apply<R, $($param),*>(function: &impl Fn($($param),*) -> R, $($param: $param),*) -> R {
                    function($($param),*)
                }
                $(
                    // SAFETY: the cursor is at this parameter's slots.
                    let mut $param = unsafe { $param::fetch(&mut cursor) }?;
                    cursor.site.index += isize::from($param::IS_DECLARED);
                )*
                let result = apply::<R, $(<$param as Param<$marker>>::Item<'_>),*>(self, $($param::lend(&mut $param)),*);
                // Borrows end here, before making the result can run a destructor.
                $(let $param = if $param::WRITES_BACK {
                    $param::finish(&mut $param)?
                } else {
                    drop($param);
                    Default::default()
                };)*
                // SAFETY: the cursor is past the last parameter.
                unsafe { result.give(cursor) }?;
                $($param.keep();)*
                Ok(())
            }
        }
    };
}

functions!(A AM B BM C CM D DM E EM F FM G GM H HM I IM J JM K KM L LM);
