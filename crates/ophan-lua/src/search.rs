//! Searching strings, on which the prelude builds `find`, `match`, `gmatch` and `gsub`.

use mlua::{IntoLuaMulti, Lua, LuaString, MultiValue, Value};
use ophan_game::bridge::Budget;

use crate::failure::raise;
use crate::pattern::{Capture, Failure, Matcher};

const STEPS_PER_FUEL: u64 = 8;
const BYTES_PER_FUEL: usize = 128;

/// The offset of a position as Lua counts them: from one, or back from the end.
fn offset(position: i64, length: usize) -> usize {
    let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    if position < 0 { length.saturating_sub(distance) } else { distance.saturating_sub(1) }
}

/// The first and last position of `needle`, or nil.
pub fn search_text(lua: &Lua, budget: &Budget, arguments: (LuaString, LuaString, i64)) -> mlua::Result<MultiValue> {
    let (subject, needle) = (arguments.0.as_bytes(), arguments.1.as_bytes());
    let start = offset(arguments.2, subject.len());
    let found = subject.get(start..).and_then(|rest| memchr::memmem::find(rest, &needle));
    let read = found.unwrap_or(subject.len().saturating_sub(start)) + needle.len();
    budget.spend(1 + read / BYTES_PER_FUEL).map_err(|halt| raise(lua, halt))?;
    match found {
        Some(at) => (start + at + 1, start + at + needle.len()).into_lua_multi(lua),
        None => Value::Nil.into_lua_multi(lua),
    }
}

/// The first and last position of a match, and its captures; or nil. It passes over a match that ends at
/// `previous_end`, so that a loop over matches does not find an empty one just after each.
pub fn search(
    lua: &Lua,
    budget: &Budget,
    (subject, pattern, start, previous_end): (LuaString, LuaString, i64, Option<usize>),
) -> mlua::Result<MultiValue> {
    let (subject, whole_pattern) = (subject.as_bytes(), pattern.as_bytes());
    let anchored = whole_pattern.strip_prefix(b"^");
    let steps = budget.fuel_left().saturating_add(1).saturating_mul(STEPS_PER_FUEL);
    let mut matcher = Matcher::new(&subject, anchored.unwrap_or(&whole_pattern), steps);
    let starts = (offset(start, subject.len())..=subject.len()).take(anchored.map_or(usize::MAX, |_| 1));
    let mut outcomes = starts.map(|start| Ok(matcher.match_at(start)?.map(|end| (start, end))));
    let outcome =
        outcomes.find(|it| !matches!(it, Ok(found) if found.is_none_or(|(_, end)| Some(end) == previous_end)));
    let spent = if matches!(outcome, Some(Err(Failure::OutOfSteps))) { steps } else { steps - matcher.steps_left };
    budget.spend(2 + (spent / STEPS_PER_FUEL) as usize).map_err(|halt| raise(lua, halt))?;
    let (start, end) = match outcome {
        Some(Ok(Some(found))) => found,
        Some(Err(Failure::Malformed(problem))) => return Err(raise(lua, problem)),
        _ => return Value::Nil.into_lua_multi(lua),
    };
    let mut values = (start + 1, end).into_lua_multi(lua)?;
    for capture in matcher.captures {
        values.push_back(match capture {
            Capture::Text(start, end) => Value::String(lua.create_string(&subject[start..end])?),
            Capture::Position(at) | Capture::Open(at) => Value::Integer(at as i64 + 1),
        });
    }
    Ok(values)
}
