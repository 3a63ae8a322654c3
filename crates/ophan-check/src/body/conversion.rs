//! Builds the nodes of the conversions that [`ranking`](super::ranking) plans.

use ophan_syntax::{Diagnostic, Span, ast};
use ophan_types::numeric::Comparison;
use ophan_types::{FuncId, Type, TypeId};
use smallvec::smallvec;

use super::BodyChecker;
use super::arguments::Arg;
use super::calls::Receiver;
use super::operand::{Bindings, Form, Operand, Storage};
use super::ranking::{Plan, Request, Step, Target, gives_anything};
use crate::tree::{Argument, ExprKind};

impl BodyChecker<'_, '_> {
    /// Converts implicitly. An object is not copied, and stays `const` if it was.
    #[inline(always)]
    pub(super) fn convert(&mut self, operand: Operand, ty: Type) -> Operand {
        self.convert_to(operand, Target::value(ty))
    }

    #[inline(always)]
    pub(super) fn convert_to(&mut self, operand: Operand, to: Target) -> Operand {
        if operand.ty.id == to.ty.id && operand.primitive().is_some() {
            operand
        } else {
            self.convert_as_planned(operand, to)
        }
    }

    fn convert_as_planned(&mut self, operand: Operand, to: Target) -> Operand {
        match self.plan(&operand, to) {
            Some(plan) => self.apply(operand, plan, to),
            None => self.cannot_convert(operand, to),
        }
    }

    fn cannot_convert(&mut self, operand: Operand, to: Target) -> Operand {
        let is_ambiguous =
            matches!(operand.form, Form::EnumValues(_)) && self.cx.registry.primitive(to.ty.id).is_some();
        if is_ambiguous || matches!(operand.form, Form::Discard) {
            return self.read(operand);
        }
        let (from, name) = (self.describe(&operand), self.cx.type_name(to.ty));
        let span = self.blamed_span(&operand);
        let mut diagnostic = Diagnostic::error(span, format!("cannot convert {from} to `{name}`"));
        let bare = self.cx.type_name(Type::of(to.ty.id));
        let would_work = |request| to.request != request && self.plan(&operand, Target { request, ..to }).is_some();
        if to.ty.is_handle && would_work(Request::Cast) {
            diagnostic = diagnostic.with_hint(format!("write `cast<{bare}>(…)`, which gives `null` for another type"));
        } else if would_work(Request::Conversion) {
            diagnostic = diagnostic.with_hint(format!("write `{bare}(…)` to convert it explicitly"));
        } else if let Some(signature) = self.cx.registry.funcdef(to.ty.id) {
            diagnostic =
                diagnostic.with_note(format!("the funcdef is `{}`", self.cx.registry.signature_text(&bare, signature)));
        }
        self.reject(diagnostic)
    }

    pub(super) fn apply(&mut self, operand: Operand, plan: Plan, to: Target) -> Operand {
        let operand = self.get_property(operand);
        let span = operand.span;
        if operand.is_error() || to.ty.id == TypeId::ERROR {
            return Operand::error(span);
        } else if to.ty.id == TypeId::ANY {
            return self.as_anything(operand);
        }
        let converted = match (plan.step, operand.form) {
            (Step::Function(function), _) => self.function_handle(function, to.ty.id, span),
            (Step::Delegate(method), Form::Method(object, _)) => self.delegate(*object, method, to.ty.id, span),
            (Step::Direct, Form::Null) => self.temporary(ExprKind::Zero, to.ty, span),
            (Step::Direct, Form::List(list)) => self.list(to.ty, list),
            (Step::Direct, Form::Lambda(lambda, _)) => self.lambda_handle(lambda, to.ty.id),
            (Step::Direct, Form::EnumValues(values)) => {
                let bits = values.iter().find(|&&(id, _)| id == to.ty.id).map_or(0, |&(_, bits)| bits);
                Operand::constant(to.ty.id, bits, span)
            }
            (step, form) => self.take_step(Operand { form, ..operand }, step, to),
        };
        if self.cx.registry.primitive(to.ty.id).is_some() {
            return self.convert_number(converted, to.ty.id, to.request == Request::Conversion);
        }
        self.view_as(converted, to.ty)
    }

    fn take_step(&mut self, mut operand: Operand, step: Step, to: Target) -> Operand {
        let span = operand.span;
        match step {
            Step::Downcast => {
                let handle = self.as_handle(operand);
                let handle = self.node(handle);
                self.temporary(ExprKind::Downcast(handle), to.ty, span)
            }
            Step::Cast(method) if self.returns_copy(method) && self.cx.supports_handles(operand.ty.id) => {
                let diagnostic = Diagnostic::error(span, "a cast operator must return a handle or a reference");
                self.reject(self.cx.with_declaration(diagnostic, method, "this returns a copy"))
            }
            Step::Cast(method) if operand.ty.is_handle && self.cx.supports_handles(to.ty.id) => {
                self.cast_unless_null(operand, method, to.ty)
            }
            Step::Cast(method) | Step::Conversion(method) => self.call_conversion(operand, method, to.ty),
            Step::Constructor(constructor) => {
                if self.cx.acts_as_handle(to.ty.id) && self.cx.supports_handles(operand.ty.id) {
                    operand = self.as_handle(operand).explicit_handle(true);
                }
                self.call_constructor(constructor, vec![Arg::positional(operand)], span)
            }
            Step::Direct | Step::Number | Step::Function(_) | Step::Delegate(_) => operand,
        }
    }

    fn returns_copy(&self, method: FuncId) -> bool {
        let signature = &self.cx.registry[method].signature;
        !signature.result.is_void() && !signature.result.is_handle && !signature.returns_reference
    }

    /// The same object or handle, as `ty`, which it is known to fit.
    pub(super) fn view_as(&mut self, mut operand: Operand, ty: Type) -> Operand {
        let (span, storage) = (operand.span, operand.storage());
        if operand.is_error() {
            return operand;
        } else if operand.ty.is_handle && !ty.is_handle {
            let object = Type::of(operand.ty.id).with_const(operand.ty.is_const);
            let handle = self.node(operand);
            operand = self.make(ExprKind::Dereference(handle), object, Storage::Lasting, span);
        }
        if ty.is_handle && (operand.ty.id, operand.ty.is_handle, operand.ty.is_const) != (ty.id, true, ty.is_const) {
            let node = self.node(operand);
            self.temporary(ExprKind::Retype(node), Type::handle(ty.id).with_const(ty.is_const), span)
        } else if operand.ty.id != ty.id {
            let ty = Type::of(ty.id).with_const(operand.ty.is_const);
            let storage = if storage.is_temporary() { operand.storage() } else { Storage::Lasting };
            let node = self.node(operand);
            self.make(ExprKind::Retype(node), ty, storage, span)
        } else {
            operand
        }
    }

    /// A handle to the operand if it is an object that can have one, or else the operand.
    pub(super) fn as_handle(&mut self, operand: Operand) -> Operand {
        let ty = Type::handle(operand.ty.id).with_const(operand.ty.is_const);
        if self.cx.supports_handles(ty.id) { self.view_as(operand, ty) } else { operand }
    }

    /// The object behind the operand if it is a handle, or else the operand.
    pub(super) fn as_object(&mut self, operand: Operand) -> Operand {
        let ty = Type::of(operand.ty.id);
        self.view_as(operand, ty)
    }

    /// A `?` parameter gets a handle only where the script writes `@`, or where there is nothing else to give.
    fn as_anything(&mut self, operand: Operand) -> Operand {
        let operand = self.as_function_of_any_type(operand);
        let operand = self.read(operand);
        if self.passes_as_handle(&operand) { operand } else { self.as_object(operand) }
    }

    pub(super) fn passes_as_handle(&self, operand: &Operand) -> bool {
        let id = operand.ty.id;
        operand.is_explicit_handle
            || operand.is_null()
            || self.cx.registry.funcdef(id).is_some()
            || self.cx.is_implicit_handle(id)
    }

    fn cast_unless_null(&mut self, handle: Operand, method: FuncId, ty: Type) -> Operand {
        let (span, from, mut bindings) = (handle.span, handle.ty, Bindings::new());
        let local = self.bind(handle, &mut bindings);
        let [tested, null] = [ExprKind::Local(local), ExprKind::Zero].map(|kind| self.add_expr(kind, from, span));
        let condition = self.add_expr(ExprKind::Compare(Comparison::Ne, tested, null), Type::BOOL, span);
        let object = self.variable(local, span);
        let result = self.call_conversion(object, method, ty);
        let result = self.as_handle(result);
        let ty = result.ty;
        let (then, otherwise) = (self.node(result), self.add_expr(ExprKind::Zero, ty, span));
        let choice = self.temporary(ExprKind::Conditional { condition, then, otherwise }, ty, span);
        self.within(bindings, choice)
    }

    /// Calls `T method()`, or `void method(?&out)` with an output of type `ty`.
    pub(super) fn call_conversion(&mut self, object: Operand, method: FuncId, ty: Type) -> Operand {
        let span = object.span;
        if !gives_anything(&self.cx.registry[method].signature) {
            return self.call_function(method, Receiver::Last(object), Vec::new(), span);
        }
        // The output is kept in a second temporary, by handle if it is an object, so that it is not copied.
        let ty = Type { is_const: ty.is_const && ty.is_handle, is_const_handle: false, ..ty };
        let is_object = self.cx.registry.is_object(ty);
        let kept = if is_object { Type::handle(ty.id) } else { ty };
        let (temporary, result) = (self.add_temporary(ty, span), self.add_temporary(kept, span));
        let initial = self.initial_output(ty, span);
        let mut value = self.add_expr(ExprKind::Local(temporary), ty, span);
        if is_object {
            value = self.add_expr(ExprKind::Retype(value), kept, span);
        }
        let place = self.add_expr(ExprKind::Local(result), kept, span);
        let write_back = Some(self.add_expr(ExprKind::Assign { place, value }, kept, span));
        let call = self.emit_call(
            method,
            Receiver::Last(object),
            smallvec![Argument::Out { temporary, initial, write_back }],
            span,
        );
        let effects = vec![self.node(call)];
        let zero = self.add_expr(ExprKind::Zero, kept, span);
        let output = self.sequence(effects, result, span);
        let output = self.within(Bindings::from_slice(&[(result, zero)]), output);
        self.view_as(output, ty).stored(Storage::Temporary)
    }

    /// `cast<Type>(operand)`
    pub(super) fn cast(&mut self, ty: ast::TypeId, operand: ast::ExprId, span: Span) -> Operand {
        let operand = self.expr(operand);
        let written = self.cx.resolve_type(&self.scope, ty);
        self.check_shared_type(written.id, span);
        let is_const = written.is_const || operand.ty.is_const && !self.cx.acts_as_handle(operand.ty.id);
        let target = if self.cx.supports_handles(written.id) {
            Type::handle(written.id).with_const(is_const)
        } else if written.id == TypeId::ERROR || self.cx.acts_as_handle(written.id) {
            written
        } else {
            let name = self.cx.type_name(written);
            let diagnostic = Diagnostic::error(
                self.scope.ast[ty].span,
                format!("`cast` gives a handle, and there are none to `{name}`"),
            );
            return self.reject(diagnostic.with_hint(format!("convert a value with `{name}(…)`")));
        };
        self.convert_to(Operand { span, ..operand }, Target::explicit(target, Request::Cast))
            .stored(Storage::Temporary)
            .explicit_handle(false)
    }

    /// `@operand`
    pub(super) fn handle_of(&mut self, operand: Operand, span: Span) -> Operand {
        let is_possible = self.cx.supports_handles(operand.ty.id) || self.cx.acts_as_handle(operand.ty.id);
        let handle = match operand.form {
            _ if operand.is_explicit_handle => return self.fail(span, "there are no handles to handles"),
            Form::Error | Form::Null | Form::Functions(_) | Form::Method(..) | Form::Lambda(..) => operand,
            Form::Property(_) if is_possible && !self.cx.acts_as_handle(operand.ty.id) => {
                Operand { ty: Type { is_handle: true, ..operand.ty }, ..operand }
            }
            Form::Property(_) if is_possible => operand,
            _ if is_possible || operand.is_error() || operand.is_null() => self.as_handle(operand),
            _ => return self.fail(span, format!("there are no handles to {}", self.describe(&operand))),
        };
        handle.explicit_handle(true)
    }
}
