//! The reader of graphs, their validation and their compiler.

#![no_main]

#[path = "../../crates/ophan-game/tests/game/damage/graph.rs"]
mod graph;
mod mutator;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use ophan_game::Game;

thread_local!(static GAME: Game = graph::game());

fuzz_target!(|bytes: &[u8]| {
    GAME.with(|game| graph::check(game, bytes));
});

fuzz_mutator!(|buffer: &mut [u8], length: usize, limit: usize, seed: u32| {
    mutator::mutate(buffer, length, limit, seed, |input| input.starts_with(b"{"))
});
