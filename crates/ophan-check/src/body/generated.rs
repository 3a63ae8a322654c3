//! The bodies of generated copy constructors and assignment operators.

use ophan_syntax::Span;
use ophan_types::numeric::Comparison;
use ophan_types::{FuncId, Type, TypeId};
use smallvec::smallvec;

use super::BodyChecker;
use super::calls::Receiver;
use super::operand::Operand;
use crate::tree::{ExprKind, LocalId, Statements, StmtKind};

const MISMATCH: &str = "Mismatching types in value assignment";

impl BodyChecker<'_, '_> {
    /// `this`, its class, and the parameter.
    fn copy_operands(&self) -> (LocalId, TypeId, LocalId) {
        let this = self.body.this.expect("generated functions are members");
        (this, self.body[this].ty.id, self.body.params[0])
    }

    /// The class's own fields are copied before its base is.
    pub(super) fn generate_copy_constructor(&mut self, span: Span) -> Statements {
        let (this, class, other) = self.copy_operands();
        let mut statements = Statements::new();
        for (index, _) in self.own_fields() {
            let source = self.field_of(other, index, span);
            let copy = self.owned(source);
            let assignment = self.build_field(index, copy, span);
            statements.push(self.effect(assignment));
        }
        let Some(base) = self.cx.registry[class].base else { return statements };
        let [target, source] = [this, other].map(|local| self.variable(local, span));
        let behaviours = self.cx.registry[base].behaviours;
        let call = match (behaviours.copy_constructor, behaviours.assign) {
            (Some(constructor), _) => {
                let args = smallvec![self.pass_original(source, constructor)];
                self.call_base_constructor(constructor, target, args, span)
            }
            (None, assign) => {
                let built = self.default_super(base, span);
                statements.push(self.effect(built));
                let assign = assign.expect("a copy constructor is only generated if the base can be copied");
                self.call_assignment(assign, Receiver::Exact(target), source, span)
            }
        };
        statements.push(self.effect(call));
        statements
    }

    pub(super) fn generate_assignment(&mut self, written: Option<FuncId>, span: Span) -> Statements {
        let (this, class, other) = self.copy_operands();
        let root = self.body[other].ty.id;
        let mut statements = Statements::new();
        let source = if root == class { other } else { self.require_same_class(other, class, span, &mut statements) };

        let whole = written.or_else(|| self.inherited_assignment(class));
        let mut copies = Vec::new();
        if let Some(assign) = whole {
            let [target, source] = [this, source].map(|local| self.variable(local, span));
            copies.push(self.call_as_owner(assign, Receiver::Exact(target), source, span));
        }
        if written.is_none() {
            let first = if whole.is_some() { self.cx.inherited_fields(class) } else { 0 };
            let indices = first as u32..self.cx.registry[class].fields.len() as u32;
            copies.extend(indices.filter_map(|index| self.assign_field(this, source, index, span)));
        }
        let copies = copies.into_iter().map(|copy| self.effect(copy)).collect();
        let then = self.add_stmt(StmtKind::Block(copies), span);
        let [a, b] = [this, other].map(|local| {
            let object = self.variable(local, span);
            let handle = self.view_as(object, Type::handle(root).with_const(true));
            self.node(handle)
        });
        let condition = self.add_expr(ExprKind::Compare(Comparison::Ne, a, b), Type::BOOL, span);
        statements.push(self.add_stmt(StmtKind::If { condition, then, otherwise: None }, span));

        let result = self.variable(this, span);
        let result = self.view_as(result, Type::of(root));
        let result = Some(self.node(result));
        statements.push(self.add_stmt(StmtKind::Return(result), span));
        statements
    }

    /// What copies the base's part of an object, even if scripts may not assign the base.
    fn inherited_assignment(&self, class: TypeId) -> Option<FuncId> {
        let base = &self.cx.registry[self.cx.registry[class].base?];
        base.behaviours
            .assign
            .or_else(|| base.vtable.iter().copied().find(|&id| self.cx.registry[id].traits.is_generated))
    }

    /// Gives a variable that holds `other` as `class`, after raising if it is not one.
    fn require_same_class(
        &mut self,
        other: LocalId,
        class: TypeId,
        span: Span,
        statements: &mut Statements,
    ) -> LocalId {
        let ty = Type::handle(class).with_const(true);
        let other = self.variable(other, span);
        let handle = self.as_handle(other);
        let handle = self.node(handle);
        let (local, initial) =
            (self.add_temporary(ty, span), Some(self.add_expr(ExprKind::Downcast(handle), ty, span)));
        statements.push(self.add_stmt(StmtKind::Declare { local, initial }, span));
        let [cast, null] = [ExprKind::Local(local), ExprKind::Zero].map(|kind| self.add_expr(kind, ty, span));
        let condition = self.add_expr(ExprKind::Compare(Comparison::Eq, cast, null), Type::BOOL, span);
        let then = self.add_stmt(StmtKind::Raise(MISMATCH), span);
        statements.push(self.add_stmt(StmtKind::If { condition, then, otherwise: None }, span));
        local
    }

    /// A field that is an object without `opAssign` keeps its value.
    fn assign_field(&mut self, this: LocalId, source: LocalId, index: u32, span: Span) -> Option<Operand> {
        let ty = self.cx.registry[self.body[this].ty.id].fields[index as usize].ty;
        let assign =
            if self.cx.registry.is_object(ty) { Some(self.cx.registry[ty.id].behaviours.assign?) } else { None };
        let [target, source] = [this, source].map(|local| self.field_of(local, index, span));
        Some(match assign {
            Some(assign) => self.call_as_owner(assign, Receiver::Last(target), source, span),
            None => self.store(target, source, span),
        })
    }

    /// A private `opAssign` is used too.
    fn call_as_owner(&mut self, assign: FuncId, target: Receiver, source: Operand, span: Span) -> Operand {
        let class = std::mem::replace(&mut self.scope.class, self.cx.registry[assign].owner);
        let call = self.call_assignment(assign, target, source, span);
        self.scope.class = class;
        call
    }

    fn field_of(&mut self, object: LocalId, index: u32, span: Span) -> Operand {
        let object = self.variable(object, span);
        self.field(object, index, span)
    }
}
