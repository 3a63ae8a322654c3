//! Internal to Ophan: name resolution and type checking.

mod module;
pub mod tree;

pub use module::{CheckedModule, Initializer};
pub use ophan_syntax::Span;
