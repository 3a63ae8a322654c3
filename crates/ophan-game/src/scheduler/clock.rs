//! Game time. It is counted in fixed steps, so that frames of exactly one step add up without rounding.

use std::cell::Cell;

/// The most fixed steps of real time that one frame makes up for. The game slows down rather than fall further behind.
const MAX_STEPS_BEHIND: f64 = 8.0;
/// How much rounding may keep a step from being due.
const TOLERANCE: f64 = 1e-6;
pub(crate) const MAX_TIME_SCALE: f32 = 100.0;

/// The time of the frame that is being played.
#[derive(Debug)]
pub struct Clock {
    fixed_rate: f64,
    frame: Cell<u64>,
    scale: Cell<f32>,
    /// The length of this frame in steps: on the wall, and in the game.
    length: Cell<(f64, f64)>,
    played: Cell<f64>,
    simulated: Cell<u64>,
}

impl Clock {
    pub(super) fn new(fixed_rate: u32) -> Self {
        let (frame, played, simulated) = Default::default();
        Self {
            fixed_rate: fixed_rate.into(),
            frame,
            scale: Cell::new(1.0),
            length: Cell::new((1.0, 1.0)),
            played,
            simulated,
        }
    }

    /// Begins a frame that lasts so many seconds on the wall, or else one step. Returns how many fixed steps are due.
    pub(super) fn advance(&self, seconds: Option<f64>) -> u32 {
        let real = seconds.map_or(1.0, |seconds| seconds * self.fixed_rate);
        let real = if real > 0.0 { real.min(MAX_STEPS_BEHIND) } else { 0.0 };
        self.length.set((real, real * f64::from(self.scale.get())));
        self.frame.update(|frame| frame + 1);
        self.played.update(|played| played + self.length.get().1);
        let due = (self.played.get() + TOLERANCE) as u64;
        (due - self.simulated.replace(due)) as u32
    }

    /// The number of the frame, counted from 1.
    pub fn frame(&self) -> u64 {
        self.frame.get()
    }

    /// The seconds of game time that have been played, with this frame.
    pub fn time(&self) -> f64 {
        self.played.get() / self.fixed_rate
    }

    /// The length of this frame in seconds of game time.
    #[inline]
    pub fn delta_time(&self) -> f64 {
        self.length.get().1 / self.fixed_rate
    }

    /// The same without the time scale.
    pub fn real_delta_time(&self) -> f64 {
        self.length.get().0 / self.fixed_rate
    }

    /// The length of a fixed step in seconds.
    pub fn fixed_delta_time(&self) -> f64 {
        1.0 / self.fixed_rate
    }

    /// How fast game time passes.
    pub fn scale(&self) -> f32 {
        self.scale.get()
    }

    /// Changes that from the next frame on. Returns whether `scale` is from 0 to 100, as it must be.
    pub fn set_scale(&self, scale: f32) -> bool {
        (0.0..=MAX_TIME_SCALE).contains(&scale).then(|| self.scale.set(scale)).is_some()
    }
}
