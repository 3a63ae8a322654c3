//! Internal to Ophan: the language server, and checking against an `as.predefined` file.
//!
//! `server` speaks the protocol and decides when to work. `workspace` keeps the files and the modules that they make,
//! and redoes only what an edit touches. Each of the `features` answers one kind of request from what the compiler's
//! own checker found.

#![forbid(unsafe_code)]

mod features;
mod predefined;
mod server;
mod text;
mod uri;
mod workspace;

pub use predefined::Predefined;
pub use server::serve;
pub use workspace::{GameApi, Games};

/// Runs `work` on a stack that has room for the deepest tree that the parser accepts.
fn with_room<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    ophan_syntax::with_stack(ophan_syntax::MAX_TREE_DEPTH + ophan_syntax::MAX_NESTING, work)
}
