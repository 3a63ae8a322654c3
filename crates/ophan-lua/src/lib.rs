//! Lua 5.4 behaviours for Ophan games.
