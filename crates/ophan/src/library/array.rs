//! The methods of `array<T>`. Its storage is the runtime's, since compiled code reads it directly.

use ophan_runtime::{Family, Fault, InRuntime};
use ophan_types::Intrinsic;

use super::{Result, elements, sort};
use crate::erased::{ArrayOf, ConstIfHandle, Given, Parameter, Place, ValueRef};
use crate::{Binder, Call, Exception, Itself, ListForm};

pub type Element = Parameter<0>;
pub type Elements = ArrayOf<Element>;
type Wanted<'a> = Given<'a, ConstIfHandle<Element>>;

pub fn bind(b: &mut Binder) {
    let mut t = b.array();
    t.template(["T"], elements::has_default).list(ListForm::Sequence);
    t.doc("A list that can grow, also written `T[]`. `{a, b, c}` makes one, and `foreach` gives each value and index.");
    t.constructor(|call: &Call| Elements::new(call.result_type()));
    t.constructor(with_length).params(["length"]).explicit();
    t.constructor(filled).params(["length", "value"]);
    t.constructor(unbuilt).builds_lists();

    let element = |array: &Elements, index: u32| Place::<Element>::element(array, index as usize);
    t.method("item", element).mutating().builds_lists().intrinsic(Intrinsic::ArrayIndex);
    t.method("adopt", |array: &Elements, index: u32, item: Given<Element>| array.set(index as usize, item.0))
        .mutating()
        .builds_lists();
    t.method("opIndex", element).params(["index"]).mutating().intrinsic(Intrinsic::ArrayIndex);
    t.method("opIndex", element).params(["index"]).intrinsic(Intrinsic::ArrayIndex);
    t.method("opAssign", assign).params(["other"]).mutating();
    t.method("opEquals", equals).params(["other"]);
    t.method("opForBegin", |_: &Elements| 0u32).intrinsic(Intrinsic::ArrayBegin);
    t.method("opForEnd", |array: &Elements, index: u32| index as usize >= array.len())
        .params(["index"])
        .intrinsic(Intrinsic::ArrayIsEnd);
    t.method("opForNext", |_: &Elements, index: u32| index.wrapping_add(1))
        .params(["index"])
        .intrinsic(Intrinsic::ArrayNext);
    t.method("opForValue0", element).params(["index"]).intrinsic(Intrinsic::ArrayIndex);
    t.method("opForValue1", |_: &Elements, index: u32| index).params(["index"]).intrinsic(Intrinsic::ArrayCursor);

    t.method("length", |array: &Elements| array.len() as u32)
        .intrinsic(Intrinsic::ArrayLength)
        .doc("The number of elements.");
    t.method("isEmpty", |array: &Elements| array.is_empty())
        .intrinsic(Intrinsic::ArrayIsEmpty)
        .doc("Whether it has no elements.");
    t.method("resize", |array: &Elements, length: u32| elements::resize(array, length as usize))
        .params(["length"])
        .mutating()
        .doc("Removes elements from the end, or adds default ones.");
    t.method("reserve", reserve).params(["length"]).mutating().doc("Makes room for this many elements.");
    t.method("insertLast", push)
        .params(["value"])
        .mutating()
        .intrinsic(Intrinsic::ArrayPush)
        .doc("Adds an element at the end.");
    t.method("insertAt", insert).params(["index", "value"]).mutating().doc("Inserts before an index.");
    t.method("insertAt", insert_all).params(["index", "arr"]).mutating();
    t.method("removeAt", |array: &Elements, index: u32| remove(array, index as usize))
        .params(["index"])
        .mutating()
        .doc("Removes one element.");
    t.method("removeLast", |array: &Elements| array.remove(array.len().saturating_sub(1)..array.len().max(1)))
        .mutating()
        .intrinsic(Intrinsic::ArrayPop)
        .doc("Removes the last element.");
    t.method("removeRange", remove_range)
        .params(["start", "count"])
        .mutating()
        .doc("Removes `count` elements, or as many as there are.");
    t.method("reverse", reverse).mutating().doc("Reverses the order.");
    t.method("find", |array: &Elements, value: Wanted| find(array, 0, value))
        .params(["value"])
        .doc("The index of the first element that is equal by `opEquals` or `opCmp`, or -1.");
    t.method("find", find).params(["startAt", "value"]);
    t.method("findByRef", |array: &Elements, value: Wanted| find_same(array, 0, value))
        .params(["value"])
        .doc("The index of the first element that is, or points to, this very object, or -1.");
    t.method("findByRef", find_same).params(["startAt", "value"]);
    sort::bind(&mut t);
}

fn unbuilt(call: &Call, length: u32) -> Result<Elements> {
    let array = Elements::new(call.result_type())?;
    elements::insert_unbuilt(&array, 0, length as usize)?;
    Ok(array)
}

fn with_length(call: &Call, length: u32) -> Result<Elements> {
    let array = Elements::new(call.result_type())?;
    elements::resize(&array, length as usize)?;
    Ok(array)
}

fn filled(call: &Call, length: u32, value: Given<Element>) -> Result<Elements> {
    let array = with_length(call, length)?;
    elements::assign_all(&array, value.0)?;
    Ok(array)
}

fn assign(call: &Call, array: &Elements, other: &Elements) -> Result<Itself> {
    if array.object() != other.object() {
        call.spend(other.len())?;
        if array.share_elements(other)? {
            return Ok(Itself);
        }
        elements::resize(array, other.len())?;
        if !array.copy_numbers(other) {
            (0..other.len()).try_for_each(|index| other.with(index, |value| elements::assign(array, index, value)))?;
        }
    }
    Ok(Itself)
}

fn equals(call: &Call, array: &Elements, other: &Elements) -> Result<bool> {
    if array.len() != other.len() {
        return Ok(false);
    }
    let (ty, can_compare) = (array.element_type(), can_compare(array));
    for index in 0..array.len() {
        call.spend(1)?;
        let are_equal = |a: ValueRef, b: ValueRef| match can_compare {
            true => ty.equals(a, b),
            false => Ok(ty.family() == Family::Handle && a.object() == b.object()),
        };
        if !array.with(index, |a| other.with(index, |b| are_equal(a, b)))? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn can_compare(array: &Elements) -> bool {
    let ty = array.element_type();
    matches!(ty.family(), Family::Number(_) | Family::String)
        || ty.behaviours().equals.or(ty.behaviours().compare).is_some()
}

/// The exception for an element type that cannot be compared.
pub fn lacks(array: &Elements, methods: &str) -> Exception {
    let ty = array.element_type();
    let name = &ty.runtime().registry()[ty.ty().id].name;
    Exception::new(format!("Type '{name}' does not have a matching {methods} method"))
}

fn reserve(array: &Elements, length: u32) -> Result {
    array.reserve(length as usize)?;
    elements::spend(array, (length as usize).saturating_sub(array.len()))
}

#[inline]
fn push(array: &Elements, value: Given<Element>) -> Result {
    match array.element_type().family() {
        Family::Object => array.push(elements::copy(array.element_type(), value.0)?.view()),
        _ => array.push(value.0),
    }
}

fn insert(array: &Elements, index: u32, value: Given<Element>) -> Result {
    let index = index as usize;
    if index > array.len() {
        return Err(Fault::IndexOutOfBounds.into());
    }
    let ty = array.element_type();
    let copy = if ty.family() == Family::Object { Some(elements::copy(ty, value.0)?) } else { None };
    elements::insert_unbuilt(array, index, 1)?;
    array.set(index, copy.as_ref().map_or(value.0, |copy| copy.view()))
}

fn insert_all(array: &Elements, index: u32, other: &Elements) -> Result {
    let (index, count) = (index as usize, other.len());
    let values = elements::snapshot(other, 0..count)?;
    elements::insert_defaults(array, index, count)?;
    (0..count).try_for_each(|from| elements::assign(array, index + from, values.get(from)))
}

#[inline]
fn remove(array: &Elements, index: usize) -> Result {
    elements::spend(array, array.len().saturating_sub(index))?;
    array.remove(index..index + 1)
}

fn remove_range(array: &Elements, start: u32, count: u32) -> Result {
    if count == 0 {
        return Ok(());
    }
    let start = start as usize;
    elements::spend(array, array.len().saturating_sub(start))?;
    array.remove(start..array.len().min(start.saturating_add(count as usize)))
}

fn reverse(array: &Elements) -> Result {
    elements::spend(array, array.len())?;
    (0..array.len() / 2).try_for_each(|index| array.swap(index, array.len() - 1 - index))
}

#[inline(always)]
fn find(array: &Elements, start: u32, wanted: Wanted) -> Result<i32> {
    let ty = array.element_type();
    if matches!(ty.family(), Family::Number(_) | Family::String) {
        return position(array, start, wanted);
    }
    find_by_operator(array, start, wanted)
}

fn find_by_operator(array: &Elements, start: u32, wanted: Wanted) -> Result<i32> {
    let ty = array.element_type();
    if !can_compare(array) {
        return Err(lacks(array, "opEquals or opCmp"));
    }
    for index in start as usize..array.len() {
        ty.runtime().spend(1)?;
        if array.with(index, |element| ty.equals(element, wanted.0))? {
            return Ok(index as i32);
        }
    }
    Ok(-1)
}

fn find_same(array: &Elements, start: u32, wanted: Wanted) -> Result<i32> {
    // Other values are passed as copies, so none is the very element.
    if matches!(array.element_type().family(), Family::Handle | Family::Object) {
        position(array, start, wanted)
    } else {
        Ok(-1)
    }
}

#[inline]
fn position(array: &Elements, start: u32, wanted: Wanted) -> Result<i32> {
    let found = array.position(start as usize, wanted.0)?;
    let searched = found.map_or(array.len(), |index| index + 1).saturating_sub(start as usize);
    array.element_type().runtime().spend(searched)?;
    Ok(found.map_or(-1, |index| index as i32))
}
