//! Numbers as text, written as C's `printf` writes them.

use std::io::Write;

use ophan_types::Intrinsic::Contained;
use smallvec::SmallVec;

use super::Result;
use super::string::spend;
use crate::{Binder, Call, ScriptString};

/// The significant digits that joining a real number to a string shows.
const SHOWN_DIGITS: usize = 6;
/// No `double` has a digit other than zero this far after its point.
const MOST_DECIMALS: usize = 1100;

/// Room for the text of one number.
#[derive(Default)]
pub struct Digits {
    integer: itoa::Buffer,
    bytes: SmallVec<[u8; 48]>,
}

/// A value that can be joined to a string.
pub trait Text {
    fn text(self, digits: &mut Digits) -> &[u8];
}

impl Text for i64 {
    fn text(self, digits: &mut Digits) -> &[u8] {
        digits.integer.format(self).as_bytes()
    }
}

impl Text for u64 {
    fn text(self, digits: &mut Digits) -> &[u8] {
        digits.integer.format(self).as_bytes()
    }
}

impl Text for bool {
    fn text(self, _: &mut Digits) -> &[u8] {
        if self { b"true" } else { b"false" }
    }
}

impl Text for f32 {
    fn text(self, digits: &mut Digits) -> &[u8] {
        f64::from(self).text(digits)
    }
}

/// As `%g`.
impl Text for f64 {
    fn text(self, digits: &mut Digits) -> &[u8] {
        digits.bytes.extend(is_negative(self).then_some(b'-'));
        digits.general(self.abs());
        &digits.bytes
    }
}

/// The sign of a NaN depends on the processor, so it is never shown.
fn is_negative(value: f64) -> bool {
    value.is_sign_negative() && !value.is_nan()
}

/// Each private method adds a number that is not negative.
impl Digits {
    /// As `%f` with no precision.
    pub fn with_six_decimals(&mut self, value: f64) -> &[u8] {
        self.bytes.extend(is_negative(value).then_some(b'-'));
        self.fixed(value.abs(), SHOWN_DIGITS);
        &self.bytes
    }

    fn write(&mut self, text: std::fmt::Arguments<'_>) {
        self.bytes.write_fmt(text).expect("writing to memory cannot fail");
    }

    fn non_finite(&mut self, value: f64) {
        self.bytes.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" });
    }

    /// As `%f`.
    fn fixed(&mut self, value: f64, decimals: usize) {
        if !value.is_finite() {
            self.non_finite(value);
        } else if let Some(scaled) = scale_exactly(value, decimals) {
            let digits = self.integer.format(scaled).as_bytes();
            let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
            self.bytes.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
            self.bytes.extend((decimals > 0).then_some(b'.'));
            self.bytes.resize(self.bytes.len() + decimals - fraction.len(), b'0');
            self.bytes.extend_from_slice(fraction);
        } else {
            self.write(format_args!("{value:.0$}", decimals.min(MOST_DECIMALS)));
            self.bytes.resize(self.bytes.len() + decimals.saturating_sub(MOST_DECIMALS), b'0');
        }
    }

    /// The part of `%e` before the `e`, and the exponent.
    fn mantissa(&mut self, value: f64, decimals: usize) -> i32 {
        self.write(format_args!("{value:.0$e}", decimals.min(MOST_DECIMALS)));
        let at = self.bytes.iter().rposition(|&byte| byte == b'e').expect("Rust writes an exponent");
        let exponent = String::from_utf8_lossy(&self.bytes[at + 1..]).parse().expect("the exponent is a number");
        self.bytes.truncate(at);
        self.bytes.resize(at + decimals.saturating_sub(MOST_DECIMALS), b'0');
        exponent
    }

    /// As `%e`.
    fn scientific(&mut self, value: f64, decimals: usize) {
        if !value.is_finite() {
            return self.non_finite(value);
        }
        let exponent = self.mantissa(value, decimals);
        self.write(format_args!("e{exponent:+03}"));
    }

    fn general(&mut self, value: f64) {
        if !value.is_finite() {
            return self.non_finite(value);
        }
        // A number that rounds up to one of these gets a digit too many, which is a zero and so is dropped.
        const POWERS: [f64; 10] = [1e-4, 1e-3, 1e-2, 1e-1, 1.0, 1e1, 1e2, 1e3, 1e4, 1e5];
        let exponent = if value == 0.0 || (POWERS[0]..999_999.5).contains(&value) {
            self.fixed(value, SHOWN_DIGITS + 4 - POWERS.partition_point(|&power| power <= value));
            None
        } else {
            let start = self.bytes.len();
            match self.mantissa(value, SHOWN_DIGITS - 1) {
                -4 => {
                    self.bytes.truncate(start);
                    self.fixed(value, 4);
                    None
                }
                exponent => Some(exponent),
            }
        };
        if self.bytes.contains(&b'.') {
            let zeros = self.bytes.iter().rev().take_while(|&&byte| byte == b'0').count();
            let end = self.bytes.len() - zeros;
            self.bytes.truncate(end - usize::from(self.bytes[end - 1] == b'.'));
        }
        if let Some(exponent) = exponent {
            self.write(format_args!("e{exponent:+03}"));
        }
    }
}

/// `value * 10^decimals` rounded half to even, where 128 bits can do that exactly. Most numbers are written this way.
fn scale_exactly(value: f64, decimals: usize) -> Option<u64> {
    if value == 0.0 {
        return Some(0);
    }
    let bits = value.to_bits();
    let shift = 1075u32.checked_sub((bits >> 52) as u32).filter(|shift| (1..128).contains(shift))?;
    let mantissa = bits & ((1 << 52) - 1) | 1 << 52;
    let product = u128::from(mantissa) * u128::from(10u64.checked_pow(decimals.try_into().ok()?)?);
    let (whole, rest, half) = (product >> shift, product & ((1 << shift) - 1), 1 << (shift - 1));
    (whole + u128::from(rest > half || rest == half && whole % 2 == 1)).try_into().ok()
}

/// The letters of the `options` argument.
#[derive(Clone, Copy)]
struct Options<'a>(&'a [u8]);

impl Options<'_> {
    fn has(self, letter: u8) -> bool {
        self.0.contains(&letter)
    }

    fn sign(self, is_negative: bool) -> &'static [u8] {
        match () {
            () if is_negative => b"-",
            () if self.has(b'+') => b"+",
            () if self.has(b' ') => b" ",
            () => b"",
        }
    }

    fn pad(self, call: &Call, sign: &[u8], digits: &[u8], width: u32, may_zero: bool) -> Result<ScriptString> {
        // `printf` takes the width as an `int`, and a negative one justifies to the left.
        let length = (sign.len() + digits.len()).max((width as i32).unsigned_abs() as usize);
        let is_left = self.has(b'l') || (width as i32) < 0;
        spend(call, length + self.0.len())?;
        let mut text = ScriptString::default();
        text.resize(call.runtime(), length)?;
        let bytes = text.make_mut(call.runtime())?;
        let padding = if is_left { 0 } else { length - sign.len() - digits.len() };
        let has_zeros = may_zero && !is_left && self.has(b'0');
        bytes.fill(if has_zeros { b'0' } else { b' ' });
        bytes[if has_zeros { 0 } else { padding }..][..sign.len()].copy_from_slice(sign);
        bytes[padding + sign.len()..][..digits.len()].copy_from_slice(digits);
        Ok(text)
    }
}

fn format_unsigned(call: &Call, value: u64, options: &[u8], width: u32) -> Result<ScriptString> {
    let (options, mut digits) = (Options(options), Digits::default());
    if options.has(b'h') {
        digits.write(format_args!("{value:x}"));
    } else if options.has(b'H') {
        digits.write(format_args!("{value:X}"));
    } else {
        return options.pad(call, b"", value.text(&mut digits), width, true);
    }
    options.pad(call, b"", &digits.bytes, width, true)
}

fn format_signed(call: &Call, value: i64, letters: &[u8], width: u32) -> Result<ScriptString> {
    let options = Options(letters);
    if options.has(b'h') || options.has(b'H') {
        return format_unsigned(call, value as u64, letters, width);
    }
    options.pad(call, options.sign(value < 0), value.unsigned_abs().text(&mut Digits::default()), width, true)
}

fn format_real(call: &Call, value: f64, options: &[u8], width: u32, precision: u32) -> Result<ScriptString> {
    // `printf` takes the precision as an `int`, and ignores a negative one.
    let decimals = usize::try_from(precision as i32).unwrap_or(SHOWN_DIGITS);
    let (options, mut digits) = (Options(options), Digits::default());
    call.check_memory(decimals)?;
    if options.has(b'e') {
        digits.scientific(value.abs(), decimals);
    } else if options.has(b'E') {
        digits.scientific(value.abs(), decimals);
        digits.bytes.make_ascii_uppercase();
    } else {
        digits.fixed(value.abs(), decimals);
    }
    options.pad(call, options.sign(is_negative(value)), &digits.bytes, width, value.is_finite())
}

pub fn bind(b: &mut Binder) {
    b.function("formatInt", format_signed).params(["val", "options = \"\"", "width = 0"]).intrinsic(Contained).doc(
        "An integer as text, at least `width` long. Each letter of `options` does one thing: `l` justifies to the left, \
         `0` pads with zeros, `+` and a space mark a positive number, and `h` and `H` give hexadecimal.",
    );
    b.function("formatUInt", format_unsigned)
        .params(["val", "options = \"\"", "width = 0"])
        .intrinsic(Contained)
        .doc("As `formatInt`, with no sign.");
    b.function("formatFloat", format_real)
        .params(["val", "options = \"\"", "width = 0", "precision = 0"])
        .intrinsic(Contained)
        .doc("As `formatInt`, with `precision` digits after the point. The options `e` and `E` give an exponent.");
}
