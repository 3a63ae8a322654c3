//! The studio, driven by clicks, drags and keys. None of this needs a display or a graphics adapter.

#![cfg(feature = "ui")]

mod files;
mod graphs;
mod playing;
mod scenes;
mod scripts;
mod user;
