//! The game's one source of random numbers. A seed gives the same ones on every platform, and in every version.

use glam::Vec3;
use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

pub(crate) struct Random(Pcg32);

impl Default for Random {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// At least 0, and less than 1.
    pub fn fraction(&mut self) -> f32 {
        const DIGITS: u32 = f32::MANTISSA_DIGITS;
        (self.0.next_u32() >> (u32::BITS - DIGITS)) as f32 / (1 << DIGITS) as f32
    }

    /// At least 0, and less than `count`. The bias, at most `count` in 2⁶⁴, is too small to see.
    pub fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.bits()) * u128::from(count)) >> u64::BITS) as u64
    }

    /// A point within 1 of the origin, other than the origin.
    pub fn inside_sphere(&mut self) -> Vec3 {
        loop {
            let point = Vec3::new(self.fraction(), self.fraction(), self.fraction()) * 2.0 - 1.0;
            if (f32::EPSILON..1.0).contains(&point.length_squared()) {
                return point;
            }
        }
    }
}
