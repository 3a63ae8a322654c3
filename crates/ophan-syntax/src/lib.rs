//! Internal to Ophan: sources, preprocessor, lexer, parser and diagnostics.
//!
//! [`parse`] turns the files of one module into an [`ast::Ast`]. It knows no types and does no I/O, and it returns a
//! tree even for broken text, so the compiler and the editor tools can share it.

#![forbid(unsafe_code)]

pub mod ast;
mod deferred;
pub mod diagnostic;
pub mod dump;
pub mod fragment;
pub mod include;
mod lexer;
mod literal;
mod module;
mod options;
mod parser;
mod preprocess;
pub mod render;
pub mod snippet;
pub mod source;
pub mod spelling;
mod stack;
mod symbol;
mod token;

pub use deferred::Unreadable;
pub use diagnostic::{Diagnostic, Label, Severity};
pub use include::{Loader, NoIncludes};
pub use lexer::have_same_tokens;
pub use module::{Parsed, Pragma, parse, parse_deferring, parse_expression};
pub use options::{Form, MAX_DIAGNOSTICS, MAX_NESTING, MAX_SOURCE_BYTES, MAX_TREE_DEPTH, NamedArguments, Options};
pub use source::{FileId, LineColumn, SourceFile, SourceMap, Span};
pub use stack::{fits_stack, with_stack};
pub use symbol::{Interner, Symbol};
