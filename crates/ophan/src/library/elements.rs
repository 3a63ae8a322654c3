//! Builds and copies the elements of `array` and `grid`.
//!
//! A constructor or an `opAssign` may change the very container, so every step checks its index anew. An element
//! that is an object is null until it is built, and using it then raises an exception.

use std::ops::Range;

use ophan_runtime::array::Snapshot;
use ophan_runtime::{Array, Family, Fault, InRuntime, TypeInfo, Value, ValueRef};

use super::{BYTES_PER_FUEL, Result};
use crate::TypeArgument;

/// The template check of a container that builds its own elements.
pub fn has_default(arguments: &[TypeArgument]) -> std::result::Result<(), String> {
    match arguments.iter().find(|argument| !argument.has_default()) {
        Some(argument) => Err(format!("`{}` has no default constructor", argument.name())),
        None => Ok(()),
    }
}

/// Charges for moving or clearing this many elements.
#[inline]
pub fn spend(array: &Array, count: usize) -> Result {
    let ty = array.element_type();
    ty.runtime().spend(count.saturating_mul(ty.layout().size as usize) / BYTES_PER_FUEL)
}

/// Inserts elements that are zero, or not built yet.
#[inline]
pub fn insert_unbuilt(array: &Array, index: usize, count: usize) -> Result {
    array.insert_zeroed(index, count)?;
    spend(array, array.len() - index)
}

/// Inserts elements as a declaration without a value makes them.
pub fn insert_defaults(array: &Array, index: usize, count: usize) -> Result {
    insert_unbuilt(array, index, count)?;
    let ty = array.element_type();
    if ty.family() == Family::Object || ty.family() == Family::Plain && ty.behaviours().default_constructor.is_some() {
        fill(array, index..index + count, || ty.construct())?;
    }
    Ok(())
}

/// Sets elements to what `make` gives. If that fails, those that are not built are removed.
pub fn fill(array: &Array, range: Range<usize>, mut make: impl FnMut() -> Result<Value>) -> Result {
    for index in range.clone() {
        let made = array.element_type().runtime().spend(1).and_then(|()| make());
        if let Err(exception) = made.and_then(|value| array.set(index, value.view())) {
            array.remove(index.min(array.len())..range.end.min(array.len()))?;
            return Err(exception);
        }
    }
    Ok(())
}

/// A new element with this value. As in AngelScript's containers, an object is built by default and then assigned.
#[inline(always)]
pub fn copy(ty: &TypeInfo, value: ValueRef<'_>) -> Result<Value> {
    if ty.family() != Family::Object || ty.behaviours().assign.is_none() {
        return ty.copy(value);
    }
    let element = ty.construct()?;
    assign_object(element.view(), value)?;
    Ok(element)
}

#[inline(always)]
fn assign_object(target: ValueRef<'_>, source: ValueRef<'_>) -> Result {
    let (to, from) = target.object().zip(source.object()).ok_or(Fault::NullPointer)?;
    target.type_info().assign(to, from)
}

/// `array[index] = value`, where an element that is a handle is pointed at the same object.
#[inline]
pub fn assign(array: &Array, index: usize, value: ValueRef<'_>) -> Result {
    match array.element_type().family() {
        Family::Object => array.with(index, |element| assign_object(element, value)),
        _ => array.set(index, value),
    }
}

/// Assigns a value to every element.
pub fn assign_all(array: &Array, value: ValueRef<'_>) -> Result {
    array.element_type().runtime().spend(array.len())?;
    for index in 0..array.len() {
        assign(array, index, value)?;
        if index == 0 && array.repeat_first() {
            break;
        }
    }
    Ok(())
}

pub fn resize(array: &Array, length: usize) -> Result {
    match length.checked_sub(array.len()) {
        Some(more) => insert_defaults(array, array.len(), more),
        None => array.remove(length..array.len()),
    }
}

pub fn snapshot(array: &Array, range: Range<usize>) -> Result<Snapshot<'_>> {
    array.element_type().runtime().spend(range.len())?;
    array.snapshot(range)
}
