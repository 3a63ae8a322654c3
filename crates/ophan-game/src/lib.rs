//! A game loop for Ophan scripts.
//!
//! A [`Game`] loads a project folder, and then plays it a frame at a time: it feeds input to the world's scripts, calls
//! their lifecycle callbacks in a fixed order, and stops one that fails without harm to the rest. The same project and
//! input give the same console on every run and every back end.
//!
//! The scripts' functions are bound through the public API of the `ophan` crate, as any host's are, apart
//! from three shortcuts for speed. An engine that has a world of its own needs only the [`scheduler`].
//!
//! ```
#![doc = include_str!("../examples/drive.rs")]
//! ```
//!
//! Items that are hidden from these pages serve Ophan's other crates. They are not covered by the promise of
//! compatibility, and any release may change them.

#![forbid(unsafe_code)]
#![deny(missing_docs, missing_debug_implementations, unnameable_types)]

#[macro_use]
mod api;
mod angelscript;
mod animation;
mod assets;
mod audio;
#[doc(hidden)]
pub mod bridge;
mod canvas;
mod console;
mod game;
mod graph;
mod input;
mod maths;
mod mods;
mod names;
mod navigation;
mod opaque;
mod physics;
mod project;
mod replace;
mod save;
pub mod scheduler;
mod size;
mod state;
mod value;
mod watcher;
mod world;

pub use angelscript::AngelScript;
pub use assets::{Material, Mesh, Model, ModelNode, Pose, Snapshot, Texture, Transparency};
pub use canvas::Drawing;
pub use console::{Entry, Level, LoadError};
pub use game::{Ending, Game, GameBuilder, Phase, Timings};
/// The version of `glam` whose vectors and quaternions a [`World`] takes.
pub use glam;
pub use graph::EndAction;
pub use input::{Control, InputEvent};
pub use maths::{Color, Quaternion, RayHit, Vector2, Vector4};
pub use mods::{Mod, ModStatus};
pub use names::UnknownName;
pub use scheduler::{Context, Script};
pub use value::{Value, ValueKind};
pub use watcher::{ChangeKind, FileChange, RecompileResult, Watcher};
pub use world::{Camera, Drawn, EntityBuilder, Geometry, Id, NO_ENTITY, Shape, Transform, World, WorldError};

/// What Ophan's own crates need beyond the API. Any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::replace::replace_file;
    pub use crate::size::parse_size;
}
