//! Small games, played through the public API.

mod animation;
mod audio;
mod drawing;
mod gltf_file;
mod harness;
mod input;
mod maths;
mod models;
mod save;
mod snapshot;
