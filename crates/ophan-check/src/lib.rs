//! Internal to Ophan: name resolution and type checking.

#![forbid(unsafe_code)]

mod checker;
mod module;
mod options;
pub mod tree;

pub use checker::Checker;
pub use module::{CheckedModule, Initializer};
pub use ophan_syntax::Span;
pub use options::{Options, PropertyAccessors, Warnings};
