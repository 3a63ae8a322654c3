//! Reads one function's body on its own, which is all that an editor redoes for most keystrokes.
//!
//! A fragment starts at its `{`. Its spans count from there, in [`FileId::FRAGMENT`], so they hold wherever it moves.

use std::ops::Range;

use crate::ast::{Ast, StmtId};
use crate::lexer::Lexer;
use crate::parser;
use crate::preprocess::FileTokens;
use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, Options, SourceFile};

/// Where a fragment's text stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// At its `}`.
    Whole,
    /// At the cursor, where whatever is still open counts as closed.
    Cut,
}

/// Parses a block into the arenas of `ast`. There is none only past a limit. Directives are passed over.
pub fn parse(ast: &mut Ast, text: &str, extent: Extent, options: &Options) -> (Option<StmtId>, Vec<Diagnostic>) {
    let end = Token { kind: Kind::End, start: text.len() as u32, end: text.len() as u32 };
    let tokens = lex(text, options).filter(|token| token.kind != Kind::Hash).chain([end]).collect();
    let (source, file) = (SourceFile::new("".into(), text.into()), FileTokens { file: FileId::FRAGMENT, tokens });
    parser::run(ast, &source, &file.into(), options, |parser| parser.fragment(extent))
}

/// Where each token is. A directive counts as one, to the end of its line, as does a comment that is not closed.
pub fn tokens<'a>(text: &'a str, options: &'a Options) -> impl Iterator<Item = Range<usize>> + 'a {
    lex(text, options).map(|token| token.start as usize..token.end as usize)
}

/// Whether `text` is one block with no directive in it, so that it has no effect on how its surroundings are read.
pub fn is_self_contained(text: &str, options: &Options) -> bool {
    let mut depth = 0usize;
    for token in lex(text, options) {
        match token.kind {
            Kind::OpenBrace => depth += 1,
            Kind::CloseBrace if depth > 1 => depth -= 1,
            Kind::CloseBrace => return token.end as usize == text.len(),
            Kind::Hash => return false,
            _ => {}
        }
    }
    false
}

/// Whether `text` can be declared as a name, and nothing else.
pub fn is_name(text: &str, options: &Options) -> bool {
    lex(text, options).next().is_some_and(|it| (it.kind, it.start, it.end as usize) == (Kind::Name, 0, text.len()))
}

fn lex<'a>(text: &'a str, options: &'a Options) -> impl Iterator<Item = Token> + 'a {
    let mut lexer = Lexer::new(text.as_bytes(), 0, options);
    std::iter::from_fn(move || {
        let mut token = lexer.next();
        if token.kind == Kind::Hash {
            token.end += lexer.rest_of_line().len() as u32;
        }
        (token.kind != Kind::End).then_some(token)
    })
}
