//! AngelScript for games: a memory-safe compiler, VM and JIT, and a safe way to bind Rust to them.
//!
//! An [`Engine`] has the standard library and whatever you [`bind`](Engine::bind). It compiles a [`Source`] to a
//! [`Module`], in which you look up a [`Function`] or a [`Class`] once and then call it as often as you like.
//!
//! An engine and all that comes from it belong to one thread. Only the engine keeps things alive: a handle that is
//! used after it is gone, or with another engine, gives an [`Error`].
//!
//! ```
#![doc = include_str!("../examples/first.rs")]
//! ```
//!
//! None of it can be sent to another thread:
//!
//! ```compile_fail,E0277
//! let engine = ophan::Engine::new();
//! let door = engine.load("class Door {}").unwrap().class("Door").unwrap().create().unwrap();
//! std::thread::spawn(move || drop(door));
//! ```
//!
//! Nor can the engine itself be shared with one:
//!
//! ```compile_fail,E0277
//! let engine = ophan::Engine::new();
//! std::thread::scope(|scope| drop(scope.spawn(|| engine.collect_garbage())));
//! ```
//!
//! A call fails with [`Error::Exception`] if the script raises one or runs out of its budget. A panic in a bound
//! function becomes such an exception too, and the engine stays usable.
//!
//! The traits that describe signatures ([`ScriptType`], [`Data`], [`Arg`], [`Args`] and [`HostFunction`]) are sealed.
//! A type of yours takes part by implementing [`HostType`], [`Plain`] or [`Enum`].
//!
//! Items that are hidden from these pages serve Ophan's other crates. They are not covered by the promise of
//! compatibility, and any release may change them.

#![deny(missing_docs, missing_debug_implementations)]

mod any_callback;
mod bind;
mod borrow;
mod builder;
mod caller;
mod class;
mod compile;
mod compiled;
pub mod debug;
mod engine;
pub mod erased;
mod error;
mod function;
#[allow(missing_debug_implementations, reason = "the sealed traits mention types that nobody can name")]
mod glue;
mod library;
mod loader;
mod members;
mod meter;
mod module;
mod object;
mod opaque;
mod options;
mod profile;
mod reclaim;
mod reference;
pub mod reflect;
mod reload;
mod repl;
mod sandbox;
mod show;
mod snippet;
mod source;
mod task;
mod tiers;
mod trace;
mod usage;
mod value;

#[cfg(feature = "macros")]
pub use ophan_macros::{Bind, methods, module};
#[doc(hidden)]
pub use ophan_runtime::opaque;
pub use ophan_runtime::{Exception, InterruptHandle, ScriptString};
pub use ophan_syntax::render::{Mark, Report};
pub use ophan_syntax::{Loader, Severity};

pub use crate::bind::batch::{Bind, BindMethods};
pub use crate::bind::spec::ScriptType;
pub use crate::bind::{Binder, FunctionBinding, GlobalBinding, HostType, ListForm, Order, TypeArgument, TypeBinder};
pub use crate::builder::EngineBuilder;
pub use crate::class::{Class, FieldInfo, FunctionInfo};
pub use crate::engine::Engine;
pub use crate::error::{BindError, Error, Result};
pub use crate::function::{Callback, Function, Method};
pub use crate::glue::call::{Arg, Args};
pub use crate::glue::data::Data;
pub use crate::glue::param::Call;
pub use crate::glue::plain::{Enum, Plain};
pub use crate::glue::result::Itself;
pub use crate::glue::shim::HostFunction;
pub use crate::glue::state::State;
pub use crate::library::{LibraryPart, Vector3};
pub use crate::loader::DiskLoader;
pub use crate::meter::Meter;
pub use crate::module::{Import, Module};
pub use crate::object::{Handle, Instance, ScriptClass, ScriptObject};
pub use crate::options::Dialect;
pub use crate::profile::{FunctionCost, Profile, Profiler};
pub use crate::reload::{Loss, Reload, ReloadHost, Reloaded};
pub use crate::repl::Repl;
pub use crate::sandbox::Sandbox;
pub use crate::source::Source;
pub use crate::task::Task;
pub use crate::tiers::{Backend, Stage};
pub use crate::trace::{Position, StackFrame, Uncaught};
pub use crate::usage::{ReferenceKind, TypeUsage};

/// What Ophan's own crates need beyond the API. Any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use ophan_runtime::Blame;
    pub use ophan_runtime::id_table::IdTable;
    pub use ophan_runtime::sandbox::visit::Terms;
    pub use ophan_runtime::sandbox::{Denials, Warden};
    pub use ophan_runtime::shortcut::{Access, Memo, Row, VectorTable};
    pub use ophan_syntax::spelling;

    pub use crate::caller::{BoundMethod, Caller};
}
