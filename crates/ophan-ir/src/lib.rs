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

pub use display::symbol_text;
pub use ir::{Block, BlockId, Call, End, Function, Inst, Op, Site, SiteId, Target, Ty, Value};
pub use lower::{Probes, add_gate, lower, lower_import, stopping_places};
pub use optimize::{Callees, optimize};
pub use verify::verify;

/// Calls `compile` with enough native stack for any pass over a tree that is `depth` levels deep. A function is
/// compiled at its first call, which may come when a script has used up most of the stack.
pub fn with_room<R: Send>(runtime: &ophan_runtime::Runtime, depth: usize, compile: impl FnOnce() -> R + Send) -> R {
    const BYTES_PER_LEVEL: usize = if cfg!(debug_assertions) { 32 << 10 } else { 4 << 10 };
    const BASE_LEVELS: usize = 64;
    let depth = depth + BASE_LEVELS;
    if runtime.stack_left() > depth * BYTES_PER_LEVEL { compile() } else { ophan_syntax::with_stack(depth, compile) }
}
