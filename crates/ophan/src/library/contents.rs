//! What the library's containers hold, for showing them.

use std::ops::Range;

use ophan_runtime::{Array, Object, ScriptString, Value};

use super::{any, dictionary, grid, weak};

pub(crate) enum Contents {
    /// Of an `any`, a `ref`, a `weakref` or a `dictionaryValue`.
    One(Option<Value>),
    /// A dictionary of this size.
    Entries(usize),
    /// A grid of this width, row by row.
    Cells(usize, Array),
}

/// `None` for any other object, and for one that is being changed.
pub(crate) fn contents(object: &Object) -> Option<Contents> {
    [any::contents, dictionary::contents, grid::contents, weak::contents].iter().find_map(|contents| contents(object))
}

impl Contents {
    pub fn entries(dictionary: &Object, range: Range<usize>) -> Vec<(ScriptString, Value)> {
        dictionary::entries(dictionary, range).unwrap_or_default()
    }
}

/// Reads the Rust value of an object, if it is a `T`.
pub(super) fn peek<T: 'static, R>(object: &Object, read: impl FnOnce(&T) -> R) -> Option<R> {
    Some(read(&*object.host::<T>()?.try_borrow().ok()?))
}
