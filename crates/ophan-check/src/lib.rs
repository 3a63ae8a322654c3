//! Internal to Ophan: name resolution and type checking.
//!
//! [`Checker::check`] works in two steps. `declare` enters a module's types, signatures and globals in the registry;
//! then `body` turns each function, on its own, into a typed [`tree`] in which nothing is implicit.

#![forbid(unsafe_code)]

pub mod analysis;
mod body;
mod checker;
mod context;
mod declare;
mod defaults;
mod detached;
mod host;
mod lookup;
mod members;
mod module;
mod options;
mod reuse;
mod snippet;
mod steps;
mod symbols;
pub mod tree;
mod type_names;

pub use checker::Checker;
pub use host::Host;
pub use module::{CheckedModule, Initializer, Variable};
pub use ophan_syntax::Span;
pub use options::{Options, PropertyAccessors, Warnings};
pub use reuse::{Earlier, Heir};
pub use snippet::Snippet;

/// If the host binds `void(bool holds, const ?&in left, const ?&in right)` under this name, an `assert` of a
/// comparison calls that.
pub const ASSERT_COMPARISON: &str = "__assertComparison";
/// How many classes, or interfaces, may stand in one line of inheritance.
pub const MAX_INHERITANCE_DEPTH: usize = 1024;
/// How many parameters a function may have.
pub const MAX_PARAMETERS: usize = 1024;
/// How many functions of one name a namespace or a class may declare.
pub const MAX_OVERLOADS: usize = 4096;
/// How deep default arguments may call functions whose own default arguments are needed.
pub const MAX_DEFAULT_ARGUMENT_DEPTH: usize = 64;
/// How many default arguments one default argument may need in all.
pub const MAX_DEFAULT_ARGUMENT_USES: usize = 1024;
