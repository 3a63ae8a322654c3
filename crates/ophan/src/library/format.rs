//! `format` and `scan`, which take any number of arguments of any type.

use std::str::FromStr;

use ophan_runtime::{Family, TypeInfo, Value, ValueRef};
use ophan_types::{Primitive, numeric};

use super::Result;
use super::number_text::{Digits, Text};
use super::parse::{decimal, is_space, run_length, sign};
use super::string::spend;
use crate::erased::{AnyIn, AnyOut, Variadic};
use crate::glue::plain::Number;
use crate::{Binder, Call, Exception, ScriptString};

pub fn bind(b: &mut Binder) {
    b.function("format", format)
        .params(["fmt", "values"])
        .doc("Puts the next value in the place of each `{}`. `{{` and `}}` give a brace.");
    b.function("scan", scan)
        .params(["str", "values"])
        .doc("Reads numbers and words that have spaces between them, and says how many it has read.");
}

fn format(call: &Call, mut pattern: &[u8], values: Variadic<AnyIn>) -> Result<ScriptString> {
    let (mut text, mut values) = (ScriptString::default(), values.0.into_iter());
    let mut add = |bytes: &[u8]| spend(call, bytes.len()).and_then(|()| text.append(call.runtime(), bytes));
    call.spend(pattern.len() / 8)?;
    while let Some(at) = memchr::memchr2(b'{', b'}', pattern) {
        let is_doubled = pattern.get(at + 1) == Some(&pattern[at]);
        add(&pattern[..at + usize::from(is_doubled)])?;
        match pattern[at..] {
            [b'{'] => return Err(Exception::new("Invalid format string")),
            [b'{', ..] if !is_doubled => {
                let value = values.next().ok_or_else(|| Exception::new("Index out of range"))?;
                add(show(value.0, &mut Digits::default()).ok_or_else(|| Exception::new("Unformattable"))?)?;
            }
            _ => {}
        }
        pattern = &pattern[at + 1 + usize::from(is_doubled)..];
    }
    add(pattern)?;
    Ok(text)
}

fn show<'a>(value: ValueRef<'a>, digits: &'a mut Digits) -> Option<&'a [u8]> {
    let Family::Number(primitive) = value.type_info().family() else { return value.string().map(|text| &**text) };
    let bits = value.slots()[0];
    Some(match primitive {
        Primitive::Bool => (bits != 0).text(digits),
        _ if primitive.is_float() => digits.with_six_decimals(numeric::to_real(primitive, bits)),
        _ if primitive.is_signed() => numeric::to_integer(primitive, bits).text(digits),
        _ => bits.text(digits),
    })
}

fn scan(call: &Call, mut text: &[u8], variables: Variadic<AnyOut>) -> Result<u32> {
    spend(call, text.len())?;
    let mut count = 0;
    for mut variable in variables.0 {
        text = &text[run_length(text, is_space)..];
        let ty = variable.type_info();
        let read = match ty.family() {
            _ if text.is_empty() => None,
            Family::String => {
                let word = &text[..run_length(text, |byte| !is_space(byte))];
                Some((Value::from_string(call.runtime(), call.string(word)?), word.len()))
            }
            Family::Number(primitive) => read_number(text, ty, primitive),
            _ => None,
        };
        let Some((value, length)) = read else { break };
        variable.set(value.view())?;
        (text, count) = (&text[length..], count + 1);
    }
    Ok(count)
}

/// As C++'s `>>` reads one: a `uint8` is a character, a `bool` is 0 or 1, and a number out of range is none.
fn read_number(text: &[u8], ty: &TypeInfo, primitive: Primitive) -> Option<(Value, usize)> {
    let (bits, length) = match primitive {
        Primitive::Uint8 => (text[0].into(), 1),
        Primitive::Float => read_real::<f32>(text)?,
        Primitive::Double => read_real::<f64>(text)?,
        _ => {
            let start = sign(text).1;
            let length = start + run_length(&text[start..], |byte| byte.is_ascii_digit());
            let number: i128 = std::str::from_utf8(&text[..length]).ok()?.parse().ok()?;
            let limit = 1i128 << (8 * primitive.size());
            let range = match primitive {
                Primitive::Bool => 0..2,
                _ if primitive.is_signed() => -limit / 2..limit / 2,
                _ => 1 - limit..limit,
            };
            range.contains(&number).then(|| (numeric::from_integer(primitive, number as i64), length))?
        }
    };
    Some((Value::from_number(ty, primitive, bits)?, length))
}

/// An `e` that has no exponent after it spoils the number.
fn read_real<N: Number + FromStr + Into<f64>>(text: &[u8]) -> Option<(u64, usize)> {
    let (number, length) = decimal::<N>(text)?;
    let is_e = |byte: &u8| byte.eq_ignore_ascii_case(&b'e');
    let is_spoilt = text.get(length).is_some_and(is_e) && !text[..length].iter().any(is_e);
    (number.into().is_finite() && !is_spoilt).then(|| (number.to_slot(), length))
}

/// What `"" + value` gives for a `bool`, a number, an enum value or a string.
pub fn text(value: ValueRef<'_>) -> Option<Vec<u8>> {
    let mut digits = Digits::default();
    match value.type_info().family() {
        Family::Number(real) if real.is_float() => {
            Some(numeric::to_real(real, value.slots()[0]).text(&mut digits).into())
        }
        _ => show(value, &mut digits).map(Vec::from),
    }
}
