//! A hash map for keys that come and go in runs, such as entity ids. Neighbours lie side by side in it, so a frame
//! that spawns a thousand misses the cache a sixteenth as often.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// Keys are integers, and those that differ by `1 << STEP` are neighbours.
pub(super) type NeighbourMap<K, V, const STEP: u32> = HashMap<K, V, BuildHasherDefault<NeighbourHasher<STEP>>>;

const RUN_BITS: u32 = 4;
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;
/// The map takes a bucket from the low bits of a hash, and tells the keys near it apart by these.
const TAG: u64 = 0x7F << 57;

#[derive(Default)]
pub(super) struct NeighbourHasher<const STEP: u32>(u64);

impl<const STEP: u32> Hasher for NeighbourHasher<STEP> {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |key, &byte| key << 8 | u64::from(byte));
    }

    fn write_u32(&mut self, key: u32) {
        self.0 = key.into();
    }

    fn write_usize(&mut self, key: usize) {
        self.0 = key as u64;
    }

    fn finish(&self) -> u64 {
        let (place, run) = (self.0 >> STEP, self.0 >> STEP >> RUN_BITS);
        (run.wrapping_mul(MIXER) >> 24).wrapping_add(place & ((1 << RUN_BITS) - 1)) | self.0.wrapping_mul(MIXER) & TAG
    }
}
