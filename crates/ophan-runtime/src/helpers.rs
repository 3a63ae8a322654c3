//! What compiled code calls in the runtime, on either back end.

use std::ptr::NonNull;

use ophan_types::Primitive;
use ophan_types::numeric::{self, BinaryOp};

use crate::probe::Probe;
use crate::sandbox::visit::Step;
use crate::{
    Array, Class, Delegate, Exception, Fault, Function, Header, Object, Runtime, ScriptString, Status, TypeInfo,
    byte_reference,
};

/// An operation that is rare or slow enough to be a call with slots, like that of a host function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Helper {
    /// `(type, a, b) -> a ** b`, where the type is an index into [`Primitive::ALL`].
    Power,
    /// `(type, a, b) -> a % b` for real numbers, once `b` is known not to be zero.
    Remainder,
    /// `(this string, index) -> address`, which first makes the string in its slot unshared.
    ByteAddress,
    /// `(owner, address of a string, index) -> owner` of a [`byte_reference`].
    NewByteReference,
    /// `(owner)` of a reference to a byte that has just been written.
    PassByteOn,
    /// `(function, object) -> delegate`
    NewDelegate,
    /// `(string)`, which always raises.
    Raise,
    /// Ends the pending exception, or raises it again if it cannot be caught.
    Catch,
    Probe(Probe),
    Visit(Step),
}

pub type HelperEntry = unsafe extern "C" fn(runtime: &Runtime, slots: *mut u64) -> Status;

impl Helper {
    pub fn entry(self) -> HelperEntry {
        match self {
            Self::Power => arithmetic::<true>,
            Self::Remainder => arithmetic::<false>,
            Self::ByteAddress => byte_address,
            Self::NewByteReference => new_byte_reference,
            Self::PassByteOn => pass_byte_on,
            Self::NewDelegate => new_delegate,
            Self::Raise => raise,
            Self::Catch => catch,
            Self::Probe(probe) => probe.entry(),
            Self::Visit(step) => step.entry(),
        }
    }

    pub fn can_raise(self) -> bool {
        match self {
            Self::Probe(_) => false,
            Self::Visit(step) => step.can_raise(),
            _ => true,
        }
    }

    /// Whether script code, such as a destructor, may run during it, or it changes variables as such code could.
    pub fn runs_scripts(self) -> bool {
        matches!(
            self,
            Self::NewByteReference
                | Self::PassByteOn
                | Self::NewDelegate
                | Self::Probe(Probe::Statement)
                | Self::Visit(_)
        )
    }
}

unsafe extern "C" fn arithmetic<const IS_POWER: bool>(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: the lowering passes the slots that the helper's documentation lists, as it does for the others.
    let [ty, a, b, result] = unsafe { &mut *slots.cast::<[u64; 4]>() };
    let op = if IS_POWER { BinaryOp::Pow } else { BinaryOp::Rem };
    let outcome = numeric::binary(op, Primitive::ALL[*ty as usize], *a, *b);
    runtime.status_of(outcome.map(|bits| *result = bits).map_err(|error| Fault::from(error).into()))
}

unsafe extern "C" fn byte_address(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: see `arithmetic`.
    let [string, index, address] = unsafe { &mut *slots.cast::<[u64; 3]>() };
    // SAFETY: the slot owns its string.
    let bytes = unsafe { ScriptString::in_slot_mut(string) }.make_mut(runtime);
    runtime.status_of(bytes.and_then(|bytes| {
        *address = std::ptr::from_mut(bytes.get_mut(*index as usize).ok_or(Fault::OutOfRange)?) as u64;
        Ok(())
    }))
}

unsafe extern "C" fn new_byte_reference(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: see `arithmetic`. The owner and the address are a reference to a string.
    unsafe {
        let [owner, string, index, result] = &mut *slots.cast::<[u64; 4]>();
        let made = byte_reference::create(runtime, Object::retain_bits(*owner), *string as *mut u64, *index as usize);
        runtime.status_of(made.map(|reference| *result = reference.into_bits()))
    }
}

unsafe extern "C" fn pass_byte_on(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: see `arithmetic`.
    runtime.status_of(unsafe { Object::in_slot(&*slots) }.map_or(Ok(()), byte_reference::pass_on))
}

unsafe extern "C" fn new_delegate(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: see `arithmetic`. The checker has matched the method to the object.
    unsafe {
        let [function, target, result] = &mut *slots.cast::<[u64; 3]>();
        let function = &*(*function as *const Function);
        let delegate = Delegate::create(&runtime.builtin().delegate, function, Object::retain_bits(*target));
        runtime.status_of(delegate.map(|delegate| *result = delegate.into_bits()))
    }
}

unsafe extern "C" fn raise(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: see `arithmetic`.
    runtime.raise(Exception::new(unsafe { ScriptString::in_slot(&*slots) }.as_bytes()))
}

unsafe extern "C" fn catch(runtime: &Runtime, _: *mut u64) -> Status {
    let exception = runtime.take_exception();
    if !exception.is_catchable() {
        return runtime.raise(exception);
    }
    runtime.caught.replace(Some(exception));
    Status::Returned
}

/// For an object whose count compiled code has just brought to zero or, as a signed number, below.
pub const DESTROY: unsafe extern "C" fn(NonNull<Header>) = crate::destroy::destroy;

/// Drops a count.
pub extern "C" fn release(object: Option<Object>) {
    drop(object);
}

/// A zeroed script object or cell, or null once an exception is raised.
#[inline]
pub extern "C" fn instantiate(class: &Class) -> Option<Object> {
    class.instantiate().map_err(|exception| class.runtime().raise(exception)).ok()
}

/// The same pointer if its object is a `target`, else null.
///
/// # Safety
/// `bits` must be null or a live object.
#[inline]
pub unsafe extern "C" fn downcast(bits: u64, target: &TypeInfo) -> u64 {
    // SAFETY: the caller's promise.
    if unsafe { Object::in_slot(&bits) }.is_some_and(|object| target.is_type_of(object)) { bits } else { 0 }
}

/// Makes room for one more element. No script runs.
///
/// # Safety
/// `bits` must be a live array.
#[inline(never)]
pub unsafe extern "C" fn grow(bits: u64) -> Status {
    // SAFETY: the caller's promise.
    let array = unsafe { Object::in_slot(&bits).and_then(Array::of).unwrap_unchecked() };
    array.object().runtime().status_of(array.reserve(array.len() + 1))
}

/// # Safety
/// Both must be live strings, or null.
#[inline]
pub unsafe extern "C" fn strings_equal(a: u64, b: u64) -> u32 {
    // SAFETY: the caller's promise.
    unsafe { ScriptString::in_slot(&a).equals_for_fuel(ScriptString::in_slot(&b)) }.into()
}

/// If it raises, it says so by leaving the fuel at -1, which the caller must set to zero.
pub extern "C" fn refuel(runtime: &Runtime) {
    if runtime.status_of(runtime.refuel()) == Status::Raised {
        runtime.fuel.set(-1);
    }
}
