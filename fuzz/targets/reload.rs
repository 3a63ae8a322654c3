//! Programs that are reloaded as others while their tasks wait.

#![no_main]

mod mutator;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| ophan_differential::reload::check(bytes));

fuzz_mutator!(|buffer: &mut [u8], length: usize, limit: usize, seed: u32| {
    mutator::mutate(buffer, length, limit, seed, |input| input.starts_with(b"/"))
});
