//! The entry point.

use ophan_syntax::{Diagnostic, Parsed, SourceMap};
use ophan_types::{ModuleId, Registry};

use crate::{CheckedModule, Options};

/// Checks the modules of one engine, and remembers what they share.
#[derive(Debug, Default)]
pub struct Checker {}

impl Checker {
    /// Checks one module against the host's declarations, which may grow between calls.
    ///
    /// The diagnostics include the parser's. If one is an error there is no module, and `registry` is as it was.
    pub fn check(
        &mut self,
        _registry: &mut Registry,
        parsed: &Parsed,
        _sources: &SourceMap,
        _id: ModuleId,
        _options: &Options,
    ) -> (Option<CheckedModule>, Vec<Diagnostic>) {
        (None, parsed.diagnostics.clone())
    }
}
