//! Decides whether an operator is a method call, a test of handles, or one of the built-in ones on numbers.

use ophan_syntax::ast::{self, BinaryOp, UnaryOp};
use ophan_syntax::{Diagnostic, Span};
use ophan_types::numeric::{self, Comparison};
use ophan_types::{FuncId, Type, TypeId};

use super::BodyChecker;
use super::arguments::Arg;
use super::calls::Receiver;
use super::operand::{Form, Operand};
use super::ranking::Target;
use crate::tree::ExprKind;

pub(super) enum Attempt {
    Done(Operand),
    /// The operands, untouched.
    NoMethod(Operand, Operand),
}

impl BodyChecker<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: ast::ExprId, span: Span) -> Operand {
        let operand = self.expr(operand);
        let method = match op {
            _ if operand.is_error() => return operand,
            UnaryOp::Handle => return self.handle_of(operand, span),
            UnaryOp::Not => {
                let operand = self.truth(operand);
                return self.not(operand, span);
            }
            UnaryOp::Plus => None,
            UnaryOp::Neg => Some("opNeg"),
            UnaryOp::BitNot => Some("opCom"),
            UnaryOp::PreIncrement => Some("opPreInc"),
            UnaryOp::PreDecrement => Some("opPreDec"),
            UnaryOp::PostIncrement => Some("opPostInc"),
            UnaryOp::PostDecrement => Some("opPostDec"),
        };
        if let Some(name) = method.filter(|_| self.cx.has_members(operand.ty.id)) {
            let (mut methods, object) = (self.cx.methods_named(operand.ty.id, name), self.read(operand));
            methods.retain(|id| self.cx.registry[*id].signature.params.is_empty());
            if methods.is_empty() && !object.is_error() {
                return self.fail(
                    span,
                    format!("`{}` needs `{name}()`, which {} does not have", op.as_str(), self.describe(&object)),
                );
            }
            return if object.is_error() {
                object
            } else {
                self.call_overloaded(&methods, Receiver::Last(object), Vec::new(), span)
            };
        }
        let is_postfix = matches!(op, UnaryOp::PostIncrement | UnaryOp::PostDecrement);
        match op {
            UnaryOp::PreIncrement | UnaryOp::PostIncrement => self.step(operand, BinaryOp::Add, is_postfix, span),
            UnaryOp::PreDecrement | UnaryOp::PostDecrement => self.step(operand, BinaryOp::Sub, is_postfix, span),
            _ => self.unary_number(op, operand, span),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Operand {
        let is_handle = |operand: &Operand| operand.is_explicit_handle || operand.is_null();
        if matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) {
            return self.logic(op, left, right, span);
        } else if left.is_error() || right.is_error() {
            return Operand::error(span);
        } else if matches!(op, BinaryOp::Is | BinaryOp::IsNot) || is_handle(&left) || is_handle(&right) {
            return self.identity(op, left, right, span);
        } else if left.primitive().is_some() && right.primitive().is_some() {
            return self.binary_primitives(op, left, right, span);
        } else if !self.cx.has_members(left.ty.id) && !self.cx.has_members(right.ty.id) {
            return self.binary_numbers(op, left, right, span);
        }
        match self.binary_method(op, left, right, span) {
            Attempt::Done(result) => result,
            Attempt::NoMethod(left, right) if self.cx.has_members(left.ty.id) && self.cx.has_members(right.ty.id) => {
                self.no_operator(op.as_str(), methods(op).plain, &left, &right, span)
            }
            Attempt::NoMethod(left, right) => self.binary_numbers(op, left, right, span),
        }
    }

    /// The left operand's method is tried before the right one's, and `opEquals` before `opCmp`.
    fn binary_method(&mut self, op: BinaryOp, mut left: Operand, mut right: Operand, span: Span) -> Attempt {
        let Some(comparison) = comparison(op) else {
            let Methods { plain, reversed, .. } = methods(op);
            return self.try_both([plain, reversed], None, left, right, span).0;
        };
        if matches!(comparison, Comparison::Eq | Comparison::Ne) {
            match self.try_equals(comparison, left, right, span) {
                Attempt::NoMethod(a, b) => (left, right) = (a, b),
                done => return done,
            }
        }
        match self.try_both(["opCmp"; 2], Some(TypeId::INT), left, right, span) {
            (Attempt::Done(order), is_swapped) if !order.is_error() => {
                let comparison = if is_swapped { comparison.swapped() } else { comparison };
                let (order, zero) = (self.node(order), self.add_expr(ExprKind::Number(0), Type::INT, span));
                Attempt::Done(self.temporary(ExprKind::Compare(comparison, order, zero), Type::BOOL, span))
            }
            (other, _) => other,
        }
    }

    fn try_equals(&mut self, comparison: Comparison, left: Operand, right: Operand, span: Span) -> Attempt {
        match self.try_both(["opEquals"; 2], Some(TypeId::BOOL), left, right, span).0 {
            Attempt::Done(equal) if comparison == Comparison::Ne => Attempt::Done(self.not(equal, span)),
            other => other,
        }
    }

    /// Also says whether the method was the right operand's.
    fn try_both(
        &mut self,
        names: [&str; 2],
        result: Option<TypeId>,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> (Attempt, bool) {
        match self.try_operator(names[0], result, left, right, true, span) {
            Attempt::NoMethod(left, right) => match self.try_operator(names[1], result, right, left, false, span) {
                Attempt::NoMethod(right, left) => (Attempt::NoMethod(left, right), false),
                done => (done, true),
            },
            done => (done, false),
        }
    }

    /// Calls `object.name(argument)`, if the object has such a method with that `result`.
    pub(super) fn try_operator(
        &mut self,
        name: &str,
        result: Option<TypeId>,
        object: Operand,
        argument: Operand,
        is_object_first: bool,
        span: Span,
    ) -> Attempt {
        if object.is_error() || argument.is_error() {
            return Attempt::Done(Operand::error(span));
        } else if !self.cx.has_members(object.ty.id) || object.is_explicit_handle && object.ty.is_handle {
            return Attempt::NoMethod(object, argument);
        }
        let fits = |&id: &FuncId| {
            let signature = &self.cx.registry[id].signature;
            signature.params.len() == 1
                && result.is_none_or(|result| signature.result.id == result && !signature.returns_reference)
        };
        let members = self.cx.members(object.ty.id);
        let Some(member) = members.get(name) else { return Attempt::NoMethod(object, argument) };
        let args = [Arg::positional(argument)];
        match self.best_fitting(&member.methods, fits, Some(&object), &args)[..] {
            [] => {
                let [Arg { value, .. }] = args;
                Attempt::NoMethod(object, value)
            }
            [method] => {
                let object = self.read(object);
                let receiver = if is_object_first { Receiver::First(object) } else { Receiver::Last(object) };
                Attempt::Done(self.call_function(method, receiver, args.into(), span))
            }
            ref tied => {
                let diagnostic =
                    Diagnostic::error(span, format!("more than one `{name}` takes {}", self.describe(&args[0].value)));
                Attempt::Done(self.reject(self.with_candidates(diagnostic, tied)))
            }
        }
    }

    pub(super) fn no_operator(
        &mut self,
        symbol: &str,
        method: &str,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Operand {
        let mut diagnostic = Diagnostic::error(
            span,
            format!("`{symbol}` cannot be used on {} and {}", self.describe(left), self.describe(right)),
        );
        let methods = self.cx.methods_named(left.ty.id, method);
        if matches!(symbol, "==" | "!=") && left.ty.is_handle && right.ty.is_handle {
            diagnostic = diagnostic.with_hint("write `is` or `!is` to compare the handles");
        } else if left.ty.is_const && methods.iter().any(|&id| !self.is_callable_on(id, left)) {
            diagnostic =
                diagnostic.with_note(format!("`{method}` is not a `const` method, and the left operand is `const`"));
        } else if methods.is_empty() && self.cx.registry[left.ty.id].module.is_some() && self.cx.has_members(left.ty.id)
        {
            let method = if matches!(symbol, "==" | "!=") { "opEquals" } else { method };
            diagnostic = diagnostic.with_hint(format!("a class provides it with a method `{method}`"));
        }
        self.reject(diagnostic)
    }

    /// `is`, or `==` with `@` or `null` on either side.
    fn identity(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Operand {
        let (left, right) = (self.read(left), self.read(right));
        let comparison = match op {
            _ if left.is_error() || right.is_error() => return Operand::error(span),
            BinaryOp::Is | BinaryOp::Eq => Comparison::Eq,
            BinaryOp::IsNot | BinaryOp::Ne => Comparison::Ne,
            _ => return self.fail(span, format!("`{}` cannot be used on handles", op.as_str())),
        };
        let is_marked = |operand: &Operand| {
            operand.is_explicit_handle || operand.is_null() || self.cx.is_implicit_handle(operand.ty.id)
        };
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) && !(is_marked(&left) && is_marked(&right)) {
            let diagnostic = Diagnostic::warning(span, "this compares handles, not objects");
            self.cx.report(diagnostic.with_hint("write `is` or `!is` to say so"));
        }
        if self.cx.acts_as_handle(left.ty.id) || self.cx.acts_as_handle(right.ty.id) {
            let [left, right] = [left, right].map(|operand| {
                let is_handle = self.cx.supports_handles(operand.ty.id);
                if is_handle { self.as_handle(operand).explicit_handle(true) } else { operand }
            });
            return match self.try_equals(comparison, left, right, span) {
                Attempt::Done(result) => result,
                Attempt::NoMethod(left, right) => self.no_operator(op.as_str(), "opEquals", &left, &right, span),
            };
        }
        let is_common = |ty: Type, other: &Operand| {
            self.cx.supports_handles(ty.id)
                && self.plan(other, Target::value(Type::handle(ty.id).with_const(true))).is_some()
        };
        let common = match (left.ty, right.ty) {
            _ if left.is_null() && right.is_null() => Type::NULL,
            (ty, _) if is_common(ty, &right) => Type::handle(ty.id).with_const(true),
            (_, ty) if is_common(ty, &left) => Type::handle(ty.id).with_const(true),
            _ => {
                let (left, right) = (self.describe(&left), self.describe(&right));
                return self.fail(
                    span,
                    format!("`{}` compares handles of related types, not {left} and {right}", op.as_str()),
                );
            }
        };
        let [left, right] = [left, right].map(|operand| {
            let is_ready = operand.ty.is_handle && operand.ty.id == common.id;
            let handle = if is_ready { operand } else { self.convert(operand, common) };
            self.node(handle)
        });
        self.temporary(ExprKind::Compare(comparison, left, right), Type::BOOL, span)
    }

    fn logic(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Operand {
        let (left, right) = (self.truth(left), self.truth(right));
        if left.is_error() || right.is_error() {
            return Operand::error(span);
        } else if let (Some(a), Some(b)) = (left.bits(), right.bits()) {
            let bits = match op {
                BinaryOp::And => a & b,
                BinaryOp::Or => a | b,
                _ => a ^ b,
            };
            return Operand::constant(TypeId::BOOL, bits, span);
        }
        let (left, right) = (self.node(left), self.node(right));
        let kind = match op {
            BinaryOp::And => ExprKind::And(left, right),
            BinaryOp::Or => ExprKind::Or(left, right),
            _ => ExprKind::Compare(Comparison::Ne, left, right),
        };
        self.temporary(kind, Type::BOOL, span)
    }

    pub(super) fn not(&mut self, operand: Operand, span: Span) -> Operand {
        match operand.form {
            Form::Error => operand,
            Form::Constant(bits) => Operand::constant(TypeId::BOOL, bits ^ 1, span),
            _ => {
                let operand = self.node(operand);
                self.temporary(ExprKind::Unary(numeric::UnaryOp::Not, operand), Type::BOOL, span)
            }
        }
    }
}

/// The names of the methods that provide an operator.
pub(super) struct Methods {
    pub plain: &'static str,
    /// That of the right operand.
    pub reversed: &'static str,
    pub assigning: &'static str,
}

pub(super) fn methods(op: BinaryOp) -> Methods {
    macro_rules! named {
        ($name:literal) => {
            Methods { plain: $name, reversed: concat!($name, "_r"), assigning: concat!($name, "Assign") }
        };
    }
    match op {
        BinaryOp::Add => named!("opAdd"),
        BinaryOp::Sub => named!("opSub"),
        BinaryOp::Mul => named!("opMul"),
        BinaryOp::Div => named!("opDiv"),
        BinaryOp::Rem => named!("opMod"),
        BinaryOp::Pow => named!("opPow"),
        BinaryOp::BitAnd => named!("opAnd"),
        BinaryOp::BitOr => named!("opOr"),
        BinaryOp::BitXor => named!("opXor"),
        BinaryOp::Shl => named!("opShl"),
        BinaryOp::Shr => named!("opShr"),
        BinaryOp::Sar => named!("opUShr"),
        _ => named!("opCmp"),
    }
}

pub(super) fn comparison(op: BinaryOp) -> Option<Comparison> {
    Some(match op {
        BinaryOp::Eq => Comparison::Eq,
        BinaryOp::Ne => Comparison::Ne,
        BinaryOp::Lt => Comparison::Lt,
        BinaryOp::Le => Comparison::Le,
        BinaryOp::Gt => Comparison::Gt,
        BinaryOp::Ge => Comparison::Ge,
        _ => return None,
    })
}
