//! Moves Rust values in and out of the slots of the calling convention.
//!
//! Each trait here pairs a declaration with the code that reads or writes it. The binder, and every look-up, checks
//! that declaration against the script's, and all the `unsafe` code rests on that check.

#![allow(unsafe_code)]

pub mod call;
pub mod data;
pub mod dynamic;
pub mod erased;
pub mod param;
pub mod plain;
pub mod reflected;
pub mod result;
pub mod shim;
pub mod state;
