//! JavaScript behaviours for Ophan games.
