//! Spreads out what the engine's thread does for the compiler's, so that no frame pays for much of it.
//!
//! The clock decides only when a function moves to machine code, which no script can tell.

use std::cell::Cell;
use std::time::{Duration, Instant};

use ophan_runtime::Runtime;

/// How much may be done at once.
const BURST: Duration = Duration::from_micros(300);
/// After that, it may take one part in so many of the time: a third of a millisecond of a frame at 60 Hz.
const SHARE: u32 = 50;

pub(super) struct Pace {
    is_limited: Cell<bool>,
    /// When the work so far will have been no more than its share.
    paid_off: Cell<Option<Instant>>,
}

impl Pace {
    pub fn new(is_limited: bool) -> Self {
        Self { is_limited: is_limited.into(), paid_off: Cell::new(None) }
    }

    /// Whether pauses do no harm.
    pub fn may_wait(&self) -> bool {
        !self.is_limited.get()
    }

    pub fn unlimited<R>(&self, run: impl FnOnce() -> R) -> R {
        let was_limited = self.is_limited.replace(false);
        let result = run();
        self.is_limited.set(was_limited);
        result
    }

    /// Does `work`, unless too much has been done lately.
    pub fn try_to(&self, runtime: &Runtime, work: impl FnOnce()) {
        if self.may_wait() {
            return runtime.pause(work);
        }
        let start = Instant::now();
        let paid_off = self.paid_off.get().map_or(start, |time| time.max(start));
        if paid_off - start < BURST * SHARE {
            runtime.pause(work);
            // Time that the thread spent off the processor is not held against it for long.
            self.paid_off.set(Some(paid_off + start.elapsed().min(BURST) * SHARE));
        }
    }
}
