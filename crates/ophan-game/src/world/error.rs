//! Why the world refuses a change.

use std::fmt;

use ophan::Exception;

use super::Id;

/// A stale entity, an unknown attribute, or a value that does not fit. The world is left as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorldError(Box<str>);

impl WorldError {
    pub(crate) fn new(message: impl Into<Box<str>>) -> Self {
        Self(message.into())
    }

    #[cold]
    pub(crate) fn missing(id: Id) -> Self {
        Self::new(format!("There is no entity {id}"))
    }

    #[cold]
    pub(crate) fn not_finite(what: &str) -> Self {
        Self::new(format!("The {what} is not finite"))
    }
}

impl fmt::Display for WorldError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for WorldError {}

impl From<WorldError> for Exception {
    #[cold]
    fn from(error: WorldError) -> Self {
        Exception::new(String::from(error.0))
    }
}
