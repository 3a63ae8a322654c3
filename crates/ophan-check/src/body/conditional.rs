//! `condition ? then : otherwise`

use ophan_syntax::{Span, ast};
use ophan_types::Type;

use super::BodyChecker;
use super::operand::{Form, Operand, Storage};
use super::ranking::Target;
use crate::tree::ExprKind;

impl BodyChecker<'_, '_> {
    /// The result is a place if both branches are places of one type.
    pub(super) fn conditional(
        &mut self,
        condition: ast::ExprId,
        then: ast::ExprId,
        otherwise: ast::ExprId,
        span: Span,
    ) -> Operand {
        let condition = self.expr(condition);
        let condition = self.truth(condition);
        let [a, b] = [then, otherwise].map(|branch| self.branch(branch));
        let is_explicit_handle = a.is_explicit_handle || b.is_explicit_handle;
        if a.is_error() || b.is_error() {
            return Operand::error(span);
        }
        let Some(ty) = self.common_branch_type(&a, &b) else {
            let (a, b) = (self.describe(&a), self.describe(&b));
            return self
                .fail(span, format!("the branches of `?:` are {a} and {b}, and neither is the better type for both"));
        };
        let are_places = a.ty == b.ty
            && a.ty.is_handle == ty.is_handle
            && [&a, &b].iter().all(|branch| !branch.storage().is_temporary());
        let [a, b] = [a, b]
            .map(|branch| if ty.is_void() || ty == Type::NULL { self.read(branch) } else { self.convert(branch, ty) });
        // Elsewhere the result is never a constant, which matters to the types of operators.
        if let (Some(bits), Some(_)) = (condition.bits(), self.enclosing_enum) {
            return if bits == 1 { a } else { b };
        }
        let condition = self.node(condition);
        let ty = if are_places { a.ty } else { ty };
        let storage = match (a.storage(), b.storage()) {
            (Storage::Lasting, Storage::Lasting) if are_places => Storage::Lasting,
            _ if are_places => Storage::LocalPart,
            _ => Storage::Temporary,
        };
        let [then, otherwise] = [a, b].map(|branch| {
            let branch = if are_places { branch } else { self.owned(branch) };
            self.place(branch)
        });
        let mut choice = self.make(ExprKind::Conditional { condition, then, otherwise }, ty, storage, span);
        if !are_places && self.cx.has_members(ty.id) && !self.cx.registry.is_object(Type::of(ty.id)) {
            choice = self.snapshot(choice);
        }
        choice.explicit_handle(is_explicit_handle && (ty.is_handle || self.cx.acts_as_handle(ty.id)))
    }

    /// Lists and lambdas wait for the other branch to give them a type.
    fn branch(&mut self, id: ast::ExprId) -> Operand {
        let operand = self.expr(id);
        if matches!(operand.form, Form::List(_) | Form::Lambda(..)) { operand } else { self.read(operand) }
    }

    /// The branch that is cheaper to convert takes the other's type. Objects are chosen between by handle.
    fn common_branch_type(&self, a: &Operand, b: &Operand) -> Option<Type> {
        let shape = |ty: Type| match self.cx.supports_handles(ty.id) {
            true => Type::handle(ty.id).with_const(a.ty.is_const || b.ty.is_const),
            false if ty == Type::NULL => ty,
            false => Type::of(ty.id),
        };
        let cost = |from: &Operand, to: &Operand| {
            let target = Target::value(shape(to.ty).with_const(true));
            self.plan(from, target).filter(|_| !to.is_null() && !to.ty.is_void()).map(|plan| plan.cost)
        };
        let is_zero = |operand: &Operand| operand.bits() == Some(0) && self.number(operand).is_some();
        let ty = match (cost(a, b), cost(b, a)) {
            _ if a.ty.id == b.ty.id => a.ty,
            (Some(to_b), Some(to_a)) if to_b == to_a && self.cx.registry.funcdef(a.ty.id).is_none() => {
                return is_zero(a).then_some(b.ty).or(is_zero(b).then_some(a.ty)).map(shape);
            }
            (Some(to_b), Some(to_a)) if to_b < to_a => b.ty,
            (_, Some(_)) => a.ty,
            (Some(_), None) => b.ty,
            (None, None) => return None,
        };
        Some(shape(ty))
    }
}
