//! The end of a game.

use super::Game;

/// How a game has ended. Made by [`Game::finish`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    failures: usize,
    is_written: bool,
}

impl Ending {
    /// How many instances failed in all.
    pub fn failures(self) -> usize {
        self.failures
    }

    /// Whether the save and the recording, if there are any, are on disk in full. If not, the console has said why.
    pub fn is_written(self) -> bool {
        self.is_written
    }
}

impl Game {
    /// Ends the game: each live instance gets `OnDisable` and `OnDestroy`, and then the save is written.
    pub fn finish(mut self) -> Ending {
        self.scheduler.finish();
        self.state.write_save();
        let is_written = self.state.save.borrow().is_written() && self.state.input.borrow().is_recorded();
        Ending { failures: self.scheduler.failures(), is_written }
    }
}
