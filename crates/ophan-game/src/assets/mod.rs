//! The files that a game plays from.

pub(crate) mod snapshot;

pub use snapshot::Snapshot;
