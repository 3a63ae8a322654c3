//! Names that people type: looks them up, and finds what a wrong one was meant to be.

use std::fmt;

use ophan::internal::spelling;

/// Text that names no control, context, end action, reload mode or type of value. It says what would do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName(pub(crate) String);

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UnknownName {}

/// The choice that `name` names, in any letter case.
pub(crate) fn choose<T: Copy>(name: &str, choices: &[(&str, T)]) -> Option<T> {
    choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, choice)| choice)
}

/// The one of `known` that `wanted` is most likely a slip for.
pub(crate) fn nearest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    spelling::nearest(wanted, wanted.len().div_ceil(3).min(3), known)
}

/// The end of a message about an unknown name: a suggestion if there is one, or else nothing.
pub(crate) fn did_you_mean<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    spelling::did_you_mean(nearest(wanted, known))
}
