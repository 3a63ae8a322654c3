//! Scenes, manifests, input files and `as.predefined`.

#![no_main]

mod mutator;
#[path = "../../crates/ophan-game/tests/game/damage/readers.rs"]
mod readers;

use std::cell::RefCell;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use readers::Readers;

thread_local!(static READERS: RefCell<Readers> = RefCell::new(Readers::new()));

fuzz_target!(|bytes: &[u8]| {
    READERS.with_borrow_mut(|readers| readers.check(bytes));
});

fuzz_mutator!(|buffer: &mut [u8], length: usize, limit: usize, seed: u32| {
    mutator::mutate(buffer, length, limit, seed, |_| true)
});
