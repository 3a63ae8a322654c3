//! Random numbers. A seed gives the same ones on every platform, and in every version.

use std::collections::BTreeMap;

use glam::Vec3;
use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

/// The game has one sequence and each mod another, so that no mod changes what the others draw.
pub(crate) struct Sequences {
    seed: u64,
    game: Random,
    mods: BTreeMap<String, Random>,
}

impl Sequences {
    pub fn new(seed: u64) -> Self {
        Self { seed, game: Random::new(seed), mods: BTreeMap::new() }
    }

    /// That of the mod with this id, or the game's.
    pub fn of(&mut self, owner: Option<&str>) -> &mut Random {
        let Some(id) = owner else { return &mut self.game };
        if !self.mods.contains_key(id) {
            self.seed(owner, self.seed);
        }
        self.mods.get_mut(id).expect("it has been seeded")
    }

    /// A mod that starts again draws the same numbers again.
    pub fn forget(&mut self, id: &str) {
        self.mods.remove(id);
    }

    /// A mod starts only its own afresh, and the game all.
    pub fn seed(&mut self, owner: Option<&str>, seed: u64) {
        let Some(id) = owner else { return *self = Self::new(seed) };
        let mixed = id.bytes().fold(seed, |seed, byte| Random::new(seed ^ u64::from(byte)).bits());
        self.mods.insert(id.into(), Random::new(mixed));
    }
}

pub(crate) struct Random(Pcg32);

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
