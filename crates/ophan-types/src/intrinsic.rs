//! Bindings that the compiler can turn into instructions.

use crate::numeric::{BinaryOp, UnaryOp};

/// A faster lowering of an ordinary binding, with exactly its result. A plain type's *lanes* are its fields,
/// which must be all `float` or all `double`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// A constructor that takes each lane in order, or none and gives zeros.
    FromLanes,
    /// Lane by lane, on the one operand: a number or a plain type.
    Unary(UnaryOp),
    /// Lane by lane, on `this` and one argument, which may be a single number. `Div` does not raise.
    Binary(BinaryOp),
    /// As `Binary`, stored in `this`.
    BinaryAssign(BinaryOp),
    /// The products of the lanes, summed from the first.
    Dot,
    Cross,
    /// The square root of `this.dot(this)`.
    Length,
    ArrayIndex,
    ArrayLength,
    StringIndex,
    StringLength,
}
