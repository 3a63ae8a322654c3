//! Sends each kind of expression to the module that checks it.

use ophan_syntax::ast::{self, ExprKind as Syntax, Literal};
use ophan_syntax::{Diagnostic, Span};
use ophan_types::{Primitive, Type, TypeId};

use super::BodyChecker;
use super::operand::{Form, Operand};
use super::ranking::Target;
use crate::tree::{ExprId, ExprKind};

impl BodyChecker<'_, '_> {
    pub(super) fn expr(&mut self, id: ast::ExprId) -> Operand {
        self.expr_before(id, false)
    }

    /// The expression's value, as its own type.
    pub(super) fn value(&mut self, id: ast::ExprId) -> Operand {
        let operand = self.expr(id);
        self.read(operand)
    }

    /// A name that `is_indexed`, as in `name[…]`, may mean a property whose accessors take an index.
    pub(super) fn expr_before(&mut self, id: ast::ExprId, is_indexed: bool) -> Operand {
        let ast::Expr { kind, span } = &self.scope.ast[id];
        let span = *span;
        if self.depth > self.cx.max_depth {
            return self.fail(span, "this is nested too deeply");
        }
        let mut operand = self.nested(|this| match kind {
            Syntax::Literal(literal) => this.literal(literal, span),
            Syntax::Void => Operand::untyped(Form::Discard, span),
            Syntax::Name(path) => this.name(path, span, is_indexed),
            Syntax::Paren(inner) => this.expr(*inner),
            Syntax::Member { object, name, .. } => {
                let object = this.value(*object);
                this.member(object, *name, is_indexed)
            }
            Syntax::Call { callee, args } => this.call(*callee, args, span),
            Syntax::Construct { ty, args } => {
                let ty = this.cx.resolve_type(&this.scope, *ty);
                this.construct_expression(ty, args, span)
            }
            Syntax::Index { object, args } => this.index(*object, args, span),
            Syntax::Cast { ty, operand } => this.cast(*ty, *operand, span),
            Syntax::Unary { op, op_span, operand } => this.unary(*op, *operand, *op_span),
            Syntax::Binary { op, op_span, left, right } => {
                let (left, right) = (this.expr(*left), this.expr(*right));
                this.binary(*op, left, right, *op_span)
            }
            Syntax::Assign { op, op_span, target, value } => this.assignment(*op, *target, *value, *op_span),
            Syntax::Conditional { condition, then, otherwise } => this.conditional(*condition, *then, *otherwise, span),
            Syntax::InitList { ty: None, .. } => Operand::untyped(Form::List(id), span),
            Syntax::InitList { ty: Some(ty), .. } => {
                let ty = this.cx.resolve_type(&this.scope, *ty);
                this.list(ty, id)
            }
            Syntax::Lambda { params, .. } => this.lambda(id, params, span),
            Syntax::Error => Operand::error(span),
        });
        operand.span = span;
        operand
    }

    /// An integer has the smallest type of at least 32 bits that holds it.
    fn literal(&mut self, literal: &Literal, span: Span) -> Operand {
        let (ty, bits) = match *literal {
            Literal::Null => return Operand::new(Form::Null, Type::NULL, span),
            Literal::String(ref bytes) => {
                return self.temporary(ExprKind::String(bytes.clone()), Type::STRING.with_const(true), span);
            }
            Literal::Bool(value) => (TypeId::BOOL, u64::from(value)),
            Literal::Int(value) if i32::try_from(value).is_ok() => (TypeId::INT, value),
            Literal::Int(value) if i64::try_from(value).is_ok() => (TypeId::INT64, value),
            Literal::Bits(value) if u32::try_from(value).is_ok() => (TypeId::UINT, value),
            Literal::Int(value) | Literal::Bits(value) => (TypeId::UINT64, value),
            Literal::Float(value) => (TypeId::FLOAT, u64::from(value.to_bits())),
            Literal::Double(value) => (TypeId::DOUBLE, value.to_bits()),
            Literal::Char(value) => (TypeId::UINT, u64::from(value)),
        };
        Operand::constant(ty, bits, span)
    }

    /// An object that can have handles never converts to `bool` here: the reader could not tell whether it or the
    /// handle is tested.
    pub(super) fn truth(&mut self, operand: Operand) -> Operand {
        if operand.primitive() == Some(Primitive::Bool) {
            return operand;
        }
        let operand = self.read(operand);
        let has_handles = self.cx.supports_handles(operand.ty.id);
        match self.plan(&operand, Target::value(Type::BOOL)).filter(|_| !has_handles) {
            Some(plan) => self.apply(operand, plan, Target::value(Type::BOOL)),
            None => {
                let diagnostic =
                    Diagnostic::error(operand.span, format!("expected `bool`, found {}", self.describe(&operand)));
                self.reject(match (operand.ty.is_handle, self.number(&operand)) {
                    (true, _) => diagnostic.with_hint("test a handle with `!is null`"),
                    (_, Some(_)) => diagnostic.with_hint("test a number with `!= 0`"),
                    _ => diagnostic,
                })
            }
        }
    }

    pub(super) fn condition(&mut self, id: ast::ExprId) -> ExprId {
        let operand = self.expr(id);
        let operand = self.truth(operand);
        self.node(operand)
    }
}
