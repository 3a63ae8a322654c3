//! The shim of a function that is bound from data: all its arguments arrive erased.

use std::rc::Rc;

use ophan_runtime::{Binding, Exception, Family, Fault, Function, Status, TypeInfo, Value, ValueRef};
use ophan_types::Passing;
use smallvec::SmallVec;

use super::result::check_null_result;
use super::shim::{Shim, guarded};
use crate::Call;

/// The body of a function that is bound from data.
///
/// It gets `this`, for a method, and then each argument. It replaces those that are `&out` with their new values,
/// and returns `None` for `void`. A value of the wrong type raises a script exception.
pub trait DynamicFunction: Fn(&Call, &mut [Value]) -> Result<Option<Value>, Exception> + 'static {}

impl<F: Fn(&Call, &mut [Value]) -> Result<Option<Value>, Exception> + 'static> DynamicFunction for F {}

struct Dynamic {
    body: Box<dyn DynamicFunction>,
    /// How each argument is passed, `this` included.
    passing: Vec<Passing>,
    is_method: bool,
}

impl Shim {
    /// Its signature has these parameters, none of them `?`, variadic or `&inout` to a value, and returns no reference.
    pub fn dynamic(body: impl DynamicFunction, passing: Vec<Passing>, is_method: bool) -> Self {
        Self(Binding { shim, closure: Rc::new(Dynamic { body: Box::new(body), passing, is_method }), shortcut: None })
    }
}

unsafe extern "C" fn shim(function: &Function, slots: *mut u64) -> Status {
    // SAFETY: `Shim::dynamic` paired this entry with a `Dynamic`, and the slots follow its signature.
    guarded(function, || unsafe { function.closure::<Dynamic>().invoke(function, slots) })
}

impl Dynamic {
    /// # Safety
    /// The slots must follow the signature that `Shim::dynamic` describes.
    unsafe fn invoke(&self, function: &Function, mut slots: *mut u64) -> Result<(), Exception> {
        let (mut arguments, mut outputs) = (SmallVec::<[Value; 6]>::new(), SmallVec::<[_; 4]>::new());
        for (index, &passing) in self.passing.iter().enumerate() {
            let own = index.checked_sub(self.is_method.into());
            let ty = own.map(|own| function.param_type(own)).or(function.owner()).ok_or(Fault::NullPointer)?;
            // SAFETY: the next slots are a value of this type, which the caller keeps alive.
            arguments.push(unsafe { ValueRef::new(ty, std::slice::from_raw_parts(slots, ty.slot_count())) }.to_value());
            // An object is changed in place.
            outputs.extend((passing == Passing::Out && ty.family() != Family::Object).then_some((index, ty, slots)));
            slots = slots.wrapping_add(ty.slot_count());
        }
        let ty = function.result_type();
        let result = (self.body)(Call::of(function), &mut arguments)?;
        let result = result.or_else(|| ty.ty().is_void().then(|| Value::zero(ty)));
        let result =
            result.ok_or_else(|| Exception::new(format!("A host function did not return a '{}'", ty.name())))?;
        if result.view().object().is_none() {
            check_null_result(function)?;
        }
        let mut written: SmallVec<[_; 4]> =
            outputs.iter().map(|&(at, ty, to)| (arguments[at].clone(), ty, to)).collect();
        written.push((result, ty, slots));
        written.iter().try_for_each(|(value, ty, _)| check_result(ty, value))?;
        // SAFETY: each is room for a value of its type, and owns nothing.
        written.into_iter().for_each(|(value, ty, slots)| unsafe { move_to(value, ty, slots) });
        Ok(())
    }
}

/// Refuses an erased value that a function of this result type cannot give to a script.
#[inline]
pub fn check_result(ty: &TypeInfo, value: &Value) -> Result<(), Exception> {
    ty.check_accepts(value.view())?;
    if ty.family() == Family::Object && value.view().object().is_none() {
        Err(Fault::NullPointer.into())
    } else {
        Ok(())
    }
}

/// # Safety
/// `slots` must be room for a `ty`, which accepts the value.
#[inline(always)]
pub unsafe fn move_to(value: Value, ty: &TypeInfo, slots: *mut u64) {
    // SAFETY: the caller's promise.
    unsafe {
        if ty.is_counted() {
            return slots.write(value.into_bits());
        }
        slots.copy_from_nonoverlapping(value.view().slots().as_ptr(), ty.slot_count());
    }
}
