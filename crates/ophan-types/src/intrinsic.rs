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
    ArrayIsEmpty,
    /// `insertLast`, unless the elements are objects, which script code copies.
    ArrayPush,
    ArrayPop,
    /// The steps of a `foreach` over an array, whose cursor is the index.
    ArrayBegin,
    ArrayIsEnd,
    ArrayNext,
    ArrayCursor,
    /// The element in a column and a row of a table, whose fields are at these offsets in its object.
    GridIndex {
        width: u8,
        height: u8,
        cells: u8,
    },
    /// The `uint` at this offset in the object.
    Dimension(u8),
    StringIndex,
    StringLength,
    StringIsEmpty,
    StringEquals,
    /// Stays a call, but one that runs no script, and changes or frees nothing but a string that is its `this`.
    Contained,
    /// A contained call that joins two texts in a new string.
    Concat,
    /// A contained call that stands in for the `Concat` of the same name and parameter, where the left operand is a
    /// temporary: it appends to that.
    Append,
    /// A call that gives a container's entry for a key.
    Entry,
    /// A container's call that stands in for an `Entry` and then the entry's method of the same name. It takes the key
    /// before that method's parameters, and is `const` if the `Entry` is. The container lives until both are done.
    OnEntry,
}

impl Intrinsic {
    pub fn is_contained(self) -> bool {
        matches!(self, Self::Contained | Self::Concat | Self::Append)
    }

    /// Whether only the compiler calls it. Its name is then declared with a `$` in front.
    pub fn is_stand_in(self) -> bool {
        matches!(self, Self::Append | Self::OnEntry)
    }

    /// Whether it stays a call, rather than becoming instructions.
    pub fn is_call(self) -> bool {
        self.is_contained() || matches!(self, Self::Entry | Self::OnEntry)
    }
}
