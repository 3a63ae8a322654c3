//! Mutates text by words and lines as well as by bytes, since few changed bytes leave a script that compiles.

use libfuzzer_sys::{fuzz_crossover, fuzzer_mutate};
use ophan_differential::{Choices, damage, noise};

/// Takes and gives the length of the input at the start of `buffer`.
pub fn mutate(buffer: &mut [u8], length: usize, limit: usize, seed: u32, is_text: fn(&[u8]) -> bool) -> usize {
    let input = &buffer[..length];
    if !is_text(input) || seed.is_multiple_of(5) {
        return fuzzer_mutate(buffer, length, limit);
    }
    store(&edited(input, input, seed), &mut buffer[..limit])
}

fuzz_crossover!(|input: &[u8], donor: &[u8], buffer: &mut [u8], seed: u32| {
    store(&edited(input, donor, seed), buffer)
});

fn edited(input: &[u8], donor: &[u8], seed: u32) -> Vec<u8> {
    damage(input, donor, &mut Choices::new(&noise(seed.into(), 32)))
}

fn store(input: &[u8], buffer: &mut [u8]) -> usize {
    let length = input.len().min(buffer.len());
    buffer[..length].copy_from_slice(&input[..length]);
    length
}
