//! Node graphs for Ophan: the model, its validation, and a compiler to AngelScript.
//!
//! A [`Graph`] is plain data, which names its nodes' types by their menu paths. A [`Library`] knows what those mean,
//! so it takes both to [`analyze`](Library::analyze) a graph: that finds each node's pins and [`Problem`]s, and
//! [`compile`](Analysis::compile)s it to a class. The class runs in any engine that [`install`] has prepared.
//!
//! ```
#![doc = include_str!("../examples/greeting.rs")]
//! ```
//!
//! Items that are hidden from these pages serve Ophan's other crates. They are not covered by the promise of
//! compatibility, and any release may change them.

#![deny(missing_docs, missing_debug_implementations, unnameable_types)]
#![forbid(unsafe_code)]

mod analysis;
mod compile;
mod graph;
mod json;
mod library;
mod literal;
mod mishap;
mod names;
mod node_type;
mod palette;
mod pin_type;
mod problem;
mod runtime;
mod template;
mod walk;

/// The value of a variable, an unwired input or a setting, as a file holds it.
pub use serde_json::Value;

pub use crate::analysis::Analysis;
pub use crate::compile::{Compiled, Origin};
pub use crate::graph::{Comment, Graph, Link, Node, NodeId, Role, Socket, Variable};
pub use crate::json::{ParseError, SourceLines};
pub use crate::library::{Library, is_script_api};
pub use crate::node_type::{NodeType, Pin};
pub use crate::palette::Category;
pub use crate::pin_type::{ParsePinTypeError, PinType};
pub use crate::problem::{Problem, ProblemKind};
pub use crate::runtime::{Host, ScriptHandle, TraceEvent, Updater, install};
