//! Small games, played through the public API.

mod harness;
mod maths;
mod snapshot;
