//! Where the time of frames goes.

use std::fmt;
use std::time::Duration;

/// A part of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Phase {
    Input,
    Reload,
    Scripts,
    Physics,
    Animation,
    Ai,
    Audio,
    Lifecycle,
}

impl Phase {
    const ALL: [Self; 8] = [
        Self::Input,
        Self::Reload,
        Self::Scripts,
        Self::Physics,
        Self::Animation,
        Self::Ai,
        Self::Audio,
        Self::Lifecycle,
    ];
}

#[derive(Clone, Copy, Debug, Default)]
struct Span {
    current: Duration,
    total: Duration,
    longest: Duration,
}

/// How long frames and their phases have taken. `Display` gives a table.
#[derive(Clone, Debug, Default)]
pub struct Timings {
    frames: u32,
    whole: Span,
    phases: [Span; Phase::ALL.len()],
    /// Within the phases.
    pauses: Span,
}

impl Timings {
    pub(super) fn add(&mut self, phase: Phase, time: Duration) {
        self.whole.current += time;
        self.phases[phase as usize].current += time;
    }

    pub(super) fn end_frame(&mut self, paused: Duration) {
        self.pauses.current = paused;
        self.frames = self.frames.saturating_add(1);
        for span in self.phases.iter_mut().chain([&mut self.whole, &mut self.pauses]) {
            let time = std::mem::take(&mut span.current);
            (span.total, span.longest) = (span.total + time, span.longest.max(time));
        }
    }

    /// The mean time of a phase in a frame.
    pub fn mean(&self, phase: Phase) -> Duration {
        self.phases[phase as usize].total / self.frames.max(1)
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:<16} {:>9} {:>10}", format!("{} frames", self.frames), "mean ms", "longest ms")?;
        let phases = Phase::ALL.map(|phase| (format!("  {phase:?}").to_lowercase(), self.phases[phase as usize]));
        let pauses = [("pauses".into(), self.pauses)];
        [("frame".into(), self.whole)].into_iter().chain(phases).chain(pauses).try_for_each(|(name, span)| {
            let (mean, longest) = ((span.total / self.frames.max(1)).as_secs_f64(), span.longest.as_secs_f64());
            write!(f, "\n{name:<16} {:>9.3} {:>10.3}", mean * 1e3, longest * 1e3)
        })
    }
}
