//! Internal to Ophan: lowering, verifier and optimiser.
//!
//! The IR is typed SSA in which every retain, release, check and clean-up path is spelled out, so a back end has
//! only to translate it. It refers to the engine by ids and [`Symbol`](ophan_runtime::Symbol)s, never by pointers.

pub mod cfg;
mod display;
mod ir;
mod lower;
mod optimize;
mod verify;

pub use ir::{Block, BlockId, Call, End, Function, Inst, Op, Site, SiteId, Target, Ty, Value};
pub use lower::{lower, lower_forwarder};
pub use optimize::optimize;
pub use verify::verify;
