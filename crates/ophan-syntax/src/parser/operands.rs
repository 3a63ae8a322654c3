//! What operators work on: literals, names, casts, lists and lambdas.

use super::{Parse, Parser};
use crate::ast::{ExprId, ExprKind, LambdaParam, Literal, Primitive, TypeId};
use crate::token::Kind;
use crate::{Diagnostic, Span, literal};

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Parse<ExprId> {
        let start = self.span();
        let kind = match self.kind() {
            Kind::Name if self.at_lambda() => self.lambda()?,
            Kind::Name if !matches!(self.peek(1), Kind::ColonColon | Kind::Less | Kind::OpenBracket | Kind::At) => {
                ExprKind::Name(self.name().into())
            }
            Kind::Name | Kind::ColonColon if !self.at_type_with_suffix() => {
                ExprKind::Name(self.path(Self::at_template_args_in_expression)?)
            }
            Kind::Primitive(Primitive::Void) => {
                self.bump();
                ExprKind::Void
            }
            Kind::Name | Kind::ColonColon | Kind::Primitive(_) => return self.construction(),
            Kind::OpenParen => ExprKind::Paren(self.parenthesized()?),
            Kind::OpenBrace => return self.initializer_list(start, None),
            Kind::Cast => self.cast()?,
            Kind::String | Kind::Heredoc => self.string(),
            _ => self.constant()?,
        };
        self.add_expr(start, kind)
    }

    fn parenthesized(&mut self) -> Parse<ExprId> {
        self.expect(Kind::OpenParen)?;
        let inner = self.expression()?;
        self.expect(Kind::CloseParen)?;
        Ok(inner)
    }

    /// `type(args)` or `type = {…}`
    fn construction(&mut self) -> Parse<ExprId> {
        let start = self.span();
        let ty = self.ty()?;
        if self.is_list_assignment(self.position) {
            self.bump();
            return self.initializer_list(start, Some(ty));
        }
        if self.at(Kind::CloseParen) && self.token_at(self.position - 2).kind == Kind::OpenParen {
            let name = String::from_utf8_lossy(self.text_at(self.position - 1));
            return Err(
                self.error(self.unexpected("`(`").with_hint(format!("a conversion is written `{name}(value)`")))
            );
        }
        let args = self.arguments()?;
        self.add_expr(start, ExprKind::Construct { ty, args })
    }

    fn cast(&mut self) -> Parse<ExprKind> {
        self.bump();
        self.expect(Kind::Less)?;
        let ty = self.ty()?;
        self.expect(Kind::Greater)?;
        Ok(ExprKind::Cast { ty, operand: self.parenthesized()? })
    }

    pub(super) fn initializer_list(&mut self, start: Span, ty: Option<TypeId>) -> Parse<ExprId> {
        self.bump();
        let items = self.list(Kind::CloseBrace, |parser| {
            let is_gap = matches!(parser.kind(), Kind::Comma | Kind::CloseBrace);
            (!is_gap).then(|| parser.expression()).transpose()
        })?;
        self.add_expr(start, ExprKind::InitList { ty, items })
    }

    fn lambda(&mut self) -> Parse<ExprKind> {
        self.bump_by(2);
        let params = self.list(Kind::CloseParen, |parser| {
            let start = parser.span();
            let is_lone_name = parser.at(Kind::Name) && matches!(parser.peek(1), Kind::Comma | Kind::CloseParen);
            let ty = (!is_lone_name).then(|| parser.ty()).transpose()?;
            let (reference, name) = (parser.reference(), parser.optional_ident());
            Ok(LambdaParam { ty, reference, name, span: parser.since(start) })
        })?;
        Ok(ExprKind::Lambda { params, body: self.block()? })
    }

    fn constant(&mut self) -> Parse<ExprKind> {
        let text = self.text_at(self.position);
        let literal = match self.kind() {
            Kind::Null => Some(Literal::Null),
            Kind::True => Some(Literal::Bool(true)),
            Kind::False => Some(Literal::Bool(false)),
            Kind::Integer => literal::integer(text).map(Literal::Int),
            Kind::Bits => literal::integer(text).map(Literal::Bits),
            Kind::Float => Some(Literal::Float(literal::real(text) as f32)),
            Kind::Double => Some(Literal::Double(literal::real(text))),
            _ if self.at_cut() => return Ok(ExprKind::Error),
            _ => return Err(self.expected("an expression")),
        };
        let kind = literal.map_or_else(|| self.bad_literal("this number is too large for 64 bits"), ExprKind::Literal);
        self.bump();
        Ok(kind)
    }

    fn bad_literal(&mut self, message: &str) -> ExprKind {
        self.error(Diagnostic::error(self.span(), message));
        ExprKind::Error
    }

    /// A run of strings, or one character literal.
    fn string(&mut self) -> ExprKind {
        let mut value = Vec::with_capacity(self.text_at(self.position).len() - "''".len());
        if (self.options.character_literals || self.is_host_character()) && self.text_at(self.position)[0] == b'\'' {
            self.append_string(&mut value);
            let character = literal::character(&value).map(Literal::Char);
            let kind = character.map_or_else(|| self.bad_literal("this character literal is empty"), ExprKind::Literal);
            self.bump();
            return kind;
        }
        while matches!(self.kind(), Kind::String | Kind::Heredoc) {
            self.append_string(&mut value);
            self.bump();
        }
        ExprKind::Literal(Literal::String(value.into()))
    }

    /// Appends the value of the current token, which is a string.
    fn append_string(&mut self, value: &mut Vec<u8>) {
        let (text, span) = (self.text_at(self.position), self.span());
        if self.text.is_none() && str::from_utf8(text).is_err() {
            self.warn(|| Diagnostic::warning(span, "this string is not valid UTF-8, so it is read as Latin-1"));
        }
        if self.at(Kind::Heredoc) {
            return literal::append_text(literal::heredoc(&text[3..text.len() - 3]), value);
        }
        for escape in literal::unescape(&text[1..text.len() - 1], value) {
            let offset = |at: usize| span.start + 1 + at as u32;
            let span = Span::new(span.file, offset(escape.range.start), offset(escape.range.end));
            self.warn(|| Diagnostic::warning(span, escape.reason).with_hint("a backslash is written `\\\\`"));
        }
    }
}
