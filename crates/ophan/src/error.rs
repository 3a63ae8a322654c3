//! All that can go wrong between a host and its scripts.

use std::fmt;
use std::panic::Location;

use ophan_runtime::Exception;

use crate::{Report, Severity, Uncaught};

/// The result of using an engine.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an engine could not do what it was asked.
#[non_exhaustive]
pub enum Error {
    /// A binding is wrong.
    Bind(Box<BindError>),
    /// A module has mistakes. Its warnings are among them.
    Compile(Box<[Report]>),
    /// A script raised an exception and did not catch it.
    Exception(Box<Uncaught>),
    /// A source file or a granted folder cannot be read.
    Io(Box<str>),
    /// There is no such function, field or option, or it does not have the type that was asked for.
    Lookup(Box<str>),
    /// A handle was used with another engine than its own.
    WrongEngine,
    /// A handle was used after its engine was dropped.
    EngineGone,
    /// A handle was used after its module was discarded, or after a reload that it could not follow.
    ModuleGone,
}

impl Error {
    #[cold]
    pub(crate) fn lookup(message: String) -> Self {
        Self::Lookup(message.into())
    }

    /// What a script sees when a bound function fails with this.
    pub(crate) fn to_exception(&self) -> Exception {
        match self {
            Self::Exception(uncaught) => uncaught.exception().clone(),
            _ => Exception::new(self.to_string()),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bind(error) => error.fmt(f),
            Self::Compile(reports) => {
                let errors = reports.iter().filter(|report| report.severity == Severity::Error);
                f.write_str(&errors.map(Report::to_string).collect::<Vec<_>>().join("\n"))
            }
            Self::Exception(uncaught) => uncaught.fmt(f),
            Self::Io(message) | Self::Lookup(message) => f.write_str(message),
            Self::WrongEngine => f.write_str("the handle belongs to another engine"),
            Self::ModuleGone => f.write_str("the handle's module is discarded"),
            Self::EngineGone => f.write_str("the handle's engine is gone"),
        }
    }
}

/// The same as `Display`, since this is what `unwrap` and `main` show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<BindError> for Error {
    fn from(error: BindError) -> Self {
        Self::Bind(Box::new(error))
    }
}

impl From<Error> for Exception {
    fn from(error: Error) -> Self {
        error.to_exception()
    }
}

/// A wrong binding, and the Rust line that made it.
#[derive(Clone, Debug)]
pub struct BindError {
    name: String,
    location: &'static Location<'static>,
    problem: String,
}

impl BindError {
    pub(crate) fn new(name: &str, location: &'static Location<'static>, problem: String) -> Self {
        Self { name: name.into(), location, problem }
    }

    /// The script name of the function or the type.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where it was bound.
    pub fn location(&self) -> &'static Location<'static> {
        self.location
    }
}

impl fmt::Display for BindError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: cannot bind `{}`: {}", self.location, self.name, self.problem)
    }
}

impl std::error::Error for BindError {}
