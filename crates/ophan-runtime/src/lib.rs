//! Internal to Ophan: object layout, heap, collector and calling convention.
//!
//! Everything that a script can hold is either a few untagged numbers or one counted pointer to an object with a
//! [`Header`]. The [`Runtime`] turns the registry's declarations into the records that running code needs
//! ([`Class`], [`Function`], [`TypeInfo`]) when they are first asked for, and keeps them at fixed addresses. The
//! convention by which all functions are called is described in [`function`].
//!
//! `ophan` re-exports some of these types. Those deny `missing_docs`, and hide the methods that are not for embedders.

#![allow(unsafe_code)]

pub mod array;
mod budget;
pub mod byte_reference;
mod census;
pub mod class;
mod collector;
mod cyclic;
pub mod delegate;
mod destroy;
mod exception;
pub mod function;
mod heap;
pub mod helpers;
mod host;
pub mod id_table;
pub mod layout;
mod link;
mod location;
mod migration;
mod object;
mod opaque;
mod pauses;
pub mod probe;
mod roots;
mod runtime;
pub mod sandbox;
pub mod shortcut;
mod stack;
pub mod string;
mod type_info;
mod value;

pub use array::Array;
pub use budget::{Allowance, InterruptHandle};
pub use class::Class;
pub use delegate::Delegate;
pub use exception::{Blame, Exception, Fault, Frame};
pub use function::{Binding, Entry, Executor, Function, Status};
pub use heap::{AccountId, Charge, HeapChecks};
pub use host::{HostClass, Trace, Tracer};
pub use link::Symbol;
pub use location::{Local, Location};
pub use migration::{Carrier, Fate, Migration, Place, Transit};
pub use object::{Header, Object, WeakObject};
pub use roots::RootId;
pub use runtime::{InRuntime, Owner, Runtime};
pub use string::ScriptString;
pub use type_info::{Family, TypeInfo};
pub use value::{Reference, Value, ValueCell, ValueRef};
