//! The meaning of every operation on numbers, edge cases included.
//!
//! The checker and the optimiser fold constants with these functions and the VM executes them, so they cannot
//! disagree. A number is its *bits* in a `u64`: types of 32 bits or fewer sit in the low half, with `int8` and
//! `int16` sign-extended to 32 bits, and the high half is zero. A `bool` is 0 or 1.

use crate::Primitive;

/// Why an operation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumericError {
    DivideByZero,
    DivideOverflow,
    PowerOverflow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    /// `!`, on `bool`.
    Not,
    /// `~`
    Complement,
    Sqrt,
    Abs,
    Floor,
    Ceil,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    And,
    Or,
    Xor,
    Shl,
    /// `>>`, which shifts in zeros whatever the type.
    Shr,
    /// `>>>`, which copies the top bit whatever the type.
    Sar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Comparison {
    /// The comparison that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
        }
    }

    /// The opposite answer, for anything but an ordering of floating-point numbers.
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
        }
    }

    #[inline(always)]
    fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::Lt => a < b,
            Self::Le => a <= b,
            Self::Gt => a > b,
            Self::Ge => a >= b,
        }
    }
}

/// The bits of the integer `value`, wrapped to fit `ty`.
#[inline(always)]
pub fn from_integer(ty: Primitive, value: i64) -> u64 {
    match ty {
        Primitive::Bool => u64::from(value != 0),
        Primitive::Int8 => u64::from(value as i8 as u32),
        Primitive::Int16 => u64::from(value as i16 as u32),
        Primitive::Uint8 => u64::from(value as u8),
        Primitive::Uint16 => u64::from(value as u16),
        Primitive::Int | Primitive::Uint => u64::from(value as u32),
        Primitive::Int64 | Primitive::Uint64 => value as u64,
        Primitive::Float => u64::from((value as f32).to_bits()),
        Primitive::Double => (value as f64).to_bits(),
    }
}

/// The value of an integer's bits. A `uint64` wraps.
#[inline(always)]
pub fn to_integer(ty: Primitive, bits: u64) -> i64 {
    match ty {
        Primitive::Int8 | Primitive::Int16 | Primitive::Int => i64::from(bits as i32),
        _ => bits as i64,
    }
}

/// The bits of `value` as a `float` or a `double`.
#[inline(always)]
pub fn from_real(ty: Primitive, value: f64) -> u64 {
    if ty == Primitive::Float { u64::from((value as f32).to_bits()) } else { value.to_bits() }
}

/// The value of a `float`'s or a `double`'s bits.
#[inline(always)]
pub fn to_real(ty: Primitive, bits: u64) -> f64 {
    if ty == Primitive::Float { f64::from(single(bits)) } else { f64::from_bits(bits) }
}

#[inline(always)]
fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// A real number becomes an integer by truncating to `int` (for `int` and narrower types) or to `int64` (for
/// `uint` and 64-bit types), saturating, with NaN as 0, and then wrapping. So -1.0 becomes the largest `uint`.
/// `uint64` also takes the values from 2^63 up.
#[inline(always)]
pub fn convert(from: Primitive, to: Primitive, bits: u64) -> u64 {
    if from.is_float() {
        let value = to_real(from, bits);
        return match to {
            Primitive::Float | Primitive::Double => from_real(to, value),
            Primitive::Uint64 if value > 0.0 => value as u64,
            Primitive::Uint | Primitive::Int64 | Primitive::Uint64 => from_integer(to, value as i64),
            _ => from_integer(to, i64::from(value as i32)),
        };
    }
    match (from, to) {
        (Primitive::Uint64, Primitive::Float) => u64::from((bits as f32).to_bits()),
        (Primitive::Uint64, Primitive::Double) => (bits as f64).to_bits(),
        _ => from_integer(to, to_integer(from, bits)),
    }
}

#[inline(always)]
pub fn unary(op: UnaryOp, ty: Primitive, bits: u64) -> u64 {
    macro_rules! real {
        ($value:expr) => {{
            let value = $value;
            u64::from(
                match op {
                    UnaryOp::Sqrt => value.sqrt(),
                    UnaryOp::Abs => value.abs(),
                    UnaryOp::Floor => value.floor(),
                    UnaryOp::Ceil => value.ceil(),
                    UnaryOp::Neg | UnaryOp::Not | UnaryOp::Complement => -value,
                }
                .to_bits(),
            )
        }};
    }
    match (ty, op) {
        (Primitive::Float, _) => real!(single(bits)),
        (Primitive::Double, _) => real!(f64::from_bits(bits)),
        (_, UnaryOp::Not) => bits ^ 1,
        (_, UnaryOp::Complement) => from_integer(ty, !bits as i64),
        _ => from_integer(ty, (bits as i64).wrapping_neg()),
    }
}

/// The language's operator. Both operands are `ty`, which is `bool` or has at least 32 bits, except that only the
/// low bits of a shift count matter, so it may be any integer.
#[inline(always)]
pub fn binary(op: BinaryOp, ty: Primitive, a: u64, b: u64) -> Result<u64, NumericError> {
    match op {
        BinaryOp::Div | BinaryOp::Rem if is_zero(ty, b) => Err(NumericError::DivideByZero),
        BinaryOp::Div | BinaryOp::Rem if division_overflows(ty, a, b) => Err(NumericError::DivideOverflow),
        BinaryOp::Pow => power(ty, a, b),
        _ => Ok(total(op, ty, a, b)),
    }
}

#[inline(always)]
fn is_zero(ty: Primitive, bits: u64) -> bool {
    if ty.is_float() { to_real(ty, bits) == 0.0 } else { bits == 0 }
}

#[inline(always)]
fn division_overflows(ty: Primitive, a: u64, b: u64) -> bool {
    ty.is_signed() && to_integer(ty, b) == -1 && a == 1 << (ty.size() * 8 - 1)
}

/// An operator without its checks: real numbers divide as in IEEE 754, and what [`binary`] refuses wraps or is 0.
#[inline(always)]
pub fn total(op: BinaryOp, ty: Primitive, a: u64, b: u64) -> u64 {
    macro_rules! real {
        ($a:expr, $b:expr, $pow:path) => {
            u64::from(
                match op {
                    BinaryOp::Add => $a + $b,
                    BinaryOp::Sub => $a - $b,
                    BinaryOp::Mul => $a * $b,
                    BinaryOp::Div => $a / $b,
                    BinaryOp::Rem => $a % $b,
                    _ => $pow($a, $b),
                }
                .to_bits(),
            )
        };
    }
    macro_rules! integer {
        ($unsigned:ty, $signed:ty) => {{
            let (x, y) = (a as $unsigned, b as $unsigned);
            u64::from(match op {
                BinaryOp::Add => x.wrapping_add(y),
                BinaryOp::Sub => x.wrapping_sub(y),
                BinaryOp::Mul => x.wrapping_mul(y),
                BinaryOp::Div | BinaryOp::Rem if y == 0 => 0,
                BinaryOp::Div if ty.is_signed() => (x as $signed).wrapping_div(y as $signed) as $unsigned,
                BinaryOp::Rem if ty.is_signed() => (x as $signed).wrapping_rem(y as $signed) as $unsigned,
                BinaryOp::Div => x / y,
                BinaryOp::Rem => x % y,
                BinaryOp::Pow => power(ty, a, b).unwrap_or(0) as $unsigned,
                BinaryOp::And => x & y,
                BinaryOp::Or => x | y,
                BinaryOp::Xor => x ^ y,
                BinaryOp::Shl => x.wrapping_shl(b as u32),
                BinaryOp::Shr => x.wrapping_shr(b as u32),
                BinaryOp::Sar => (x as $signed).wrapping_shr(b as u32) as $unsigned,
            })
        }};
    }
    match ty {
        Primitive::Float => real!(single(a), single(b), libm::powf),
        Primitive::Double => real!(f64::from_bits(a), f64::from_bits(b), libm::pow),
        Primitive::Int64 | Primitive::Uint64 => integer!(u64, i64),
        _ => integer!(u32, i32),
    }
}

fn power(ty: Primitive, base: u64, exponent: u64) -> Result<u64, NumericError> {
    if ty.is_float() {
        let result = total(BinaryOp::Pow, ty, base, exponent);
        return if to_real(ty, result).is_infinite() { Err(NumericError::PowerOverflow) } else { Ok(result) };
    }
    let widen = |bits: u64| if ty.is_signed() { i128::from(to_integer(ty, bits)) } else { i128::from(bits) };
    let result = match (widen(base), widen(exponent)) {
        (_, 1) => return Ok(base),
        (0, ..=0) => None,
        (_, ..=-1) => Some(0),
        (base @ -1..=1, exponent) => Some(if exponent % 2 == 0 { base * base } else { base }),
        (base, exponent) => u32::try_from(exponent).ok().and_then(|exponent| base.checked_pow(exponent)),
    };
    let limit = 1i128 << (ty.size() * 8 - u32::from(ty.is_signed()));
    result
        .filter(|value| (1 - limit..limit).contains(value))
        .map(|value| from_integer(ty, value as i64))
        .ok_or(NumericError::PowerOverflow)
}

#[inline(always)]
pub fn compare(comparison: Comparison, ty: Primitive, a: u64, b: u64) -> bool {
    match ty {
        Primitive::Float => comparison.holds(single(a), single(b)),
        Primitive::Double => comparison.holds(f64::from_bits(a), f64::from_bits(b)),
        Primitive::Int8 | Primitive::Int16 | Primitive::Int => comparison.holds(a as i32, b as i32),
        Primitive::Int64 => comparison.holds(a as i64, b as i64),
        _ => comparison.holds(a, b),
    }
}
