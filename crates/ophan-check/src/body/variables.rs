//! The declarations of variables, local and global, and the values of enums.

use ophan_syntax::ast::{self, Initializer};
use ophan_syntax::{Diagnostic, Span};
use ophan_types::{GlobalId, Primitive, Type, TypeId, numeric};
use smallvec::smallvec;

use super::BodyChecker;
use super::operand::{Form, Operand, Storage};
use crate::context::Context;
use crate::lookup::Scope;
use crate::tree::{Body, ExprKind, Statements, StmtKind};
use crate::type_names::{Auto, Declared};

pub(crate) enum GlobalValue {
    Zero,
    Number(u64),
    /// The body of a function that assigns the global.
    Computed(Body),
}

/// Also gives an `auto` global its type.
pub(crate) fn global_value<'a>(
    cx: &mut Context<'a>,
    scope: Scope<'a>,
    id: GlobalId,
    declared: Declared,
    written: ast::TypeId,
    syntax: &ast::Declarator,
) -> GlobalValue {
    let span = syntax.name.span;
    let mut checker = BodyChecker::new(cx, scope, None, span);
    let (ty, value) = match declared {
        Declared::Auto(auto) => checker.auto_variable(auto, syntax),
        Declared::Type(ty) => (ty, checker.declared_value(ty, written, syntax, true)),
    };
    checker.cx.registry[id].ty = ty;
    match value {
        None => GlobalValue::Zero,
        Some(Operand { form: Form::Constant(bits), .. }) => GlobalValue::Number(bits),
        Some(value) => {
            let global = checker.make(ExprKind::Global(id), ty, Storage::Lasting, span);
            let assignment = checker.store(global, value, span);
            let statements = smallvec![checker.effect(assignment)];
            GlobalValue::Computed(checker.finish(statements, span))
        }
    }
}

pub(crate) fn enum_value<'a>(cx: &mut Context<'a>, scope: Scope<'a>, id: TypeId, expr: ast::ExprId) -> i64 {
    let (span, underlying) = (scope.ast[expr].span, cx.registry.primitive(id).unwrap_or(Primitive::Int));
    let mut checker = BodyChecker::new(cx, scope, None, span);
    checker.enclosing_enum = Some(id);
    let value = checker.expr(expr);
    let value = checker.convert(value, Type::of(underlying.id()));
    if value.bits().is_none() && !value.is_error() {
        checker.cx.error(span, "the value of an enum must be a constant");
    }
    numeric::to_integer(underlying, value.bits().unwrap_or(0))
}

impl BodyChecker<'_, '_> {
    /// With `auto`, the first variable decides the type of the others.
    pub(super) fn local_variables(&mut self, variables: &ast::Variables, statements: &mut Statements) {
        let mut declared = self.cx.resolve_declared(&self.scope, variables.ty);
        for syntax in &variables.declarators {
            let span = syntax.name.span;
            self.check_variable_name(syntax.name);
            let (local, value) = match declared {
                Declared::Auto(auto) => {
                    let (ty, value) = self.auto_variable(auto, syntax);
                    declared = Declared::Type(ty);
                    (self.declare_local(syntax.name, ty), value)
                }
                Declared::Type(ty) => {
                    (self.declare_local(syntax.name, ty), self.declared_value(ty, variables.ty, syntax, false))
                }
            };
            let ty = self.body[local].ty;
            self.check_shared_type(ty.id, span);
            self.locals.make_latest_constant(value.as_ref().and_then(Operand::bits).filter(|_| ty.is_const));
            let (needs_itself, is_object) = (self.locals.is_latest_mentioned(), self.cx.registry.is_object(ty));
            if needs_itself && is_object {
                let message =
                    format!("`{}` is used before it is built, which raises an exception", self.text(syntax.name));
                self.cx.warn(span, message);
            }
            match value {
                Some(value) if needs_itself && !is_object => {
                    statements.push(self.add_stmt(StmtKind::Declare { local, initial: None }, span));
                    let variable = self.variable(local, span);
                    let assignment = self.store(variable, value, span);
                    statements.push(self.effect(assignment));
                }
                _ => {
                    if value.is_none() && self.cx.registry.primitive(ty.id).is_some() {
                        self.locals.mark_unassigned(local);
                    }
                    let initial = value.map(|value| self.node(value));
                    statements.push(self.add_stmt(StmtKind::Declare { local, initial }, span));
                }
            }
        }
    }

    fn check_variable_name(&mut self, name: ast::Ident) {
        let (text, path) = (self.text(name), &self.cx.symbols[self.scope.namespace].path);
        if self.cx.checker.host.entry_at(path, text).is_some_and(|entry| entry.ty.is_some()) {
            self.cx.report_conflict(name.span, text, "a type", None);
        }
    }

    /// What a variable or field starts as, unless that is all zeros. A field or global `is_lasting`.
    pub(super) fn declared_value(
        &mut self,
        ty: Type,
        written: ast::TypeId,
        syntax: &ast::Declarator,
        is_lasting: bool,
    ) -> Option<Operand> {
        let span = syntax.name.span;
        Some(match &syntax.init {
            None => return self.default_unless_zero(ty, span),
            Some(Initializer::Arguments(args)) => {
                let args = self.arguments(args);
                if ty.is_handle || !self.cx.has_members(ty.id) && ty.id != TypeId::ERROR {
                    let diagnostic =
                        Diagnostic::error(span, format!("`{}` has no constructors", self.cx.type_name(ty)));
                    return Some(self.reject(diagnostic.with_hint("give it a value with `=`")));
                }
                self.construct(ty, args, span)
            }
            Some(Initializer::Value(value)) => {
                let (value, is_handle) = (self.expr(*value), self.is_written_as_handle(written));
                if is_lasting {
                    self.lasting_value(ty, value, is_handle, span)
                } else {
                    self.initial_value(ty, value, is_handle, span)
                }
            }
        })
    }

    pub(super) fn is_written_as_handle(&self, ty: ast::TypeId) -> bool {
        matches!(self.scope.ast[ty].kind, ast::TypeKind::Handle { .. })
    }

    fn auto_variable(&mut self, auto: Auto, syntax: &ast::Declarator) -> (Type, Option<Operand>) {
        let span = syntax.name.span;
        let value = match &syntax.init {
            Some(Initializer::Value(value)) => self.expr(*value),
            _ => self.fail(span, "`auto` needs an initial value to take its type from"),
        };
        let (ty, value) = self.inferred(auto, value, span);
        (ty, Some(value))
    }

    /// The type that `auto` stands for, which is a handle wherever it can be, and the value as that type.
    pub(super) fn inferred(&mut self, auto: Auto, value: Operand, span: Span) -> (Type, Operand) {
        let mut value = match value.form {
            Form::Functions(_) | Form::Null => {
                self.fail(span, format!("`auto` cannot take its type from {}", self.describe(&value)))
            }
            _ => self.read(value),
        };
        let id = value.ty.id;
        let ty = if self.cx.supports_handles(id) {
            let is_const = value.ty.is_const
                || auto.is_const && (auto.is_handle || !value.ty.is_handle && value.storage() != Storage::Constructed);
            Type { is_const_handle: auto.is_const && !is_const, ..Type::handle(id).with_const(is_const) }
        } else if auto.is_handle && !self.cx.acts_as_handle(id) && !value.is_error() {
            value = self.fail(span, format!("there are no handles to {}", self.describe(&value)));
            Type::ERROR
        } else {
            let stays_const = value.ty.is_const && self.cx.has_members(id);
            self.cx.require_storable(Type::of(id).with_const(auto.is_const || stays_const), span)
        };
        let is_handle_like = self.cx.acts_as_handle(id);
        (ty, self.initial_value(ty, value, is_handle_like, span))
    }
}
