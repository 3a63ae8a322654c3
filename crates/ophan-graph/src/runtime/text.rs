//! Turns any value into a string.

use ophan::erased::{self, Array, Family, HostRef, ValueRef};
use ophan::{Call, Exception};

use super::ScriptHandle;

/// What a value costs, so that a huge array ends on the budget.
const VALUE_FUEL: usize = 4;
const BYTES_PER_FUEL: usize = 32;
/// An array can hold a handle to itself.
const DEEPEST: usize = 16;

/// A vector is `(1, 2, 3)` and an array `[1, 2, 3]`.
pub(super) fn of(call: &Call, value: ValueRef<'_>) -> Result<String, Exception> {
    let mut text = String::new();
    write(call, value, DEEPEST, &mut text).map(|()| text)
}

fn write(call: &Call, value: ValueRef<'_>, room: usize, text: &mut String) -> Result<(), Exception> {
    let simple = erased::text(value);
    call.spend(VALUE_FUEL + simple.as_ref().map_or(0, Vec::len) / BYTES_PER_FUEL)?;
    call.check_memory(text.len())?;
    if let Some(bytes) = simple {
        *text += &String::from_utf8_lossy(&bytes);
        return Ok(());
    }
    let (brackets, parts): (_, Vec<_>) = match value.object() {
        None if value.type_info().family() == Family::Plain => {
            (["(", ")"], (0..).map_while(|index| value.plain_field(index)).collect())
        }
        Some(object) if let Some(array) = Array::of(object).filter(|_| room > 0) => {
            (["[", "]"], (0..array.len()).map(|index| array.get(index)).collect::<Result<_, _>>()?)
        }
        Some(object) if let Some(handle) = HostRef::<ScriptHandle>::of(object) => {
            *text += if handle.borrow()?.0.is_some() { "object" } else { "null" };
            return Ok(());
        }
        _ => {
            *text += &erased::describe(value);
            return Ok(());
        }
    };
    *text += brackets[0];
    for (index, part) in parts.iter().enumerate() {
        *text += if index == 0 { "" } else { ", " };
        write(call, part.view(), room.saturating_sub(1), text)?;
    }
    *text += brackets[1];
    Ok(())
}
