//! The preprocessor, the parser, the checker and the optimiser, on any bytes.

#![no_main]

mod mutator;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| ophan_differential::front_end::check(bytes));

fuzz_mutator!(|buffer: &mut [u8], length: usize, limit: usize, seed: u32| {
    mutator::mutate(buffer, length, limit, seed, |_| true)
});
