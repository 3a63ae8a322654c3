//! Sorts arrays. A comparison is script code, which may be inconsistent, raise an exception, or change the array. So
//! the sort is our own, it works on a snapshot, and the array changes only once it has succeeded.

use std::ops::Range;

use ophan_runtime::{Family, Fault, Value, ValueRef};
use ophan_types::{Primitive, numeric};
use smallvec::SmallVec;

use super::array::{Element, Elements, lacks};
use super::{Result, elements};
use crate::erased::ConstIfHandle;
use crate::{Call, Callback, TypeBinder};

/// Runs up to this long are sorted by insertion.
const SHORT_RUN: usize = 8;

type Pair = (ConstIfHandle<Element>, ConstIfHandle<Element>);

pub fn bind(t: &mut TypeBinder<Elements>) {
    t.funcdef::<Pair, bool>("less");
    t.method("sortAsc", sort_all::<true>).mutating().doc("Sorts by value or by `opCmp`, the least first.");
    t.method("sortAsc", sort_part::<true>).params(["startAt", "count"]).mutating();
    t.method("sortDesc", sort_all::<false>).mutating().doc("Sorts by value or by `opCmp`, the greatest first.");
    t.method("sortDesc", sort_part::<false>).params(["startAt", "count"]).mutating();
    t.method("sort", sort_with)
        .params(["less", "startAt = 0", "count = uint(-1)"])
        .mutating()
        .doc("Sorts by a function that says whether `a` comes before `b`. Equal elements keep their order.");
}

fn sort_all<const ASCENDS: bool>(call: &Call, array: &Elements) -> Result {
    sort_part::<ASCENDS>(call, array, 0, array.len() as u32)
}

fn sort_part<const ASCENDS: bool>(call: &Call, array: &Elements, start: u32, count: u32) -> Result {
    let ty = array.element_type();
    if !matches!(ty.family(), Family::Number(_) | Family::String) && ty.behaviours().compare.is_none() {
        return Err(lacks(array, "opCmp"));
    }
    let range = start as usize..(start as usize).saturating_add(count as usize);
    match ty.family() {
        _ if count < 2 => Ok(()),
        _ if range.end > array.len() => Err(Fault::IndexOutOfBounds.into()),
        Family::Number(primitive) => sort_numbers(call, array, range, primitive, ASCENDS),
        _ => sort(call, array, range, |a, b| Ok(if ASCENDS { ty.compare(a, b) } else { ty.compare(b, a) }?.is_lt())),
    }
}

fn sort_with(call: &Call, array: &Elements, less: &Callback<Pair, bool>, start: u32, count: u32) -> Result {
    let start = start as usize;
    match count {
        0 | 1 => Ok(()),
        _ if start >= array.len() => Err(Fault::IndexOutOfBounds.into()),
        _ => less.repeatedly(|less| {
            sort(call, array, start..array.len().min(start.saturating_add(count as usize)), |a, b| less.call((a, b)))
        }),
    }
}

fn sort_numbers(call: &Call, array: &Elements, range: Range<usize>, primitive: Primitive, ascends: bool) -> Result {
    call.spend(range.len() * range.len().ilog2() as usize / 4)?;
    call.check_memory(range.len() * size_of::<u64>())?;
    let numbers = range.clone().map(|index| array.with(index, |number| Ok(number.slots()[0])));
    let mut numbers = numbers.collect::<Result<Vec<_>>>()?;
    match primitive {
        Primitive::Float | Primitive::Double => {
            // The sign of a NaN depends on the processor, so all of them go last.
            let real =
                |&bits: &u64| Some(numeric::to_real(primitive, bits)).filter(|it| !it.is_nan()).unwrap_or(f64::NAN);
            numbers.sort_by(|a, b| real(a).total_cmp(&real(b)));
        }
        Primitive::Int64 => numbers.sort_unstable_by_key(|&bits| bits as i64),
        _ if primitive.is_signed() => numbers.sort_unstable_by_key(|&bits| bits as i32),
        _ => numbers.sort_unstable(),
    }
    if !ascends {
        numbers.reverse();
    }
    let values = numbers.into_iter().filter_map(|bits| Value::from_number(array.element_type(), primitive, bits));
    values.zip(range).try_for_each(|(value, index)| array.set(index, value.view()))
}

fn sort(
    call: &Call,
    array: &Elements,
    range: Range<usize>,
    less: impl Fn(ValueRef, ValueRef) -> Result<bool>,
) -> Result {
    let values = elements::snapshot(array, range.clone())?;
    let mut order: SmallVec<[u32; 32]> = (0..range.len() as u32).collect();
    let view = |index: u32| values.get(index as usize);
    merge_sort(&mut order, &mut SmallVec::new(), &|a, b| {
        call.spend(1)?;
        less(view(a), view(b))
    })?;
    if range.end > array.len() {
        return Err(Fault::IndexOutOfBounds.into());
    }
    order.iter().zip(range).try_for_each(|(&from, to)| array.set(to, view(from)))
}

/// Stable. Whatever `less` answers, the result is a permutation.
fn merge_sort(items: &mut [u32], spare: &mut SmallVec<[u32; 16]>, less: &impl Fn(u32, u32) -> Result<bool>) -> Result {
    if items.len() <= SHORT_RUN {
        for end in 1..items.len() {
            let mut at = end;
            while at > 0 && less(items[at], items[at - 1])? {
                items.swap(at, at - 1);
                at -= 1;
            }
        }
        return Ok(());
    }
    let middle = items.len() / 2;
    merge_sort(&mut items[..middle], spare, less)?;
    merge_sort(&mut items[middle..], spare, less)?;
    spare.clear();
    spare.extend_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let takes_right = right < items.len() && less(items[right], spare[left])?;
        items[left + right - middle] = if takes_right { items[right] } else { spare[left] };
        *(if takes_right { &mut right } else { &mut left }) += 1;
    }
    Ok(())
}
