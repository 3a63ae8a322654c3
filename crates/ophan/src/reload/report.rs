//! What a reload tells its host.

use std::fmt;

use ophan_runtime::Place;
use ophan_types::{Registry, Type};

use crate::{Module, Uncaught};

/// A reload that has taken place.
#[derive(Clone, Debug)]
pub struct Reloaded {
    pub(super) modules: Vec<Module>,
    pub(super) losses: Vec<Loss>,
    pub(super) exceptions: Vec<Uncaught>,
}

impl Reloaded {
    /// The new builds.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// What could not be kept, sorted by name.
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }

    /// What `OnReload` functions raised. Those run after the reload, so they cannot undo it.
    pub fn exceptions(&self) -> &[Uncaught] {
        &self.exceptions
    }
}

/// Some state that a reload could not keep. `Display` gives `` `NAME` was not kept: CAUSE ``.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Loss {
    name: String,
    cause: String,
}

impl Loss {
    pub(super) fn new(name: String, cause: impl Into<String>) -> Self {
        Self { name, cause: cause.into() }
    }

    pub(super) fn removed(name: String) -> Self {
        Self::new(name, "it was removed")
    }

    /// The host's own handles are not named, as their objects' classes are.
    pub(super) fn at(registry: &Registry, place: Place) -> Option<Self> {
        const CAUSE: &str = "has gone, or no longer fits there";
        Some(match place {
            Place::Field(class, index) => Self::new(registry.field_name(class, index), format!("its value {CAUSE}")),
            Place::Global(id) => Self::new(registry.global_name(id), format!("its value {CAUSE}")),
            Place::Container(id) => Self::new(registry.type_name(Type::of(id)), format!("a value in one {CAUSE}")),
            Place::Host => return None,
        })
    }

    /// The field, global, class or function, such as `Hero::gold`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Why it was lost, such as `it was removed`.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` was not kept: {}", self.name, self.cause)
    }
}
