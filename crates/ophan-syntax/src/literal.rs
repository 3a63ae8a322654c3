//! The values of number and string tokens.

use std::ops::Range;

use crate::lexer::radix_prefix;
use crate::source::to_text;

/// The value of an `Integer` or `Bits` token, if it fits in 64 bits.
pub(crate) fn integer(text: &[u8]) -> Option<u64> {
    if let [digit @ b'0'..=b'9'] = text {
        return Some(u64::from(digit - b'0'));
    }
    let (radix, digits) = radix_prefix(text).map_or((10, text), |radix| (radix, &text[2..]));
    let mut values = digits.iter().filter_map(|&byte| char::from(byte).to_digit(radix));
    values.try_fold(0u64, |value, digit| value.checked_mul(radix.into())?.checked_add(digit.into()))
}

/// The value of a `Float` or `Double` token. An exponent without digits counts for nothing.
pub(crate) fn real(text: &[u8]) -> f64 {
    let digits: String = text.iter().filter(|&&byte| byte != b'\'').map(|&byte| char::from(byte)).collect();
    digits.trim_end_matches(['f', 'F', 'e', 'E', '+', '-']).parse().unwrap_or_default()
}

/// An escape that stands for nothing, and is left out of its string.
pub(crate) struct BadEscape {
    pub range: Range<usize>,
    pub reason: &'static str,
}

/// Appends the value of `body`, the text between two quotes, to `value`.
pub(crate) fn unescape(body: &[u8], value: &mut Vec<u8>) -> Vec<BadEscape> {
    let mut bad = Vec::new();
    let mut at = 0;
    while let Some(plain) = memchr::memchr(b'\\', &body[at..]) {
        append_text(&body[at..at + plain], value);
        let start = at + plain;
        let (length, outcome) = escape(&body[start + 1..], value);
        at = start + 1 + length;
        if let Err(reason) = outcome {
            bad.push(BadEscape { range: start..at, reason });
        }
    }
    append_text(&body[at..], value);
    bad
}

/// Appends source text as UTF-8, so that a string means the same whether its file was saved in that or in Latin-1.
pub(crate) fn append_text(text: &[u8], value: &mut Vec<u8>) {
    if text.is_ascii() { value.extend_from_slice(text) } else { value.extend_from_slice(to_text(text).as_bytes()) }
}

/// Appends the escape that starts `rest`, just after its backslash. Returns its length.
fn escape(rest: &[u8], value: &mut Vec<u8>) -> (usize, Result<(), &'static str>) {
    let hex = |most: usize| {
        let digits = rest[1..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(16));
        digits.fold((0, 0u32), |(count, code), digit| (count + 1, code << 4 | digit))
    };
    let byte = match rest.first() {
        Some(b'n') => b'\n',
        Some(b'r') => b'\r',
        Some(b't') => b'\t',
        Some(b'0') => 0,
        Some(&quoted @ (b'"' | b'\'' | b'\\')) => quoted,
        Some(b'x' | b'X') => {
            let (count, code) = hex(2);
            value.push(code as u8);
            return (1 + count, Ok(()));
        }
        Some(&letter @ (b'u' | b'U')) => {
            let wanted = if letter == b'u' { 4 } else { 8 };
            let (count, code) = hex(wanted);
            let outcome = match char::from_u32(code) {
                _ if count < wanted => Err("`\\u` needs 4 hexadecimal digits, and `\\U` needs 8"),
                None => Err("this escape is not a Unicode character"),
                Some(character) => {
                    value.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                    Ok(())
                }
            };
            return (1 + count, outcome);
        }
        _ => return (rest.len().min(1), Err("invalid escape sequence")),
    };
    value.push(byte);
    (1, Ok(()))
}

/// The value of the text between triple quotes. If it has several lines, a blank first or last one is left out.
pub(crate) fn heredoc(body: &[u8]) -> &[u8] {
    let is_blank = |line: &[u8]| line.iter().all(|byte| matches!(byte, b' ' | b'\t'));
    let Some(first_break) = memchr::memchr(b'\n', body).filter(|&at| is_blank(&body[..at])) else {
        return body;
    };
    let body = &body[first_break + 1..];
    let last_line = memchr::memrchr(b'\n', body).map_or(0, |at| at + 1);
    if is_blank(&body[last_line..]) { &body[..last_line] } else { body }
}

/// The number that a character literal with this value stands for: its first character, or failing that its first byte.
pub(crate) fn character(value: &[u8]) -> Option<u32> {
    let run = value.utf8_chunks().next()?;
    Some(run.valid().chars().next().map_or(value[0].into(), u32::from))
}
