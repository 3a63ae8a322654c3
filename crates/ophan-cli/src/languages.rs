//! The languages that this build has beside AngelScript.

use ophan_game::{Game, GameBuilder};

/// A game that runs them all.
pub fn builder() -> GameBuilder {
    let builder = Game::builder();
    #[cfg(feature = "lua")]
    let builder = builder.language(ophan_lua::language());
    #[cfg(feature = "js")]
    let builder = builder.language(ophan_js::language());
    builder
}
