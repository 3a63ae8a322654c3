//! `return`, and the rules for returning a reference.

use ophan_syntax::{Diagnostic, Span, ast};
use ophan_types::{Passing, Type, TypeId};

use super::BodyChecker;
use super::operand::{Form, Operand, Storage};
use super::overloads::Routine;
use crate::tree::{Argument, Callee, Expr, ExprKind, LocalId, Statements, StmtKind};

impl BodyChecker<'_, '_> {
    pub(super) fn return_statement(&mut self, value: Option<ast::ExprId>, span: Span) -> StmtKind {
        self.note_return();
        let signature = self.function.map(|function| &self.cx.registry[function].signature);
        let (ty, is_reference) =
            signature.map_or((Type::VOID, false), |signature| (signature.result, signature.returns_reference));
        let first_node = self.body.exprs.len();
        let value = match value.map(|value| self.expr(value)) {
            None if ty.is_void() || ty.id == TypeId::ERROR => return StmtKind::Return(None),
            None => self.fail(span, format!("this function must return a value of type `{}`", self.cx.type_name(ty))),
            Some(_) if ty.is_void() => self.fail(span, "a `void` function cannot return a value"),
            Some(value) if is_reference => {
                let place = self.returned_reference(value, ty, first_node, span);
                let place = Some(self.node(place));
                let mut statements =
                    if self.cx.options.unsafe_references { Statements::new() } else { self.end_local_objects(span) };
                statements.push(self.add_stmt(StmtKind::Return(place), span));
                return StmtKind::Block(statements);
            }
            Some(value) => {
                let value = self.convert(value, ty);
                self.owned(value)
            }
        };
        StmtKind::Return(Some(self.node(value)))
    }

    /// Local objects die before a returned reference is found, so that no destructor can invalidate it.
    fn end_local_objects(&mut self, span: Span) -> Statements {
        let holds_object = |&local: &LocalId| {
            self.cx.registry.is_object(Type::of(self.body[local].ty.id)) && !self.body.params.contains(&local)
        };
        let locals: Vec<_> = self.locals.ids().rev().filter(holds_object).collect();
        let end = |local| {
            let variable = self.variable(local, span);
            let null = self.temporary(ExprKind::Zero, Type::handle(variable.ty.id), span);
            let assignment = self.store(variable, null, span);
            self.effect(assignment)
        };
        locals.into_iter().map(end).collect()
    }

    /// The nodes from `first_node` on are those of `value`.
    fn returned_reference(&mut self, value: Operand, ty: Type, first_node: usize, span: Span) -> Operand {
        let value = self.read(value);
        if value.is_error() || ty.id == TypeId::ERROR {
            return Operand::error(span);
        }
        let is_same_type = (value.ty.id, value.ty.is_handle) == (ty.id, ty.is_handle)
            && (!ty.is_handle || value.ty.is_const == ty.is_const);
        let problem = match value.storage() {
            Storage::Temporary | Storage::Constructed if !self.is_string_literal(&value) => "a temporary value",
            Storage::Variable(local) if !self.outlives_call(local) => "a local variable or a parameter",
            Storage::LocalPart => "a local variable or a parameter",
            _ if !is_same_type || value.ty.is_read_only() && !ty.is_read_only() => {
                let (from, to) = (self.describe(&value), self.cx.type_name(ty));
                return self.fail(span, format!("cannot return {from} as a reference to `{to}`"));
            }
            _ if !self.cx.options.unsafe_references
                && self.body.exprs[first_node..].iter().any(|node| self.needs_cleanup(node)) =>
            {
                "something that depends on a local or temporary object"
            }
            _ => return value,
        };
        let diagnostic = Diagnostic::error(span, format!("cannot return a reference to {problem}"));
        self.reject(diagnostic.with_note("a returned reference must be to a global or to a member of `this`"))
    }

    fn is_string_literal(&self, operand: &Operand) -> bool {
        matches!(operand.form, Form::Node(id, _) if matches!(self.body[id].kind, ExprKind::String(_)))
    }

    /// `this`, or a reference parameter that is a number or unsafe.
    fn outlives_call(&self, local: LocalId) -> bool {
        let position = self.body.params.iter().position(|&param| param == local);
        let passing =
            self.function.zip(position).map(|(function, at)| self.cx.registry[function].signature.params[at].passing);
        let is_number = self.cx.registry.primitive(self.body[local].ty.id).is_some();
        Some(local) == self.body.this
            || passing
                .is_some_and(|passing| passing != Passing::Value && (is_number || self.cx.options.unsafe_references))
    }

    /// Whether the node uses an object that dies, or an output that is written, before the caller has the reference.
    fn needs_cleanup(&self, node: &Expr) -> bool {
        let is_object = self.cx.has_members(node.ty.id);
        match &node.kind {
            ExprKind::Local(local) => is_object && Some(*local) != self.body.this && !self.body.params.contains(local),
            ExprKind::New(_) => true,
            ExprKind::Call(call) => {
                let routine = match call.callee {
                    Callee::Direct(id) | Callee::Virtual(id) => Routine::Function(id),
                    Callee::Handle(handle) => Routine::Funcdef(self.body[handle].ty.id),
                };
                let gives_reference = self.signature(routine).returns_reference;
                let is_kept = |arg: &Argument| match *arg {
                    Argument::In(value) => gives_reference && self.cx.has_members(self.body[value].ty.id),
                    Argument::Reference(_) => false,
                    Argument::Out { .. } => gives_reference,
                };
                is_object && !gives_reference || call.args.iter().any(is_kept)
            }
            _ => false,
        }
    }
}
