//! Lua 5.4 behaviours for Ophan games.
//!
//! Give [`language`] to [`GameBuilder::language`](ophan_game::GameBuilder::language), and `.lua` files can be attached
//! wherever AngelScript ones can. Their API is derived from the game's bindings.

#![deny(missing_docs)]

mod chunks;
mod convert;
mod failure;
mod guard;
mod host;
mod machine;
mod pattern;
mod search;
mod types;

use ophan_game::bridge::Bridged;
use ophan_game::scheduler::Language;

pub use crate::types::annotations;

/// Runs `.lua` files.
pub fn language() -> impl Language {
    Bridged::<machine::Machine>::default()
}
