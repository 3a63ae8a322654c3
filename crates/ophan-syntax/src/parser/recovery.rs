//! Reports a mistake once, and finds the place from which parsing makes sense again.

use super::{Failed, Parse, Parser, Stop};
use crate::source::to_text;
use crate::token::{Kind, Token};
use crate::{Diagnostic, MAX_DIAGNOSTICS, MAX_NESTING, MAX_TREE_DEPTH, Span};

/// The most bytes of a token that a message quotes.
const MAX_QUOTED: usize = 40;

/// How the braces of a file pair up.
enum Balance {
    Even,
    /// With the likely culprit: the first `{` whose partner is indented less than it is, or else the last one left open.
    Unclosed(Span),
    /// A `}` closes nothing.
    Surplus,
}

impl Parser<'_> {
    pub(super) fn error(&mut self, diagnostic: Diagnostic) -> Failed {
        if self.stop.is_none() && self.last_error.replace(self.position) != Some(self.position) {
            self.diagnostics.push(diagnostic);
            self.errors += 1;
            self.errors_outside_blocks.extend((self.open_blocks == 0).then_some(self.position));
            if self.errors == MAX_DIAGNOSTICS {
                self.give_up(Stop::PastLimit);
            }
        }
        Failed
    }

    pub(super) fn warn(&mut self, diagnostic: impl FnOnce() -> Diagnostic) {
        if self.diagnostics.len() - self.errors < MAX_DIAGNOSTICS {
            self.diagnostics.push(diagnostic());
        }
    }

    fn give_up(&mut self, reason: Stop) -> Failed {
        self.stop.get_or_insert(reason);
        self.position = self.tokens.len() - 1;
        Failed
    }

    #[cold]
    pub(super) fn too_deep(&mut self) -> Failed {
        if self.nesting_limit < MAX_NESTING {
            return self.give_up(Stop::NeedsStack);
        }
        self.nested_past_limit()
    }

    pub(super) fn nested_past_limit(&mut self) -> Failed {
        let error = Diagnostic::error(self.span(), "this is nested too deeply");
        self.last_error = None;
        self.error(error.with_hint("move the inner part into a variable or a function of its own"));
        self.give_up(Stop::PastLimit)
    }

    #[cold]
    pub(super) fn too_long(&mut self, span: Span) -> Failed {
        let message = format!("this chain is too long: the limit is {MAX_TREE_DEPTH} links");
        self.last_error = None;
        self.error(Diagnostic::error(Span { end: span.start, ..span }, message).with_hint("split it into statements"));
        self.give_up(Stop::PastLimit)
    }

    /// Reports that the current token is not `what`.
    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Failed {
        let diagnostic = self.unexpected(what);
        self.error(diagnostic)
    }

    pub(super) fn unexpected(&self, what: &str) -> Diagnostic {
        let text = self.text_at(self.position);
        let quoted = to_text(&text[..text.len().min(MAX_QUOTED)]);
        let found = match self.kind() {
            Kind::UnclosedString => {
                let error = Diagnostic::error(self.span(), "this string has no closing quote");
                let is_heredoc = text.starts_with(b"\"\"\"");
                return if is_heredoc { error } else { error.with_hint("text of several lines goes between `\"\"\"`") };
            }
            Kind::Unknown => {
                let shown: String = quoted.chars().take(1).flat_map(char::escape_debug).collect();
                let error = Diagnostic::error(self.span(), format!("unexpected character `{shown}`"));
                return Diagnostic { hint: quoted.chars().next().and_then(character_hint).map(String::from), ..error };
            }
            Kind::End => "the end of the file".into(),
            _ if text.is_empty() => "the end of the input".into(),
            Kind::String | Kind::Heredoc => "a string".into(),
            kind if kind.category() == "keyword" => format!("the keyword `{quoted}`"),
            _ => format!("`{quoted}`"),
        };
        let error = Diagnostic::error(self.span(), format!("expected {what}, found {found}"));
        let before = self.token_at(self.position.saturating_sub(1));
        if before.kind == Kind::Integer && before.end == self.span().start && matches!(text, b"f" | b"F") {
            return error.with_hint("a `float` needs a point, as in `1.0f`");
        }
        error
    }

    /// Takes the `;` that ends a statement. If it is missing at the end of a line, parsing goes on as if it were there.
    pub(super) fn semicolon(&mut self) -> Parse<()> {
        self.semicolon_or(|error, gap| error.with_secondary(gap, "add `;` here"))
    }

    /// The same, for a declaration that has no `=`. AngelScript reports that on the declaration's own line.
    pub(super) fn semicolon_on_same_line(&mut self) -> Parse<()> {
        self.semicolon_or(|error, gap| Diagnostic::error(gap, error.message).with_label("add `;` here"))
    }

    fn semicolon_or(&mut self, mark_gap: fn(Diagnostic, Span) -> Diagnostic) -> Parse<()> {
        if self.eat(Kind::Semicolon) || self.at_cut() {
            return Ok(());
        }
        let unreadable = matches!(self.kind(), Kind::Unknown | Kind::UnclosedString);
        if unreadable || !(self.starts_line(self.position) || self.at(Kind::CloseBrace)) {
            return Err(self.expected("`;`"));
        }
        let before = self.span_at(self.position - 1);
        self.error(mark_gap(self.unexpected("`;`"), Span { start: before.end, ..before }));
        Ok(())
    }

    /// Skips the rest of a statement or declaration that began at `start` and has failed.
    pub(super) fn skip_construct(&mut self, start: usize) {
        let failure = self.position;
        let (mut braces, mut position) = (0usize, start);
        while self.stop.is_none() {
            let kind = self.kind_at(position);
            let reached = position >= failure;
            if kind == Kind::End || (reached && braces == 0 && position > start && self.starts_construct(position)) {
                break;
            }
            position += 1;
            match kind {
                Kind::OpenBrace => braces += 1,
                Kind::CloseBrace => braces = braces.saturating_sub(1),
                _ => {}
            }
            let ends = match kind {
                Kind::Semicolon => true,
                Kind::CloseBrace => !continues_after_brace(self.kind_at(position)),
                // Such a string has swallowed the end of its statement.
                Kind::UnclosedString => !self.closes_string(position),
                _ => false,
            };
            if reached && braces == 0 && ends {
                break;
            }
        }
        self.position = position.max(failure);
    }

    /// Whether the line at `position` holds the other end of a string that was meant to have two lines.
    fn closes_string(&self, position: usize) -> bool {
        let on_line = |&at: &usize| self.kind_at(at) != Kind::End && (at == position || !self.starts_line(at));
        (position..).take_while(on_line).any(|at| self.kind_at(at) == Kind::UnclosedString)
    }

    fn starts_construct(&self, position: usize) -> bool {
        use Kind::*;
        match self.kind_at(position) {
            CloseBrace => true,
            If | For | Foreach | While | Do | Switch | Try | Return | Break | Continue | Case | Default | Class
            | Enum | Interface | Namespace | Funcdef | Typedef | Import | Mixin => self.starts_line(position),
            _ => false,
        }
    }

    /// Skips the rest of the parenthesised head of a statement, whose `(` is at `open`, so that its body is still read.
    pub(super) fn skip_head(&mut self, open: usize) -> Parse<()> {
        let is_for = self.kind_at(open - 1) == Kind::For;
        let mut parens = 0usize;
        for position in open.. {
            let reached = position >= self.position;
            match self.kind_at(position) {
                Kind::OpenParen => parens += 1,
                Kind::CloseParen if parens > 1 || !reached => parens = parens.saturating_sub(1),
                Kind::CloseParen => {
                    self.position = position + 1;
                    return Ok(());
                }
                Kind::OpenBrace if reached => {
                    self.position = position;
                    return Ok(());
                }
                Kind::Semicolon if reached && !is_for => break,
                Kind::CloseBrace | Kind::UnclosedString if reached => break,
                Kind::End => break,
                _ => {}
            }
        }
        Err(Failed)
    }

    /// Braces that do not pair up make nonsense of the rest of a file, so this leaves one error for all of that.
    pub(super) fn blame_braces(&mut self) {
        let is_past_limit = self.stop.is_some() && self.errors < MAX_DIAGNOSTICS;
        if self.errors == 0 || is_past_limit {
            return;
        }
        match self.brace_balance() {
            Balance::Even => {}
            Balance::Unclosed(open) => self.blame_unclosed(open),
            Balance::Surplus => {
                let first_error = self.diagnostics.iter().position(Diagnostic::is_error);
                self.diagnostics.truncate(first_error.map_or(0, |index| index + 1));
            }
        }
    }

    /// Reports the first place after `open` at which the declarations stop making sense.
    fn blame_unclosed(&mut self, open: Span) {
        let is_misplaced = self.errors_outside_blocks.iter().any(|&position| self.span_at(position) == open);
        self.diagnostics.retain(|diagnostic| diagnostic.primary.span.start < open.start + u32::from(is_misplaced));
        if is_misplaced {
            return;
        }
        let is_swallower = |token: &Token| token.kind == Kind::UnclosedString && token.start > open.start;
        if let Some(string) = self.tokens.iter().position(is_swallower) {
            self.position = string;
            return self.diagnostics.push(self.unexpected("`}`"));
        }
        let is_later = |&position: &usize| self.token_at(position).start > open.start;
        self.position = self.errors_outside_blocks.iter().copied().find(is_later).unwrap_or(self.tokens.len() - 1);
        self.diagnostics.push(self.unexpected("`}`").with_secondary(open, "this is not closed"));
    }

    fn brace_balance(&self) -> Balance {
        let (mut open, mut suspect, mut has_surplus) = (Vec::new(), None, false);
        for (position, token) in self.tokens.iter().enumerate() {
            match token.kind {
                Kind::OpenBrace => open.push(position),
                Kind::CloseBrace => match open.pop() {
                    Some(partner)
                        if self.starts_line(position) && self.indentation(position) < self.indentation(partner) =>
                    {
                        suspect.get_or_insert(partner);
                    }
                    partner => has_surplus |= partner.is_none(),
                },
                _ => {}
            }
        }
        match open.last() {
            _ if has_surplus => Balance::Surplus,
            Some(&last) => Balance::Unclosed(self.span_at(suspect.unwrap_or(last))),
            None => Balance::Even,
        }
    }

    pub(super) fn indentation(&self, position: usize) -> usize {
        let line = self.source.line_range(self.source.line(self.token_at(position).start));
        let blanks = self.source.text()[line].iter().take(256).take_while(|byte| byte.is_ascii_whitespace());
        blanks.map(|&byte| if byte == b'\t' { 4 } else { 1 }).sum()
    }
}

fn character_hint(character: char) -> Option<&'static str> {
    match character {
        '“' | '”' | '‘' | '’' => Some("strings go between straight quotes"),
        _ if character.is_whitespace() => Some("this looks like a space, but is not an ordinary one"),
        _ if character.is_alphabetic() => {
            Some("a name is made of ASCII letters, unless the dialect has Unicode identifiers")
        }
        _ => None,
    }
}

fn continues_after_brace(next: Kind) -> bool {
    matches!(next, Kind::Else | Kind::Catch | Kind::Semicolon | Kind::Comma | Kind::CloseParen | Kind::OpenBrace)
}
