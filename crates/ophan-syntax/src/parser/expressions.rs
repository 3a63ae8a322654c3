//! Operators, by precedence climbing.

use smallvec::SmallVec;

use super::{Parse, Parser};
use crate::ast::{Argument, BinaryOp, ExprId, ExprKind, Rare, UnaryOp};
use crate::token::{self, Kind};
use crate::{Diagnostic, NamedArguments, Span};

/// The left part of an operator that groups to the right, waiting for its last operand.
enum Pending {
    Assign { op: Option<BinaryOp>, op_span: Span, target: ExprId },
    Conditional { condition: ExprId, then: ExprId },
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parse<ExprId> {
        self.nested(Self::assignment)
    }

    /// An expression with no assignment or `?:` at its top, which is what `case` takes.
    pub(super) fn case_value(&mut self) -> Parse<ExprId> {
        self.binary_operand(0)
    }

    fn assignment(&mut self) -> Parse<ExprId> {
        let first = self.binary(0)?;
        let is_whole = matches!(self.kind(), Kind::Semicolon | Kind::CloseParen | Kind::Comma | Kind::CloseBracket);
        if is_whole { Ok(first) } else { self.assignment_to(first) }
    }

    /// The chain of assignments and `?:` that starts with this operand, if there is one.
    fn assignment_to(&mut self, mut last: ExprId) -> Parse<ExprId> {
        let mut pending = SmallVec::<[_; 2]>::new();
        loop {
            let (kind, length) = token::operator(&self.tokens[self.position..]);
            if let Some(op) = assignment_operator(kind) {
                pending.push(Pending::Assign { op, op_span: self.bump_by(length), target: last });
            } else if self.eat(Kind::Question) {
                pending.push(Pending::Conditional { condition: last, then: self.expression()? });
                self.expect(Kind::Colon)?;
            } else {
                break;
            }
            last = self.binary_operand(0)?;
        }
        pending.into_iter().rev().try_fold(last, |last, pending| {
            let (first, kind) = match pending {
                Pending::Assign { op, op_span, target } => {
                    (target, ExprKind::Assign { op, op_span, target, value: last })
                }
                Pending::Conditional { condition, then } => {
                    (condition, ExprKind::Conditional { condition, then, otherwise: last })
                }
            };
            self.add_expr(self.ast[first].span, kind)
        })
    }

    fn binary_operand(&mut self, above: u8) -> Parse<ExprId> {
        self.nested(|parser| parser.binary(above))
    }

    /// A chain of operators that bind more tightly than the precedence `above`. All of them group to the left.
    fn binary(&mut self, above: u8) -> Parse<ExprId> {
        let start = self.span();
        let mut left = self.prefixed()?;
        loop {
            let (kind, length) = token::operator(&self.tokens[self.position..]);
            let Some((op, precedence)) = binary_operator(kind).filter(|&(_, precedence)| precedence > above) else {
                return Ok(left);
            };
            let op_span = self.bump_by(length);
            let right = self.binary_operand(precedence)?;
            left = self.add_expr(start, ExprKind::Binary { op, op_span, left, right })?;
        }
    }

    fn prefixed(&mut self) -> Parse<ExprId> {
        let first = self.position;
        while prefix_operator(self.kind()).is_some() {
            self.position += 1;
        }
        let operators = first..self.position;
        let mut operand = self.postfixed()?;
        if operators.is_empty() {
            return self.typed_list(operand);
        }
        for position in operators.rev() {
            let (op, op_span) = (prefix_operator(self.kind_at(position)), self.span_at(position));
            if let Some(op) = op {
                operand = self.add_expr(op_span, ExprKind::Unary { op, op_span, operand })?;
            }
        }
        Ok(operand)
    }

    /// `name = {…}` is one operand, since the name may be a type: `a == dictionary = {}`.
    fn typed_list(&mut self, target: ExprId) -> Parse<ExprId> {
        if !self.is_list_assignment(self.position) || !matches!(self.ast[target].kind, ExprKind::Name(_)) {
            return Ok(target);
        }
        let op_span = self.bump();
        let value = self.nested(|parser| parser.initializer_list(parser.span(), None))?;
        self.add_expr(self.ast[target].span, ExprKind::Assign { op: None, op_span, target, value })
    }

    fn postfixed(&mut self) -> Parse<ExprId> {
        let start = self.span();
        let mut expr = self.operand()?;
        if matches!(self.ast[expr].kind, ExprKind::InitList { .. }) {
            return Ok(expr);
        }
        loop {
            let kind = match self.kind() {
                Kind::Dot => self.member(expr)?,
                Kind::OpenParen => ExprKind::Call { callee: expr, args: self.arguments()? },
                Kind::OpenBracket => {
                    self.bump();
                    ExprKind::Index { object: expr, args: self.list(Kind::CloseBracket, Self::argument)? }
                }
                Kind::PlusPlus => ExprKind::Unary { op: UnaryOp::PostIncrement, op_span: self.bump(), operand: expr },
                Kind::MinusMinus => ExprKind::Unary { op: UnaryOp::PostDecrement, op_span: self.bump(), operand: expr },
                _ => return Ok(expr),
            };
            expr = self.add_expr(start, kind)?;
        }
    }

    fn member(&mut self, object: ExprId) -> Parse<ExprKind> {
        self.bump();
        let name = self.ident()?;
        let template_args = if self.at_template_args_in_expression() { self.template_args()? } else { Rare::default() };
        Ok(ExprKind::Member { object, name, template_args })
    }

    pub(super) fn arguments(&mut self) -> Parse<Box<[Argument]>> {
        self.expect(Kind::OpenParen)?;
        self.list(Kind::CloseParen, Self::argument)
    }

    fn argument(&mut self) -> Parse<Argument> {
        let dialect = self.options.named_arguments;
        let is_named = self.peek(1) == Kind::Colon || (self.peek(1) == Kind::Eq && dialect != NamedArguments::Colon);
        let name = if is_named { self.optional_ident() } else { None };
        if name.is_some() {
            let uses_equals = self.at(Kind::Eq);
            let sign = self.bump();
            if uses_equals && dialect == NamedArguments::WarnOnEquals {
                self.warn(|| {
                    Diagnostic::warning(sign, "this argument is named with `=`").with_hint("write `:` instead")
                });
            }
        }
        Ok(Argument { name, value: self.expression()? })
    }
}

fn prefix_operator(kind: Kind) -> Option<UnaryOp> {
    Some(match kind {
        Kind::Minus => UnaryOp::Neg,
        Kind::Plus => UnaryOp::Plus,
        Kind::Bang => UnaryOp::Not,
        Kind::Tilde => UnaryOp::BitNot,
        Kind::At => UnaryOp::Handle,
        Kind::PlusPlus => UnaryOp::PreIncrement,
        Kind::MinusMinus => UnaryOp::PreDecrement,
        _ => return None,
    })
}

/// The operator and its precedence. Unlike in C, the bitwise operators bind more tightly than comparisons.
fn binary_operator(kind: Kind) -> Option<(BinaryOp, u8)> {
    Some(match kind {
        Kind::PipePipe => (BinaryOp::Or, 1),
        Kind::AmpAmp => (BinaryOp::And, 2),
        Kind::EqEq => (BinaryOp::Eq, 3),
        Kind::BangEq => (BinaryOp::Ne, 3),
        Kind::Is => (BinaryOp::Is, 3),
        Kind::BangIs => (BinaryOp::IsNot, 3),
        Kind::CaretCaret => (BinaryOp::Xor, 3),
        Kind::Less => (BinaryOp::Lt, 4),
        Kind::LessEq => (BinaryOp::Le, 4),
        Kind::Greater => (BinaryOp::Gt, 4),
        Kind::GreaterEq => (BinaryOp::Ge, 4),
        Kind::Pipe => (BinaryOp::BitOr, 5),
        Kind::Caret => (BinaryOp::BitXor, 6),
        Kind::Amp => (BinaryOp::BitAnd, 7),
        Kind::Shl => (BinaryOp::Shl, 8),
        Kind::Shr => (BinaryOp::Shr, 8),
        Kind::Sar => (BinaryOp::Sar, 8),
        Kind::Plus => (BinaryOp::Add, 9),
        Kind::Minus => (BinaryOp::Sub, 9),
        Kind::Star => (BinaryOp::Mul, 10),
        Kind::Slash => (BinaryOp::Div, 10),
        Kind::Percent => (BinaryOp::Rem, 10),
        Kind::StarStar => (BinaryOp::Pow, 11),
        _ => return None,
    })
}

/// `Some(None)` for a plain `=`.
fn assignment_operator(kind: Kind) -> Option<Option<BinaryOp>> {
    Some(Some(match kind {
        Kind::Eq => return Some(None),
        Kind::PlusEq => BinaryOp::Add,
        Kind::MinusEq => BinaryOp::Sub,
        Kind::StarEq => BinaryOp::Mul,
        Kind::SlashEq => BinaryOp::Div,
        Kind::PercentEq => BinaryOp::Rem,
        Kind::StarStarEq => BinaryOp::Pow,
        Kind::AmpEq => BinaryOp::BitAnd,
        Kind::PipeEq => BinaryOp::BitOr,
        Kind::CaretEq => BinaryOp::BitXor,
        Kind::ShlEq => BinaryOp::Shl,
        Kind::ShrEq => BinaryOp::Shr,
        Kind::SarEq => BinaryOp::Sar,
        _ => return None,
    }))
}
