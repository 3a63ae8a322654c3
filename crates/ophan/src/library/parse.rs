//! Numbers from text. Each function reads as much as makes a number, and ignores the rest.

use super::Result;
use super::string::spend;
use crate::{Binder, Call};

pub fn bind(b: &mut Binder) {
    let signed = |call: &Call, text: &[u8], base: u32, count: &mut u32| {
        let (is_negative, sign_length) = if matches!(base, 10 | 16) { sign(text) } else { (false, 0) };
        let (magnitude, length) = wrapping(&text[sign_length..], base);
        let value = if is_negative { magnitude.wrapping_neg() } else { magnitude };
        counted(call, (value as i64, sign_length + length), count)
    };
    b.function("parseInt", signed)
        .params(["text", "base = 10", "byteCount = 0"])
        .doc("The integer at the start of the text, in base 10 or 16, or else 0. `byteCount` gets its length.");
    b.function("parseUInt", |call: &Call, text: &[u8], base: u32, count: &mut u32| {
        counted(call, wrapping(text, base), count)
    })
    .params(["text", "base = 10", "byteCount = 0"])
    .doc("As `parseInt`, with no sign.");
    b.function("parseFloat", |call: &Call, text: &[u8], count: &mut u32| {
        let (value, length) = real(text).unwrap_or_default();
        spend(call, if length == 0 { run_length(text, is_space) } else { 0 })?;
        counted(call, (value, length), count)
    })
    .params(["text", "byteCount = 0"])
    .doc("The number at the start of the text, after any spaces, or else 0. `byteCount` gets where it ends.");
}

fn counted<N>(call: &Call, (value, length): (N, usize), count: &mut u32) -> Result<N> {
    *count = length as u32;
    spend(call, length).map(|()| value)
}

/// As C's `isspace`.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn run_length(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| belongs(byte)).count()
}

/// Whether the text starts with a minus, and the length of its sign.
pub fn sign(text: &[u8]) -> (bool, usize) {
    (text.starts_with(b"-"), usize::from(matches!(text, [b'-' | b'+', ..])))
}

fn wrapping(text: &[u8], base: u32) -> (u64, usize) {
    if !matches!(base, 10 | 16) {
        return (0, 0);
    }
    let digits = text.iter().map_while(|&byte| char::from(byte).to_digit(base));
    digits.fold((0, 0), |(sum, length), digit| (sum.wrapping_mul(base.into()).wrapping_add(digit.into()), length + 1))
}

/// The lengths of the digits with their point, and of those with the exponent after them, if there is a digit.
fn extent(text: &[u8], base: u32, exponent_letter: u8) -> Option<(usize, usize)> {
    let digits = |from: usize, base| run_length(&text[from..], |byte| char::from(byte).is_digit(base));
    let whole = digits(0, base);
    let point = usize::from(text.get(whole) == Some(&b'.'));
    let mantissa = whole + point + point * digits(whole + point, base);
    let mut end = mantissa;
    if text.get(mantissa).is_some_and(|letter| letter.eq_ignore_ascii_case(&exponent_letter)) {
        let start = mantissa + 1 + sign(&text[mantissa + 1..]).1;
        end = Some(digits(start, 10)).filter(|&length| length > 0).map_or(mantissa, |length| start + length);
    }
    (mantissa > point).then_some((mantissa, end))
}

/// A decimal number with its sign, and its length.
pub fn decimal<N: std::str::FromStr>(text: &[u8]) -> Option<(N, usize)> {
    let sign_length = sign(text).1;
    let length = sign_length + extent(&text[sign_length..], 10, b'e')?.1;
    Some((std::str::from_utf8(&text[..length]).ok()?.parse().ok()?, length))
}

/// What follows `0x`.
fn hexadecimal(text: &[u8]) -> Option<(f64, usize)> {
    let (mantissa, length) = extent(text, 16, b'p')?;
    let written = text.get(mantissa + 1..length).and_then(decimal::<f64>).map_or(0.0, |(exponent, _)| exponent);
    let (mut bits, mut exponent, mut is_fraction) = (0u64, written as i64, false);
    for digit in text[..mantissa].iter().map(|&byte| char::from(byte).to_digit(16).map(u64::from)) {
        let Some(digit) = digit else {
            is_fraction = true;
            continue;
        };
        // Digits that do not fit matter only for rounding.
        let fits = bits >> 60 == 0;
        bits = if fits { bits << 4 | digit } else { bits | u64::from(digit != 0) };
        exponent = exponent.saturating_add(4 * (i64::from(!fits) - i64::from(is_fraction)));
    }
    Some((libm::scalbn(bits as f64, exponent.clamp(-9999, 9999) as i32), length))
}

/// As C's `strtod`.
fn real(text: &[u8]) -> Option<(f64, usize)> {
    let spaces = run_length(text, is_space);
    let (is_negative, sign_length) = sign(&text[spaces..]);
    let text = &text[spaces + sign_length..];
    let after =
        |word: &str| text.split_at_checked(word.len()).filter(|(own, _)| own.eq_ignore_ascii_case(word.as_bytes()));
    let words = [("infinity", f64::INFINITY), ("inf", f64::INFINITY), ("nan", f64::NAN)];
    let (magnitude, length) = (words.into_iter().find_map(|(word, value)| after(word).map(|_| (value, word.len()))))
        .or_else(|| hexadecimal(after("0x")?.1).map(|(value, length)| (value, length + 2)))
        .or_else(|| decimal(text).filter(|_| sign(text).1 == 0))?;
    Some((if is_negative { -magnitude } else { magnitude }, spaces + sign_length + length))
}
