//! JavaScript behaviours for Ophan games, on QuickJS.
//!
//! Give [`language`] to [`GameBuilder::language`](ophan_game::GameBuilder::language), and `.js` files can be attached
//! wherever AngelScript ones can. Their API is derived from the game's bindings.

#![deny(missing_docs)]

mod convert;
mod guard;
mod host;
mod machine;
mod modules;
mod rewrite;
mod stack;
mod tokens;
mod types;

use ophan_game::bridge::Bridged;
use ophan_game::scheduler::Language;

pub use crate::types::declarations;

/// Runs `.js` and `.mjs` files.
pub fn language() -> impl Language {
    Bridged::<machine::Machine>::default()
}
