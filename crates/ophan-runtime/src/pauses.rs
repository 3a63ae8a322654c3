//! Adds up the time for which compiling and collecting hold scripts up. Nothing is decided by it.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::Runtime;

#[derive(Default)]
pub(crate) struct Pauses(Cell<Duration>);

impl Runtime {
    /// Runs `work` as a pause. One inside it is not counted twice.
    pub fn pause<R>(&self, work: impl FnOnce() -> R) -> R {
        let (before, start) = (self.pauses.0.get(), Instant::now());
        let result = work();
        self.pauses.0.set(before + start.elapsed());
        result
    }

    pub fn time_paused(&self) -> Duration {
        self.pauses.0.get()
    }
}
