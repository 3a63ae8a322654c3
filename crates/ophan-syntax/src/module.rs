//! Parses the files of one module, following their includes.

use crate::ast::{Ast, ExprId};
use crate::deferred::Deferred;
use crate::lexer::Lexer;
use crate::parser::{self, Input};
use crate::preprocess::{FileTokens, Preprocessed, preprocess};
use crate::token::Kind;
use crate::{Diagnostic, FileId, Form, Loader, MAX_DIAGNOSTICS, Options, SourceMap, Span};

/// A module's tree, which is there even if the source has mistakes.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub ast: Ast,
    pub diagnostics: Vec<Diagnostic>,
    pub pragmas: Vec<Pragma>,
    /// The directives, and the text that `#if` leaves out, in order.
    pub skipped: Vec<Span>,
    pub(crate) deferred: Deferred,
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
pub fn parse(sources: &mut SourceMap, roots: &[FileId], options: &Options, loader: &mut dyn Loader) -> Parsed {
    read(preprocess(sources, roots, options, loader), false, sources, options)
}

/// The same, but an empty block may stand in for a function's body, until [`Parsed::read_body`] is asked for it.
pub fn parse_deferring(
    sources: &mut SourceMap,
    roots: &[FileId],
    options: &Options,
    loader: &mut dyn Loader,
) -> Parsed {
    read(preprocess(sources, roots, options, loader), true, sources, options)
}

fn read(preprocessed: Preprocessed, may_defer: bool, sources: &SourceMap, options: &Options) -> Parsed {
    let Preprocessed { files, pragmas, mut skipped, diagnostics } = preprocessed;
    let inputs = files.into_iter().map(Input::from).collect();
    let deferred =
        if may_defer && diagnostics.is_empty() { Parsed::deferring(inputs, sources, options) } else { Err(inputs) };
    let parsed = deferred.unwrap_or_else(|inputs| {
        let (ast, diagnostics) = read_files(inputs, diagnostics, sources, options);
        Parsed { ast, diagnostics, ..Parsed::default() }
    });
    skipped.sort_unstable();
    Parsed { pragmas, skipped, ..parsed }
}

/// `diagnostics` are the preprocessor's.
pub(crate) fn read_files(
    inputs: Vec<Input>,
    mut diagnostics: Vec<Diagnostic>,
    sources: &SourceMap,
    options: &Options,
) -> (Ast, Vec<Diagnostic>) {
    let mut ast = Ast::default();
    if options.form == Form::Script {
        ast.reserve(inputs.iter().map(|input| input.tokens.len()).sum());
    }
    for input in inputs {
        let (items, found) = parser::run(&mut ast, sources.file(input.file), &input, options, |parser| parser.file());
        ast.add_items(items);
        diagnostics.extend(found);
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.primary.span);
    thin_out(&mut diagnostics);
    (ast, diagnostics)
}

/// Keeps as many errors, and as many warnings, as anyone would read.
fn thin_out(diagnostics: &mut Vec<Diagnostic>) {
    let mut counts = [0; 2];
    diagnostics.retain(|diagnostic| {
        let count = &mut counts[usize::from(diagnostic.is_error())];
        *count += 1;
        *count <= MAX_DIAGNOSTICS
    });
}

/// Parses the whole of `file` as one expression, into the arenas of `ast`.
pub fn parse_expression(
    ast: &mut Ast,
    sources: &SourceMap,
    file: FileId,
    options: &Options,
) -> Result<ExprId, Vec<Diagnostic>> {
    let mut lexer = Lexer::new(sources.file(file).text(), 0, options);
    let mut tokens = vec![lexer.next()];
    while tokens[tokens.len() - 1].kind != Kind::End {
        tokens.push(lexer.next());
    }
    match parser::run(ast, sources.file(file), &FileTokens { file, tokens }.into(), options, |parser| {
        parser.lone_expression()
    }) {
        (Ok(expr), diagnostics) if !diagnostics.iter().any(Diagnostic::is_error) => Ok(expr),
        (_, diagnostics) => Err(diagnostics),
    }
}
