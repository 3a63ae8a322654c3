//! The methods of `string`, which is bytes.

use memchr::memmem;
use ophan_runtime::Fault;
use ophan_types::Intrinsic::{self, Append, Concat, Contained};

use super::number_text::{Digits, Text};
use super::{BYTES_PER_FUEL, Result};
use crate::erased::{ArrayOf, Place};
use crate::{Binder, Call, Data, Itself, ScriptString, TypeBinder};

/// Below this length of text, setting up a vectorised search takes longer than it saves.
const SHORT_TEXT: usize = 128;

pub fn bind(b: &mut Binder) {
    let mut t = b.extend::<ScriptString>();
    t.doc("Bytes, usually UTF-8. Copies are cheap, and positions count bytes.");
    t.method("opAdd", |call: &Call, a: &[u8], b: &[u8]| concat(call, [a, b])).params(["other"]).intrinsic(Concat);
    t.method("opAddAssign", append::<false>).params(["other"]).intrinsic(Contained);
    t.method("opAdd", append::<true>).intrinsic(Append);
    t.method("opEquals", |a: &ScriptString, b: &ScriptString| a.equals_for_fuel(b))
        .params(["other"])
        .intrinsic(Intrinsic::StringEquals);
    t.method("opCmp", |call: &Call, a: &[u8], b: &[u8]| spend(call, a.len().min(b.len())).map(|()| a.cmp(b) as i32))
        .params(["other"])
        .intrinsic(Contained);
    bind_text_of::<f64>(&mut t);
    bind_text_of::<f32>(&mut t);
    bind_text_of::<i64>(&mut t);
    bind_text_of::<u64>(&mut t);
    bind_text_of::<bool>(&mut t);

    let byte = |call: &Call, text: &mut ScriptString, index: u32| Place::byte(call.runtime(), text, index as usize);
    t.method("opIndex", byte).params(["index"]).intrinsic(Intrinsic::StringIndex);
    let read = |text: &[u8], index: u32| -> Result<u8> { Ok(*text.get(index as usize).ok_or(Fault::OutOfRange)?) };
    t.method("opIndex", read).params(["index"]).intrinsic(Intrinsic::StringIndex);
    t.method("length", |text: &[u8]| text.len() as u32).intrinsic(Intrinsic::StringLength).doc("The number of bytes.");
    t.method("isEmpty", |text: &[u8]| text.is_empty())
        .intrinsic(Intrinsic::StringIsEmpty)
        .doc("Whether it has no bytes.");
    t.method("resize", resize).params(["length"]).doc("Cuts it, or pads it with zeros.");
    t.method("substr", substring)
        .params(["start = 0", "count = -1"])
        .intrinsic(Contained)
        .doc("A part of it. A negative count takes all the rest.");
    t.method("insert", insert).params(["pos", "other"]).doc("Inserts text before a position.");
    t.method("erase", erase).params(["pos", "count = -1"]).doc("Removes bytes. A negative count removes all the rest.");

    t.method("findFirst", find_first)
        .params(["text", "start = 0"])
        .intrinsic(Contained)
        .doc("The first position of the text, from `start` on, or -1.");
    t.method("findLast", find_last)
        .params(["text", "start = -1"])
        .intrinsic(Contained)
        .doc("The last position of the text that is not after `start`, or -1.");
    t.method("findFirstOf", find_first_of::<true>)
        .params(["bytes", "start = 0"])
        .intrinsic(Contained)
        .doc("The first position of one of these bytes, or -1.");
    t.method("findFirstNotOf", find_first_of::<false>)
        .params(["bytes", "start = 0"])
        .intrinsic(Contained)
        .doc("The first position of any other byte, or -1.");
    t.method("findLastOf", find_last_of::<true>)
        .params(["bytes", "start = -1"])
        .intrinsic(Contained)
        .doc("The last position of one of these bytes, or -1.");
    t.method("findLastNotOf", find_last_of::<false>)
        .params(["bytes", "start = -1"])
        .intrinsic(Contained)
        .doc("The last position of any other byte, or -1.");
    t.method("split", split).params(["delimiter"]).doc("The pieces between delimiters. An empty one splits nothing.");
    b.function("join", join).params(["pieces", "delimiter"]).doc("The pieces with the delimiter between them.");
}

/// The operators that turn a number into text.
fn bind_text_of<N: Text + Data + 'static>(t: &mut TypeBinder<ScriptString>) {
    let set = |call: &Call, text: &mut ScriptString, value: N| -> Result<Itself> {
        *text = call.string(value.text(&mut Digits::default()))?;
        Ok(Itself)
    };
    let after = |call: &Call, text: &[u8], value: N| concat(call, [text, value.text(&mut Digits::default())]);
    let before = |call: &Call, text: &[u8], value: N| concat(call, [value.text(&mut Digits::default()), text]);
    t.method("opAssign", set).params(["value"]).intrinsic(Contained);
    t.method("opAddAssign", append_text::<N, false>).params(["value"]).intrinsic(Contained);
    t.method("opAdd", append_text::<N, true>).intrinsic(Append);
    t.method("opAdd", after).params(["value"]).intrinsic(Concat);
    t.method("opAdd_r", before).params(["value"]).intrinsic(Concat);
}

/// Charges for work on this many bytes.
#[inline(always)]
pub fn spend(call: &Call, bytes: usize) -> Result {
    if bytes < BYTES_PER_FUEL { Ok(()) } else { call.spend(bytes / BYTES_PER_FUEL) }
}

#[inline(always)]
fn concat<const N: usize>(call: &Call, pieces: [&[u8]; N]) -> Result<ScriptString> {
    spend(call, pieces.iter().map(|piece| piece.len()).sum())?;
    ScriptString::concat(call.runtime(), &pieces)
}

#[inline(always)]
fn append_text<N: Text, const IS_PIECE: bool>(call: &Call, text: &mut ScriptString, value: N) -> Result<Itself> {
    append::<IS_PIECE>(call, text, value.text(&mut Digits::default()))
}

#[inline(always)]
fn append<const IS_PIECE: bool>(call: &Call, text: &mut ScriptString, more: &[u8]) -> Result<Itself> {
    let before = text.bits();
    if IS_PIECE { text.append_piece(call.runtime(), more) } else { text.append(call.runtime(), more) }?;
    spend(call, if text.bits() == before { more.len() } else { text.len() })?;
    Ok(Itself)
}

fn resize(call: &Call, text: &mut ScriptString, length: u32) -> Result {
    let (before, old_length) = (text.bits(), text.len());
    text.resize(call.runtime(), length as usize)?;
    spend(call, if text.bits() == before { text.len().saturating_sub(old_length) } else { text.len() })
}

/// At most `count` of the bytes, or all of them if it is negative.
fn take(bytes: &[u8], count: i32) -> &[u8] {
    usize::try_from(count).ok().and_then(|count| bytes.get(..count)).unwrap_or(bytes)
}

#[inline(always)]
fn substring(call: &Call, text: &[u8], start: u32, count: i32) -> Result<ScriptString> {
    let part = take(text.get(start as usize..).unwrap_or_default(), count);
    spend(call, part.len())?;
    ScriptString::piece(call.runtime(), part)
}

fn insert(call: &Call, text: &mut ScriptString, at: u32, other: &[u8]) -> Result {
    let (at, length) = (at as usize, text.len());
    spend(call, length.checked_sub(at).ok_or(Fault::OutOfRange)?)?;
    append::<false>(call, text, other)?;
    let bytes = text.make_mut(call.runtime())?;
    bytes.copy_within(at..length, at + other.len());
    bytes[at..][..other.len()].copy_from_slice(other);
    Ok(())
}

fn erase(call: &Call, text: &mut ScriptString, at: u32, count: i32) -> Result {
    let (at, before) = (at as usize, text.bits());
    let erased = take(text.get(at..).ok_or(Fault::OutOfRange)?, count).len();
    text.make_mut(call.runtime())?.copy_within(at + erased.., at);
    spend(call, if text.bits() == before { text.len() - at } else { text.len() })?;
    text.resize(call.runtime(), text.len() - erased)
}

#[inline]
fn search(text: &[u8], wanted: &[u8]) -> Option<usize> {
    match *wanted {
        [] => Some(0),
        [byte] => memchr::memchr(byte, text),
        [first, ..] if text.len() < SHORT_TEXT => {
            memchr::memchr_iter(first, text).find(|&at| text[at..].starts_with(wanted))
        }
        _ => memmem::find(text, wanted),
    }
}

/// Charges for a search that has looked at this many bytes, and gives its result to a script.
fn found(call: &Call, position: Option<usize>, searched: usize) -> Result<i32> {
    spend(call, searched)?;
    Ok(position.map_or(-1, |position| position as i32))
}

fn search_forward(call: &Call, text: &[u8], start: u32, search: impl FnOnce(&[u8]) -> Option<usize>) -> Result<i32> {
    let Some(rest) = text.get(start as usize..) else { return Ok(-1) };
    let offset = search(rest);
    found(call, offset.map(|offset| start as usize + offset), offset.unwrap_or(rest.len()))
}

/// The part of the text in which something of this length can be found at `start` or before.
fn up_to(text: &[u8], start: i32, length: usize) -> &[u8] {
    usize::try_from(start).ok().and_then(|start| text.get(..start + length)).unwrap_or(text)
}

fn find_first(call: &Call, text: &[u8], wanted: &[u8], start: u32) -> Result<i32> {
    spend(call, wanted.len())?;
    search_forward(call, text, start, |rest| search(rest, wanted))
}

fn find_last(call: &Call, text: &[u8], wanted: &[u8], start: i32) -> Result<i32> {
    let text = up_to(text, start, wanted.len());
    let position = memmem::rfind(text, wanted);
    found(call, position, wanted.len() + text.len() - position.unwrap_or(0))
}

fn byte_set(call: &Call, bytes: &[u8]) -> Result<[bool; 256]> {
    spend(call, bytes.len())?;
    let mut set = [false; 256];
    bytes.iter().for_each(|&byte| set[usize::from(byte)] = true);
    Ok(set)
}

fn find_first_of<const IS_IN: bool>(call: &Call, text: &[u8], bytes: &[u8], start: u32) -> Result<i32> {
    let set = byte_set(call, bytes)?;
    search_forward(call, text, start, |rest| rest.iter().position(|&byte| set[usize::from(byte)] == IS_IN))
}

fn find_last_of<const IS_IN: bool>(call: &Call, text: &[u8], bytes: &[u8], start: i32) -> Result<i32> {
    let (set, text) = (byte_set(call, bytes)?, up_to(text, start, 1));
    let position = text.iter().rposition(|&byte| set[usize::from(byte)] == IS_IN);
    found(call, position, text.len() - position.unwrap_or(0))
}

fn split(call: &Call, mut text: &[u8], delimiter: &[u8]) -> Result<ArrayOf<ScriptString>> {
    let pieces = ArrayOf::new(call.result_type())?;
    loop {
        let end = search(text, delimiter).filter(|_| !delimiter.is_empty());
        let piece = &text[..end.unwrap_or(text.len())];
        call.spend(1 + (piece.len() + delimiter.len()) / BYTES_PER_FUEL)?;
        pieces.push_string(ScriptString::piece(call.runtime(), piece)?)?;
        let Some(end) = end else { return Ok(pieces) };
        text = &text[end + delimiter.len()..];
    }
}

fn join(call: &Call, pieces: &ArrayOf<ScriptString>, delimiter: &[u8]) -> Result<ScriptString> {
    call.spend(pieces.len())?;
    let mut length = 0;
    for index in 0..pieces.len() {
        length += pieces.with(index, |piece| Ok(piece.string().map_or(0, |text| text.len())))? + delimiter.len();
    }
    spend(call, length)?;
    let mut joined = ScriptString::with_capacity(call.runtime(), length)?;
    for index in 0..pieces.len() {
        joined.append(call.runtime(), if index == 0 { &[] } else { delimiter })?;
        pieces
            .with(index, |piece| joined.append(call.runtime(), piece.string().map_or(&[], ScriptString::as_bytes)))?;
    }
    Ok(joined)
}
