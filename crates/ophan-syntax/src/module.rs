//! Parses the files of one module, following their includes.

use crate::ast::{Ast, ExprId};
use crate::{Diagnostic, FileId, Loader, Options, SourceMap, Span};

/// A module's tree, which is there even if the source has mistakes.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub ast: Ast,
    pub diagnostics: Vec<Diagnostic>,
    pub pragmas: Vec<Pragma>,
}

impl Parsed {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// A `#pragma` line, which is the host's to interpret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pragma {
    /// What follows the word `pragma`.
    pub text: String,
    pub span: Span,
}

/// Parses `roots` and all that they include as one module. Included files are added to `sources`.
pub fn parse(_sources: &mut SourceMap, roots: &[FileId], _options: &Options, _loader: &mut dyn Loader) -> Parsed {
    Parsed { diagnostics: roots.iter().map(|&file| no_parser(file)).collect(), ..Parsed::default() }
}

/// Parses the whole of `file` as one expression, into the arenas of `ast`.
pub fn parse_expression(
    _ast: &mut Ast,
    _sources: &SourceMap,
    file: FileId,
    _options: &Options,
) -> Result<ExprId, Vec<Diagnostic>> {
    Err(vec![no_parser(file)])
}

fn no_parser(file: FileId) -> Diagnostic {
    Diagnostic::error(Span::new(file, 0, 0), "this build has no parser")
}
