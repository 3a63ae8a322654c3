//! Small games, played through the public API.

mod animation;
mod audio;
mod contacts;
mod crowds;
mod damage;
mod determinism;
mod docs;
mod drawing;
mod entities;
mod gltf_file;
mod graphs;
mod harness;
mod input;
mod languages;
mod maths;
mod models;
mod mods;
mod navigation;
mod physics;
mod reload;
mod save;
mod scheduling;
mod snapshot;
mod spawning;
mod staging;
mod watcher;
