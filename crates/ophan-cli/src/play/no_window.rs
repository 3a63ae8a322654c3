//! What a build without the feature `studio` has instead of a window.

use std::path::Path;

use ophan_game::Game;

const CAUSE: &str = "this build of Ophan has no graphics";

pub(super) fn play(_: &mut super::Run) -> Result<u8, String> {
    Err(CAUSE.into())
}

pub(super) fn save_screenshot(_: &Game, _: &Path) -> Result<(), String> {
    Err(CAUSE.into())
}
