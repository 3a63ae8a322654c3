//! A reference to a byte of a string.
//!
//! It cannot point into the string: a copy that is made while it lasts shares those bytes, and a host may have
//! borrowed them. So it points to a byte in an object of its own, from where each write is passed on to the place
//! that holds the string.

use std::cell::RefCell;

use crate::class::Shape;
use crate::heap::Pool;
use crate::layout::HEADER_SIZE;
use crate::{Class, Exception, Fault, HostClass, Object, Runtime, ScriptString};

/// Where the byte is in the reference's owner.
pub const OFFSET: u32 = HEADER_SIZE + size_of::<RefCell<Origin>>() as u32;

struct Origin {
    _owner: Option<Object>,
    string: *mut u64,
    index: usize,
}

pub(crate) fn class(runtime: &Runtime) -> Class {
    Class::new(runtime, Shape::Host(HostClass::new::<Origin>()), Pool::new(OFFSET as usize + 1, false))
}

/// Gives the owner of a new reference. Destructors of garbage may run first.
///
/// # Safety
/// `owner` must keep a place that holds a string at `string`.
pub(crate) unsafe fn create(
    runtime: &Runtime,
    owner: Option<Object>,
    string: *mut u64,
    index: usize,
) -> Result<Object, Exception> {
    let reference = runtime.builtin().byte_reference.wrap(Origin { _owner: owner, string, index })?;
    // SAFETY: the caller's promise, and the class has room for the byte.
    unsafe { *reference.at(OFFSET as usize) = *ScriptString::in_slot(&*string).get(index).ok_or(Fault::OutOfRange)? };
    Ok(reference)
}

/// Follows a write through a reference. It does nothing unless `owner` came from `create`.
pub(crate) fn pass_on(owner: &Object) -> Result<(), Exception> {
    let Some(origin) = owner.host::<Origin>().map(RefCell::borrow) else { return Ok(()) };
    // SAFETY: the origin keeps the place, which owns its string, and no script runs while that is borrowed.
    unsafe {
        let bytes = ScriptString::in_slot_mut(&mut *origin.string).make_mut(owner.runtime())?;
        *bytes.get_mut(origin.index).ok_or(Fault::OutOfRange)? = *owner.at(OFFSET as usize);
    }
    Ok(())
}
