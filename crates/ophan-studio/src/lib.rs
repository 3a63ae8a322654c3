//! The windows of Ophan: the one that a game plays in, and the studio that it is made in.

#![forbid(unsafe_code)]

pub mod play;
pub mod render;
pub mod studio;
pub mod window;
