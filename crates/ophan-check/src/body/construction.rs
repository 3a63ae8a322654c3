//! Makes new values: by default, from arguments, as a copy, or from the initial value of a variable.

use ophan_syntax::{Diagnostic, Span, ast};
use ophan_types::{FuncId, Type, TypeId, TypeKind};
use smallvec::smallvec;

use super::BodyChecker;
use super::arguments::Arg;
use super::calls::Receiver;
use super::operand::{Bindings, Form, Operand, Storage};
use super::overloads::Routine;
use super::ranking::{Request, Target, cost};
use crate::symbols::Functions;
use crate::tree::{Argument, Arguments, ExprKind};

impl<'a> BodyChecker<'_, 'a> {
    /// `Type(args)`, which converts if the type is a number or a funcdef.
    pub(super) fn construct_expression(&mut self, mut ty: Type, args: &[ast::Argument], span: Span) -> Operand {
        let mut args = self.arguments(args);
        ty.is_handle &= !self.cx.is_implicit_handle(ty.id);
        self.check_shared_type(ty.id, span);
        let is_funcdef = self.cx.registry.funcdef(ty.id).is_some();
        if ty.id == TypeId::ERROR {
            return Operand::error(span);
        } else if ty.is_handle {
            let hint = format!("write `cast<{}>(…)` to convert one", self.cx.type_name(Type::of(ty.id)));
            return self.reject(Diagnostic::error(span, "a handle cannot be constructed").with_hint(hint));
        } else if is_funcdef || self.cx.registry.primitive(ty.id).is_some() {
            let (Some(Arg { name: None, value }), []) = (args.pop(), &args[..]) else {
                return self.fail(span, format!("a conversion to `{}` takes one value", self.cx.type_name(ty)));
            };
            let target = Target::explicit(Type { is_handle: is_funcdef, ..Type::of(ty.id) }, Request::Conversion);
            let converted = self.convert_to(Operand { span, ..value }, target);
            return self.rvalue(converted);
        }
        let ty = self.cx.require_storable(ty, span);
        if let [Arg { name: None, value }] = &args[..]
            && self.best_overloads(&self.cx.registry[ty.id].constructors, None, &args).len() != 1
            && (self.cx.registry.is_object(ty) || self.plan(value, Target::value(ty)).is_none())
            && let target = Target::explicit(Type::of(ty.id), Request::Conversion)
            && let Some(plan) = self.plan(value, target).filter(|plan| plan.cost > cost::NONE)
        {
            let converted = self.apply(args.remove(0).value, plan, target);
            let is_upcast = plan.cost == cost::REFERENCE_CAST;
            let converted = if is_upcast { converted } else { self.owned(converted) };
            return self.rvalue(converted);
        }
        self.after_void_argument(args, |this, args| this.construct(ty, args, span))
    }

    /// The operand's value, in a node that is not a place if it is not an object.
    pub(super) fn rvalue(&mut self, operand: Operand) -> Operand {
        if self.cx.registry.is_object(operand.ty) || operand.storage().is_temporary() {
            return operand;
        }
        self.snapshot(operand)
    }

    /// A copy of a value, which can be changed without touching the place that it came from.
    pub(super) fn snapshot(&mut self, operand: Operand) -> Operand {
        let (span, mut bindings) = (operand.span, Bindings::new());
        let local = self.bind(operand, &mut bindings);
        let ty = &mut self.body.locals[local.index()].ty;
        ty.is_const &= ty.is_handle;
        let copy = self.variable(local, span);
        self.within(bindings, copy).stored(Storage::Temporary)
    }

    /// Strings and plain values need no constructor to be copied, or to start as zeros.
    pub(super) fn construct(&mut self, ty: Type, mut args: Vec<Arg<'a>>, span: Span) -> Operand {
        let (ty, def) = (Type::of(ty.id), &self.cx.registry[ty.id]);
        let constructors = Functions::from_slice(&def.constructors);
        if ty.id == TypeId::ERROR {
            return Operand::error(span);
        } else if !self.cx.registry.is_object(ty) {
            let has_constructor = !self.best_overloads(&constructors, None, &args).is_empty();
            match &args[..] {
                [] if !has_constructor || ty.id == TypeId::STRING => return self.temporary(ExprKind::Zero, ty, span),
                [Arg { name: None, value }]
                    if value.ty.id == ty.id || !has_constructor && self.plan(value, Target::value(ty)).is_some() =>
                {
                    let value = self.convert(args.remove(0).value, ty);
                    return self.snapshot(value);
                }
                _ => {}
            }
        }
        if constructors.is_empty() {
            let is_broken = args.iter().any(|arg| arg.value.is_error());
            let message = format!("`{}` has no constructor that takes these arguments", self.cx.type_name(ty));
            return if is_broken { Operand::error(span) } else { self.fail(span, message) };
        }
        match self.resolve(&constructors, None, &args, span) {
            Some(constructor) => self.call_constructor(constructor, args, span),
            None => Operand::error(span),
        }
    }

    pub(super) fn call_constructor(&mut self, constructor: FuncId, args: Vec<Arg<'a>>, span: Span) -> Operand {
        let args = self.pass_all(Routine::Function(constructor), args, span);
        self.emit_constructor(constructor, args, span)
    }

    fn emit_constructor(&mut self, constructor: FuncId, args: Arguments, span: Span) -> Operand {
        if let Some(class) = self.cx.registry[constructor].owner {
            self.cx.require_storable(Type::of(class), span);
        }
        let made = self.emit_call(constructor, Receiver::None, args, span);
        self.as_object(made).stored(Storage::Constructed)
    }

    /// The constructor without parameters, or else the first that has a default for each.
    pub(super) fn default_constructor(&self, id: TypeId) -> Option<FuncId> {
        let def = &self.cx.registry[id];
        let needs_nothing =
            |&id: &FuncId| self.cx.registry[id].signature.params.iter().all(|param| param.default.is_some());
        def.behaviours.default_constructor.or_else(|| def.constructors.iter().copied().find(needs_nothing))
    }

    /// What a variable starts as, unless that is all zeros.
    pub(super) fn default_unless_zero(&mut self, ty: Type, span: Span) -> Option<Operand> {
        let constructor = self.default_constructor(ty.id).filter(|_| !ty.is_handle && ty.id != TypeId::STRING);
        match constructor {
            Some(constructor) => Some(self.call_constructor(constructor, Vec::new(), span)),
            None if self.cx.registry.is_object(ty) => {
                Some(self.fail(span, format!("`{}` has no default constructor", self.cx.type_name(Type::of(ty.id)))))
            }
            None => None,
        }
    }

    pub(super) fn default_value(&mut self, ty: Type, span: Span) -> Operand {
        self.default_unless_zero(ty, span).unwrap_or_else(|| self.temporary(ExprKind::Zero, ty, span))
    }

    /// A new object equal to `source`: by the copy constructor, or else by default construction and assignment.
    pub(super) fn copy(&mut self, source: Operand) -> Operand {
        let (ty, span) = (Type::of(source.ty.id), source.span);
        if let Some(constructor) = self.cx.registry[ty.id].behaviours.copy_constructor {
            if self.cx.registry[constructor].traits.is_explicit {
                let message =
                    format!("this needs a copy, but `{}`'s copy constructor is `explicit`", self.cx.type_name(ty));
                return self.reject(self.cx.with_declaration(
                    Diagnostic::error(span, message),
                    constructor,
                    "declared here",
                ));
            }
            let args = smallvec![self.pass_original(source, constructor)];
            return self.emit_constructor(constructor, args, span);
        }
        let (Some(assign), Some(_)) = (self.cx.registry[ty.id].behaviours.assign, self.default_constructor(ty.id))
        else {
            let message = format!("this needs a copy, but `{}` cannot be copied", self.cx.type_name(ty));
            let note = "that takes a copy constructor, or a default constructor and `opAssign`";
            return self.reject(Diagnostic::error(span, message).with_note(note));
        };
        self.default_then(ty, span, |this, copy| this.call_assignment(assign, Receiver::Last(copy), source, span))
    }

    /// What makes copies gets the original whatever its parameter says, or it would need a copy first.
    pub(super) fn pass_original(&mut self, source: Operand, copier: FuncId) -> Argument {
        let (ty, _) = self.param(Routine::Function(copier), 0);
        let source = self.view_as(source, ty);
        Argument::In(self.node(source))
    }

    pub(super) fn call_assignment(&mut self, assign: FuncId, target: Receiver, source: Operand, span: Span) -> Operand {
        let args = smallvec![self.pass_original(source, assign)];
        self.emit_call(assign, target, args, span)
    }

    /// A new default value, after `change` has been evaluated on it.
    fn default_then(&mut self, ty: Type, span: Span, change: impl FnOnce(&mut Self, Operand) -> Operand) -> Operand {
        let (fresh, mut bindings) = (self.default_value(ty, span), Bindings::new());
        if fresh.is_error() {
            return fresh;
        }
        let local = self.bind(fresh, &mut bindings);
        let target = self.variable(local, span);
        let effect = change(self, target);
        let effects = vec![self.node(effect)];
        let result = self.sequence(effects, local, span);
        self.within(bindings, result)
    }

    /// What `Type name = value` gives the variable. `is_written_as_handle` tells `ref@` from `ref`.
    pub(super) fn initial_value(
        &mut self,
        ty: Type,
        value: Operand,
        is_written_as_handle: bool,
        span: Span,
    ) -> Operand {
        if ty.is_handle || !self.cx.has_members(ty.id) || value.is_error() {
            return self.convert(value, ty);
        } else if let Form::List(list) = value.form {
            return self.list(ty, list);
        }
        let (ty, value) = (Type::of(ty.id), self.get_property(value));
        let is_same = value.ty.id == ty.id && !value.ty.is_handle;
        if is_same && (!self.cx.registry.is_object(ty) || value.storage().is_temporary() && self.is_silent_to_copy(ty))
        {
            return value;
        } else if value.is_null()
            && matches!(self.cx.registry[ty.id].kind, TypeKind::Class)
            && self.cx.registry[ty.id].behaviours.assign.is_some()
        {
            let diagnostic = Diagnostic::warning(value.span, "an object cannot be `null`, so this raises an exception");
            self.cx.report(diagnostic.with_hint(format!("declare a handle: `{}@`", self.cx.type_name(ty))));
            let null = self.convert(value, Type::handle(ty.id));
            return self.as_object(null);
        }
        // A handle, which `Type(…)` counts as, is assigned to a default object rather than copied from.
        let is_copy = is_same
            && !self.cx.acts_as_handle(ty.id)
            && (value.storage() != Storage::Constructed || !self.cx.supports_handles(ty.id));
        let is_implicit = |id: FuncId| {
            let (param, passing) = self.param(Routine::Function(id), 0);
            !self.cx.registry[id].traits.is_explicit
                && !param.is_handle
                && self.argument_cost(&value, (param, passing)).is_some()
        };
        if is_copy && self.cx.registry[ty.id].behaviours.copy_constructor.is_some_and(is_implicit) {
            return self.copy(value);
        }
        self.default_then(ty, span, |this, target| {
            this.assign(target.explicit_handle(is_written_as_handle), value, span)
        })
    }

    /// As [`Self::initial_value`], for a field or a global, which takes a temporary object as it is.
    pub(super) fn lasting_value(
        &mut self,
        ty: Type,
        value: Operand,
        is_written_as_handle: bool,
        span: Span,
    ) -> Operand {
        let value = self.get_property(value);
        if self.cx.registry.is_object(ty)
            && self.cx.registry.is_object(value.ty)
            && value.ty.id == ty.id
            && value.storage().is_temporary()
        {
            return value;
        }
        self.initial_value(ty, value, is_written_as_handle, span)
    }

    /// Whether no script code runs when a value of the type is copied, so that leaving a copy out shows nowhere.
    fn is_silent_to_copy(&self, ty: Type) -> bool {
        let def = &self.cx.registry[ty.id];
        let mut arguments = def.instance_of.iter().flat_map(|(_, arguments)| arguments);
        !self.cx.registry.is_object(ty)
            || matches!(def.kind, TypeKind::Host) && arguments.all(|&ty| self.is_silent_to_copy(ty))
    }
}
