//! The studio, driven by clicks, drags and keys. Only `pixels` needs a graphics adapter, and nothing a display.

mod files;
mod graphs;
mod pixels;
mod playing;
mod scenes;
mod scripts;
mod user;
