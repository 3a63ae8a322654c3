//! Text that is typed at a prompt: loose statements and declarations, whose last `;` may be left out.

use std::ops::Range;

use crate::ast::StmtId;
use crate::lexer::Lexer;
use crate::preprocess::FileTokens;
use crate::token::{Kind, Token};
use crate::{FileId, Options, Parsed, SourceMap, parser};

pub struct Statements {
    /// It has no items.
    pub parsed: Parsed,
    /// `None` only after an error.
    pub block: Option<StmtId>,
    /// The last `;` is left out, which asks for the value of the last expression.
    pub is_open: bool,
}

/// Parses the whole of `file` as what stands between a function's braces.
pub fn parse_statements(sources: &SourceMap, file: FileId, options: &Options) -> Statements {
    let written = tokens(sources.file(file).text(), options);
    let is_open = written.last().is_some_and(|last| last.kind != Kind::Semicolon);
    let end = written.last().map_or(0, |last| last.end);
    let supplied = |kind, at| Token { kind, start: at, end: at };
    let ending = [Kind::Semicolon, Kind::CloseBrace, Kind::End].map(|kind| supplied(kind, end));
    let tokens = [&[supplied(Kind::OpenBrace, 0)], &written[..], &ending[usize::from(!is_open)..]].concat();

    let mut parsed = Parsed::default();
    let (block, diagnostics) =
        parser::run(&mut parsed.ast, sources.file(file), &FileTokens { file, tokens }.into(), options, |parser| {
            parser.lone_block()
        });
    parsed.diagnostics = diagnostics;
    Statements { parsed, block: block.ok(), is_open }
}

/// Where each outermost declaration or statement is.
pub fn split(text: &str, options: &Options) -> Vec<Range<usize>> {
    let tokens = tokens(text.as_bytes(), options);
    pieces(&tokens).map(|piece| piece[0].start as usize..piece[piece.len() - 1].end as usize).collect()
}

/// Whether the author plainly has more to type.
pub fn is_unfinished(text: &str, options: &Options) -> bool {
    let tokens = tokens(text.as_bytes(), options);
    let Some(piece @ [first, .., last] | piece @ [first @ last]) = pieces(&tokens).last() else { return false };
    match last.kind {
        Kind::UnclosedComment => true,
        Kind::UnclosedString => text[last.start as usize..].starts_with("\"\"\""),
        _ if piece.iter().map(|token| nesting(token.kind)).sum::<isize>() > 0 => true,
        Kind::Semicolon | Kind::CloseBrace => {
            let lacks = |kind| piece.iter().all(|token| token.kind != kind);
            first.kind == Kind::Do && lacks(Kind::While) || first.kind == Kind::Try && lacks(Kind::Catch)
        }
        _ if matches!(first.kind, Kind::Class | Kind::Interface | Kind::Enum | Kind::Namespace) => true,
        Kind::CloseParen => first.kind != Kind::Do && first.kind != Kind::Funcdef && ends_with_head(piece),
        Kind::Else | Kind::Do | Kind::Try | Kind::Catch => true,
        Kind::CloseBracket | Kind::PlusPlus | Kind::MinusMinus => false,
        kind => kind.category() == "sign",
    }
}

/// Whether the last parentheses are those of a function's declaration, or of a statement that takes a body.
fn ends_with_head(piece: &[Token]) -> bool {
    let mut depth = 0;
    let open = piece.iter().rposition(|token| {
        depth += nesting(token.kind);
        depth == 0
    });
    let mut before = piece[..open.unwrap_or(0)].iter().rev().map(|token| token.kind);
    matches!(
        (before.next(), before.next()),
        (Some(Kind::If | Kind::For | Kind::Foreach | Kind::While | Kind::Switch), _)
            | (Some(Kind::Name), Some(Kind::Primitive(_) | Kind::Name | Kind::At))
    )
}

fn pieces(mut tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    std::iter::from_fn(move || {
        let length = first_piece(tokens).unwrap_or(tokens.len());
        tokens.split_off(..length).filter(|piece| !piece.is_empty())
    })
}

/// How many tokens it has, if it ends before the last.
fn first_piece(tokens: &[Token]) -> Option<usize> {
    let (mut depth, mut has_value, mut awaits_while) = (0, false, false);
    let ends = |pair: &[Token]| {
        let (kind, next) = (pair[0].kind, pair[1].kind);
        depth += nesting(kind);
        if depth > 0 {
            return false;
        }
        has_value |= kind == Kind::Eq;
        awaits_while = kind == Kind::Do || awaits_while && kind != Kind::While;
        let goes_on = awaits_while || matches!(next, Kind::Else | Kind::Catch | Kind::Semicolon);
        !goes_on && (kind == Kind::Semicolon || kind == Kind::CloseBrace && !has_value)
    };
    tokens.windows(2).position(ends).map(|last| last + 1)
}

fn nesting(kind: Kind) -> isize {
    match kind {
        Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => 1,
        Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => -1,
        _ => 0,
    }
}

fn tokens(text: &[u8], options: &Options) -> Vec<Token> {
    let mut lexer = Lexer::new(text, 0, options);
    std::iter::repeat_with(|| lexer.next()).take_while(|token| token.kind != Kind::End).collect()
}
