//! Assignment in all its forms: of values, of handles, through operators and properties, and with `++` and `--`.

use ophan_syntax::ast::{self, BinaryOp, ExprKind as Syntax};
use ophan_syntax::{Diagnostic, Span};
use ophan_types::{Passing, Type, TypeId, numeric};

use super::BodyChecker;
use super::calls::Receiver;
use super::names::Meaning;
use super::operand::{Bindings, Form, Operand, Storage};
use super::operators::{Attempt, methods};
use super::properties::Property;
use super::ranking::Target;
use crate::tree::ExprKind;

impl BodyChecker<'_, '_> {
    /// `target = value` or `target op= value`
    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: ast::ExprId,
        value: ast::ExprId,
        span: Span,
    ) -> Operand {
        let (written, list) = (&self.scope.ast[target], value);
        let value = self.expr(value);
        if let Some(index) = self.field_awaiting_value(target) {
            match op {
                None => return self.initialise_field(index, value, span),
                Some(_) => self.keep_declared_value(index),
            }
        }
        let target = match (&written.kind, &value.form, op) {
            (Syntax::Name(path), Form::List(_), None) => match self.meaning(path, written.span, false) {
                Meaning::Type(id) => return self.list(Type::of(id), list),
                Meaning::Operand(operand) => operand,
                Meaning::BaseMethods(_) => self.expr(target),
            },
            _ => self.expr(target),
        };
        match op {
            None => self.assign(target, value, span),
            Some(op) => self.modify(target, op, value, span),
        }
    }

    pub(super) fn assign(&mut self, target: Operand, value: Operand, span: Span) -> Operand {
        let is_handle_assignment = target.is_explicit_handle || self.cx.is_implicit_handle(target.ty.id);
        match target.form {
            _ if target.is_error() || value.is_error() => Operand::error(span),
            Form::Property(property) if is_handle_assignment || !self.holds_handle(&property, target.ty) => {
                let takes_handle = |ty: Type| ty.is_handle || self.cx.acts_as_handle(ty.id);
                if target.is_explicit_handle
                    && property.setter().is_some_and(|setter| !takes_handle(self.setter_type(setter)))
                {
                    return self.fail(span, "this property's `set` accessor takes an object, not a handle");
                }
                self.set_property(*property, value, span)
            }
            Form::Property(_) | Form::Node(..) if self.cx.has_members(target.ty.id) && !is_handle_assignment => {
                let target = self.read(target);
                self.assign_object(target, value, span)
            }
            Form::Node(..) if self.cx.acts_as_handle(target.ty.id) => self.assign_handle_like(target, value, span),
            Form::Node(..) if target.ty.is_handle && !is_handle_assignment => self.reject(
                Diagnostic::error(span, "a function cannot be copied").with_hint("assign the handle: `@name = …`"),
            ),
            _ if !self.require_assignable(&target, span) => Operand::error(span),
            _ => {
                let value = self.convert(value, target.ty);
                self.store(target, value, span)
            }
        }
    }

    /// Without `@`, assigning to such a property assigns to the object that its getter gives.
    fn holds_handle(&self, property: &Property, ty: Type) -> bool {
        property.setter().map_or(ty, |setter| self.setter_type(setter)).is_handle
    }

    /// Writes a value of the target's type, or makes an object the one in that place.
    pub(super) fn store(&mut self, target: Operand, value: Operand, span: Span) -> Operand {
        let (ty, storage, is_explicit_handle) = (target.ty, target.storage().part(), target.is_explicit_handle);
        let value = self.node(value);
        let place = self.place(target);
        self.make(ExprKind::Assign { place, value }, ty, storage, span).explicit_handle(is_explicit_handle)
    }

    fn require_assignable(&mut self, target: &Operand, span: Span) -> bool {
        let message = match target.storage() {
            _ if target.is_error() => return false,
            _ if matches!(target.form, Form::Constant(_)) => "a constant cannot be changed".into(),
            Storage::Temporary | Storage::Constructed if target.is_explicit_handle && target.ty.is_handle => {
                "only a handle variable can be made to refer to another object".into()
            }
            Storage::Temporary | Storage::Constructed => "this is not a variable, so it cannot be changed".into(),
            _ if target.ty.is_read_only() => format!("this `{}` is read-only", self.cx.type_name(target.ty)),
            _ => return true,
        };
        let span = if self.cx.call_site.is_some() || target.storage().is_temporary() { target.span } else { span };
        self.cx.error(span, message);
        false
    }

    /// `=` on an object, a string or a plain value.
    fn assign_object(&mut self, target: Operand, value: Operand, span: Span) -> Operand {
        let ty = Type::of(target.ty.id);
        let is_object = self.cx.registry.is_object(ty);
        if target.is_error() {
            return target;
        } else if target.ty.is_const && (!is_object || !self.has_const_method(ty.id, "opAssign")) {
            return self.fail(span, format!("this `{}` is read-only", self.cx.type_name(ty.with_const(true))));
        } else if !is_object && value.ty.id == ty.id {
            return self.store(target, value, span);
        }
        let (target, value) = match self.try_operator("opAssign", None, target, value, false, span) {
            Attempt::Done(result) => return result,
            Attempt::NoMethod(target, value) => (target, value),
        };
        let assign = self.cx.registry[ty.id].behaviours.assign;
        if !is_object {
            let value = self.convert(value, ty);
            return self.store(target, value, span);
        }
        let Some(assign) = assign.filter(|_| !target.ty.is_const && !self.only_assigns_handles(ty.id)) else {
            let diagnostic = Diagnostic::error(
                span,
                format!("`{}` has no `opAssign` that takes {}", self.cx.type_name(ty), self.describe(&value)),
            );
            return self.reject(if target.ty.is_handle || self.cx.acts_as_handle(ty.id) {
                diagnostic.with_hint("to assign the handle, write `@` before it")
            } else {
                diagnostic
            });
        };
        if value.is_null() && target.ty.is_handle {
            return self.reject(
                Diagnostic::error(span, "an object cannot be `null`")
                    .with_hint("to clear the handle, write `@` before it"),
            );
        }
        // An object of a derived class is cut down to the target's declared class first.
        let is_derived = value.ty.id != ty.id && self.cx.registry.is_subtype(value.ty.id, ty.id);
        let value = self.convert_to(value, Target::parameter(ty.with_const(true), Passing::In));
        let value = if is_derived && self.can_copy(ty.id) && !self.cx.registry[ty.id].flags.is_abstract {
            self.owned(value)
        } else {
            value
        };
        let result = self.call_assignment(assign, Receiver::Last(target), value, span);
        if self.cx.registry[assign].traits.is_generated { self.view_as(result, ty) } else { result }
    }

    /// Whether `=` on the type needs `@` though it is no handle, as with `ref`.
    pub(super) fn only_assigns_handles(&self, id: TypeId) -> bool {
        self.cx.acts_as_handle(id) && self.cx.methods_named(id, "opAssign").is_empty()
    }

    fn has_const_method(&self, id: TypeId, name: &str) -> bool {
        self.cx.methods_named(id, name).iter().any(|&method| self.cx.registry[method].traits.is_const)
    }

    /// `@target = value` for a type such as `ref`.
    fn assign_handle_like(&mut self, target: Operand, value: Operand, span: Span) -> Operand {
        let mut value = self.read(value);
        if !value.is_explicit_handle && !self.cx.acts_as_handle(value.ty.id) {
            value = self.handle_of(value, span);
        }
        match self.try_operator("opHndlAssign", None, target, value, false, span) {
            Attempt::Done(result) => result,
            Attempt::NoMethod(target, value) => self.fail(
                span,
                format!("{} has no `opHndlAssign` that takes {}", self.describe(&target), self.describe(&value)),
            ),
        }
    }

    fn modify(&mut self, target: Operand, op: BinaryOp, value: Operand, span: Span) -> Operand {
        match target.form {
            _ if target.is_error() || value.is_error() => Operand::error(span),
            _ if target.is_explicit_handle => self.fail(span, format!("`{}=` cannot be used on a handle", op.as_str())),
            Form::Property(property) if !self.holds_handle(&property, target.ty) => {
                self.modify_property(*property, op, value, span)
            }
            _ if self.cx.has_members(target.ty.id) => {
                let name = methods(op).assigning;
                match self.try_operator(name, None, target, value, false, span) {
                    Attempt::Done(result) => result,
                    Attempt::NoMethod(target, value) => {
                        self.no_operator(&format!("{}=", op.as_str()), name, &target, &value, span)
                    }
                }
            }
            _ if !self.require_assignable(&target, span) => Operand::error(span),
            _ => {
                let mut bindings = Bindings::new();
                let value = self.evaluated_first(value, &mut bindings);
                let result = self.update(target, false, span, |this, current| {
                    let result = this.binary(op, current, value, span);
                    Operand { span, ..result }
                });
                self.within(bindings, result)
            }
        }
    }

    /// `++` or `--` on a number.
    pub(super) fn step(&mut self, target: Operand, op: BinaryOp, gives_old_value: bool, span: Span) -> Operand {
        let symbol = if op == BinaryOp::Add { "++" } else { "--" };
        let Some(primitive) =
            self.number(&target).filter(|primitive| primitive.id() == target.ty.id || gives_old_value)
        else {
            return self.fail(span, format!("`{symbol}` cannot be used on {}", self.describe(&target)));
        };
        let id = target.ty.id;
        let compute = |this: &mut Self, current| {
            let one = Operand::constant(primitive.id(), numeric::from_integer(primitive, 1), span);
            let result = this.binary(op, current, one, span);
            this.convert_number(result, id, true)
        };
        match target.form {
            Form::Property(property) if self.is_field(&property) => {
                self.update_field(*property, gives_old_value, span, compute)
            }
            Form::Property(_) => {
                let diagnostic = Diagnostic::error(span, format!("`{symbol}` cannot be used on a property"));
                self.reject(diagnostic.with_hint(format!("write `{}= 1`", op.as_str())))
            }
            _ if self.require_assignable(&target, span) => self.update(target, gives_old_value, span, compute),
            _ => Operand::error(span),
        }
    }

    /// Replaces the number in `target` by what `compute` makes of it.
    fn update(
        &mut self,
        target: Operand,
        gives_old_value: bool,
        span: Span,
        compute: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> Operand {
        let ty = target.ty;
        let storage = if gives_old_value { Storage::Temporary } else { target.storage().part() };
        let (place, current) = (self.node(target), self.add_temporary(ty, span));
        let operand = self.variable(current, span);
        let value = compute(self, operand);
        let value = self.convert(value, ty);
        let value = self.node(value);
        self.make(ExprKind::Modify { place, current, value, gives_old_value }, ty, storage, span)
    }
}
