//! Tells apart constructs that start alike, without knowing which names are types.
//!
//! The hard case is `<`. One pass over the file finds each `<` that is followed by a well-formed list of types and a
//! `>`, so a later look ahead crosses template arguments in one step, and `a < b < c < …` costs no more than its length.

use rustc_hash::FxHashMap;

use super::Parser;
use crate::ast::Primitive;
use crate::token::{Kind, Token};

/// Maps the position of each `<` that could open template arguments to that of its `>`.
pub(super) fn template_ends(tokens: &[Token]) -> FxHashMap<usize, usize> {
    let mut ends = FxHashMap::default();
    let mut open = Vec::new();
    for (position, pair) in (1..).zip(tokens.windows(2)) {
        if open.is_empty() && pair[1].kind != Kind::Less {
            continue;
        } else if !follows_in_type_list(pair[0].kind, pair[1].kind) {
            open.clear();
        } else if pair[1].kind == Kind::Less {
            open.push(position);
        } else if pair[1].kind == Kind::Greater {
            ends.extend(open.pop().map(|start| (start, position)));
        }
    }
    ends
}

fn follows_in_type_list(before: Kind, after: Kind) -> bool {
    use Kind::*;
    match after {
        Name => matches!(before, Less | Comma | Const | ColonColon),
        Primitive(_) | Auto => matches!(before, Less | Comma | Const),
        Const => matches!(before, Less | Comma | At),
        ColonColon => matches!(before, Less | Comma | Const | Name | Greater),
        Less => before == Name,
        Comma | Greater | At | OpenBracket => {
            matches!(before, Name | Primitive(_) | Auto | Greater | At | CloseBracket | Const)
        }
        CloseBracket => before == OpenBracket,
        _ => false,
    }
}

impl Parser<'_> {
    /// The position after the template arguments at `position`, if there are any.
    fn after_template_args(&self, position: usize) -> Option<usize> {
        (self.kind_at(position) == Kind::Less).then(|| self.template_ends.get(&position).map(|end| end + 1)).flatten()
    }

    /// The position after the path at `position`, taking whatever could be template arguments as such.
    fn after_path(&self, mut position: usize) -> Option<usize> {
        position += usize::from(self.kind_at(position) == Kind::ColonColon);
        loop {
            if self.kind_at(position) != Kind::Name {
                return None;
            }
            position = self.after_template_args(position + 1).unwrap_or(position + 1);
            if self.kind_at(position) != Kind::ColonColon {
                return Some(position);
            }
            position += 1;
        }
    }

    /// The position after the type at `position`, if the tokens there could be one.
    pub(super) fn after_type(&self, mut position: usize) -> Option<usize> {
        position = self.past_idle_scope(position + usize::from(self.kind_at(position) == Kind::Const));
        match self.kind_at(position) {
            Kind::Primitive(_) | Kind::Auto => Some(self.after_type_suffixes(position + 1)),
            _ => self.after_path(position).map(|end| self.after_type_suffixes(end)),
        }
    }

    /// The position of the primitive type in `::uint` or `a::uint`, where the scope means nothing; or else `position`.
    pub(super) fn past_idle_scope(&self, position: usize) -> usize {
        let mut end = position + usize::from(self.kind_at(position) == Kind::ColonColon);
        while self.kind_at(end) == Kind::Name && self.kind_at(end + 1) == Kind::ColonColon {
            end += 2;
        }
        if matches!(self.kind_at(end), Kind::Primitive(_)) { end } else { position }
    }

    fn after_type_suffixes(&self, mut position: usize) -> usize {
        loop {
            position += match (self.kind_at(position), self.kind_at(position + 1)) {
                (Kind::OpenBracket, Kind::CloseBracket) | (Kind::At, Kind::Const) => 2,
                (Kind::At, _) => 1,
                _ => return position,
            };
        }
    }

    /// Whether a statement that starts here declares variables.
    pub(super) fn at_variables(&self) -> bool {
        match self.kind() {
            Kind::Const | Kind::Auto => true,
            Kind::Primitive(_) => {
                let end = self.after_type_suffixes(self.position + 1);
                !matches!(self.kind_at(end), Kind::OpenParen | Kind::Semicolon) && !self.is_list_assignment(end)
            }
            _ => self.after_type(self.position).is_some_and(|end| match self.kind_at(end) {
                Kind::Name => true,
                // `T &name = value;` is wrong either way, but this is what its author meant.
                Kind::Amp => {
                    self.kind_at(end + 1) == Kind::Name && matches!(self.kind_at(end + 2), Kind::Eq | Kind::Semicolon)
                }
                next => self.kind_at(end - 1) == Kind::At && !matches!(next, Kind::Eq | Kind::OpenParen),
            }),
        }
    }

    /// Whether `= {` stands at `position`.
    pub(super) fn is_list_assignment(&self, position: usize) -> bool {
        self.kind_at(position) == Kind::Eq && self.kind_at(position + 1) == Kind::OpenBrace
    }

    /// Whether the operand here starts with a type that could not be a name, such as `Door@[]`.
    pub(super) fn at_type_with_suffix(&self) -> bool {
        self.after_path(self.position).is_some_and(|path_end| {
            let end = self.after_type_suffixes(path_end);
            end > path_end && (self.kind_at(end) == Kind::OpenParen || self.is_list_assignment(end))
        })
    }

    /// Whether the `<` here, inside an expression, opens template arguments.
    #[inline]
    pub(super) fn at_template_args_in_expression(&self) -> bool {
        self.at(Kind::Less) && self.opens_template_args()
    }

    fn opens_template_args(&self) -> bool {
        let Some(end) = self.after_template_args(self.position) else { return false };
        if self.is_list_assignment(end) {
            return true;
        }
        matches!(self.kind_at(end), Kind::OpenParen | Kind::ColonColon) && !self.reads_as_comparisons(end - 1)
    }

    /// `f(a < b, c > (d))` could call the template `a<b, c>`, and only a table of names could say for sure. It is read
    /// as two comparisons unless something in it can only be a type, or it is spaced like a template.
    fn reads_as_comparisons(&self, close: usize) -> bool {
        let inside = &self.tokens[self.position + 1..close];
        let touches_next = |position: usize| self.token_at(position).end == self.token_at(position + 1).start;
        let spaced_like_template = touches_next(self.position - 1) && touches_next(close);
        !spaced_like_template
            && inside.iter().all(|token| matches!(token.kind, Kind::Name | Kind::ColonColon | Kind::Comma))
            && inside.iter().any(|token| token.kind == Kind::Comma)
    }

    /// Whether `function(…) {` starts here. Elsewhere `function` is an ordinary name.
    pub(super) fn at_lambda(&self) -> bool {
        if self.peek(1) != Kind::OpenParen || !self.at_word("function") {
            return false;
        }
        let ends = |kind| matches!(kind, Kind::OpenParen | Kind::CloseParen | Kind::Semicolon | Kind::End);
        let length = self.tokens[self.position + 2..].iter().take_while(|token| !ends(token.kind)).count();
        self.peek(2 + length) == Kind::CloseParen && self.peek(3 + length) == Kind::OpenBrace
    }

    /// Whether the `(` here, after a type and a name, opens parameters instead of a constructor's arguments.
    pub(super) fn at_parameters(&self) -> bool {
        let (mut parens, mut braces) = (0usize, 0usize);
        for position in self.position.. {
            match self.kind_at(position) {
                Kind::OpenParen => parens += 1,
                Kind::CloseParen if parens > 1 => parens -= 1,
                Kind::CloseParen if matches!(self.kind_at(position + 1), Kind::OpenBrace | Kind::Const) => return true,
                Kind::CloseParen if self.is_function_attribute(position + 1) => return true,
                Kind::OpenBrace => braces += 1,
                Kind::CloseBrace if braces > 0 => braces -= 1,
                Kind::Semicolon if braces > 0 => {}
                Kind::CloseParen | Kind::CloseBrace | Kind::Semicolon | Kind::End => break,
                _ => {}
            }
        }
        // A function that lacks its body gets the better message if it is still read as one.
        let first = self.position + 1;
        self.kind_at(self.position - 2) == Kind::Primitive(Primitive::Void)
            || self.after_type(first).is_some_and(|end| match self.kind_at(end) {
                Kind::Name => true,
                Kind::Amp => matches!(self.kind_at(end + 1), Kind::In | Kind::Out | Kind::Inout),
                Kind::Comma | Kind::CloseParen => {
                    matches!(self.kind_at(first), Kind::Primitive(ty) if ty != Primitive::Void)
                }
                _ => false,
            })
    }

    /// Whether the token at `position` is the first on its line.
    pub(super) fn starts_line(&self, position: usize) -> bool {
        let gap_start = position.checked_sub(1).map_or(0, |before| self.token_at(before).end);
        position == 0 || self.source.text()[gap_start as usize..self.token_at(position).start as usize].contains(&b'\n')
    }
}
