//! `regexFind`. Matching takes time in proportion to the text, so there are no back-references and no look-ahead.

use std::cell::RefCell;
use std::fmt::Write;

use regex::bytes::{Regex, RegexBuilder};

use super::Result;
use super::string::spend;
use crate::{Binder, Call, Exception};

/// The most memory that one compiled pattern may take.
const COMPILED_BYTES: usize = 1 << 20;
const LONGEST_PATTERN: usize = 1 << 16;
/// Compiling recurses this deep at most, and no deeper than the pattern is long.
const MOST_NESTING: u32 = 250;
const KEPT_PATTERNS: usize = 8;
/// Charged whether or not the pattern was kept, so that fuel does not depend on other scripts.
const FUEL_PER_PATTERN_BYTE: usize = 16;

pub fn bind(b: &mut Binder) {
    let recent = RefCell::<Vec<(Vec<u8>, Regex)>>::default();
    let find = move |call: &Call, text: &[u8], pattern: &[u8], start: u32, length: &mut u32| -> Result<i32> {
        let Some(text) = text.get(start as usize..).filter(|text| !text.is_empty()) else { return Ok(-1) };
        call.spend(pattern.len().saturating_mul(FUEL_PER_PATTERN_BYTE))?;
        let mut recent = recent.borrow_mut();
        let entry = match recent.iter().position(|(known, _)| known == pattern) {
            Some(index) => recent.remove(index),
            None => (pattern.to_vec(), compile(call, pattern)?),
        };
        let found = entry.1.find(text).map(|found| found.range());
        recent.truncate(KEPT_PATTERNS - 1);
        recent.insert(0, entry);
        spend(call, found.as_ref().map_or(text.len(), |found| found.end).saturating_mul(pattern.len()))?;
        *length = found.as_ref().map_or(0, |found| found.len() as u32);
        Ok(found.map_or(-1, |found| found.start as i32))
    };
    b.extend::<String>().method("regexFind", find).params(["regex", "start = 0", "lengthOfMatch = void"]).doc(
        "How far after `start` an ECMAScript pattern first matches, or -1. Back-references and look-ahead raise an \
         exception.",
    );
}

fn compile(call: &Call, pattern: &[u8]) -> Result<Regex> {
    let invalid = |reason: &str| Exception::new(format!("Invalid regular expression: {reason}"));
    if pattern.len() > LONGEST_PATTERN {
        return Err(invalid("it is longer than 64 KiB"));
    }
    let mut builder = RegexBuilder::new(&translate(pattern));
    builder.unicode(false).crlf(true).size_limit(COMPILED_BYTES).nest_limit(MOST_NESTING);
    let built = ophan_ir::with_room(call.runtime(), pattern.len().min(MOST_NESTING as usize), || builder.build());
    built.map_err(|error| invalid(error.to_string().rsplit("error: ").next().unwrap_or_default()))
}

/// Rewrites what the `regex` crate would read differently from ECMAScript.
fn translate(mut pattern: &[u8]) -> String {
    let (mut text, mut is_in_class) = (String::new(), false);
    let literal = |text: &mut String, byte: u8| write!(text, "\\x{byte:02X}").expect("writing to memory cannot fail");
    while !pattern.is_empty() {
        let mut length = 2;
        match *pattern {
            [b'\\', b'b', ..] if is_in_class => literal(&mut text, 8),
            [b'\\', b'0', ..] => literal(&mut text, 0),
            [b'\\', b'c', letter, ..] if letter.is_ascii_alphabetic() => {
                literal(&mut text, letter % 32);
                length = 3;
            }
            [b'\\', letter, ..] if b"bBdDsSwWfnrtvxu123456789".contains(&letter) => text.extend(['\\', letter.into()]),
            [b'\\', byte, ..] => literal(&mut text, byte),
            [b'[', b']', ..] if !is_in_class => text += r"[^\x00-\xFF]",
            [b'[', b'^', b']', ..] if !is_in_class => (text, length) = (text + r"[\x00-\xFF]", 3),
            [b'[', b':', ..] if is_in_class => {
                length = pattern.iter().position(|&byte| byte == b']').map_or(pattern.len(), |end| end + 1);
                text += &String::from_utf8_lossy(&pattern[..length]);
            }
            [b'-', b'-', ..] if is_in_class => text += r"-\x2D",
            [byte, ..] => {
                let is_special = is_in_class && matches!(byte, b'[' | b'&' | b'~');
                if is_special || !byte.is_ascii_graphic() {
                    literal(&mut text, byte)
                } else {
                    text.push(byte.into())
                }
                is_in_class = byte == b'[' || is_in_class && byte != b']';
                length = 1;
            }
            [] => unreachable!("the loop ends before"),
        }
        pattern = &pattern[length..];
    }
    text
}
