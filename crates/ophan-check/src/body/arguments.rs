//! Turns a call's arguments into what the callee takes: in order, converted, copied, and with defaults filled in.

use ophan_syntax::{Diagnostic, Span, ast};
use ophan_types::{FuncId, Passing, Type, TypeId};
use rustc_hash::FxHashSet;

use super::BodyChecker;
use super::operand::{Form, Operand, Storage};
use super::overloads::Routine;
use super::ranking::Target;
use crate::lookup::Scope;
use crate::symbols::NamespaceId;
use crate::tree::{Argument, Arguments, Callee, Expr, ExprId, ExprKind};
use crate::{MAX_DEFAULT_ARGUMENT_DEPTH, MAX_DEFAULT_ARGUMENT_USES};

pub(super) struct Arg<'a> {
    pub name: Option<&'a str>,
    pub value: Operand,
}

impl Arg<'_> {
    pub(super) fn positional(value: Operand) -> Self {
        Self { name: None, value }
    }
}

impl<'a> BodyChecker<'_, 'a> {
    /// Named arguments come after the positional ones, or there is an error among the results.
    pub(super) fn arguments(&mut self, written: &[ast::Argument]) -> Vec<Arg<'a>> {
        if written.iter().all(|argument| argument.name.is_none()) {
            return written.iter().map(|argument| Arg::positional(self.expr(argument.value))).collect();
        }
        let mut names = FxHashSet::default();
        let check = |argument: &ast::Argument| {
            let value = self.expr(argument.value);
            if let Some(name) = argument.name {
                self.cx.observe_argument_name(value.span, name);
            }
            match argument.name {
                Some(name) if names.insert(name.symbol) => Arg { name: Some(self.text(name)), value },
                Some(name) => Arg::positional(self.fail(name.span, format!("`{}` is given twice", self.text(name)))),
                None if names.is_empty() => Arg::positional(value),
                None => Arg::positional(self.fail(value.span, "a positional argument cannot follow a named one")),
            }
        };
        let args: Vec<_> = written.iter().map(check).collect();
        if args.iter().skip_while(|arg| arg.name.is_none()).any(|arg| arg.name.is_none()) {
            return args.into_iter().map(|arg| Arg::positional(Operand::error(arg.value.span))).collect();
        }
        args
    }

    /// The arguments are known to fit.
    pub(super) fn pass_all(&mut self, routine: Routine, args: Vec<Arg<'a>>, span: Span) -> Arguments {
        if let Routine::Function(function) = routine {
            self.cx.observe_named_arguments(function, args.iter().map(|arg| arg.value.span));
        }
        let signature = self.signature(routine);
        let fixed = signature.params.len() - usize::from(signature.is_variadic);
        if args.len() >= fixed && args.iter().all(|arg| arg.name.is_none()) {
            let mut passed = Arguments::with_capacity(args.len());
            for (index, arg) in args.into_iter().enumerate() {
                passed.push(self.pass(arg.value, self.param(routine, index)));
            }
            return passed;
        }
        let mut ordered: Vec<_> = std::iter::repeat_with(|| None).take(fixed.max(args.len())).collect();
        for (position, Arg { name, value }) in args.into_iter().enumerate() {
            let named = name.and_then(|name| signature.params.iter().position(|param| param.name == name));
            ordered[named.unwrap_or(position)] = Some(value);
        }
        let pass = |(index, value)| match (value, routine) {
            (None, Routine::Function(function)) => self.default_argument(function, index, span),
            (value, _) => self.pass(value.unwrap_or(Operand::error(span)), self.param(routine, index)),
        };
        ordered.into_iter().enumerate().map(pass).collect()
    }

    /// An object is copied unless the callee may share it: through `const &in` or `&inout`.
    pub(super) fn pass(&mut self, arg: Operand, (ty, passing): (Type, Passing)) -> Argument {
        let is_place_of_type =
            matches!(arg.form, Form::Node(..)) && (arg.ty.id, arg.ty.is_handle) == (ty.id, true) && ty.is_handle;
        if passing == Passing::Out {
            return self.pass_output(arg, ty);
        } else if passing == Passing::InOut && (is_place_of_type || arg.is_null()) {
            return self.pass_reference(arg, ty);
        }
        let value = self.convert_to(arg, Target::parameter(ty, passing));
        let value = match passing {
            Passing::InOut if !self.cx.registry.is_object(value.ty) => return self.pass_reference(value, ty),
            Passing::InOut => value,
            Passing::In if ty.is_const => value,
            _ => self.owned(value),
        };
        Argument::In(self.node(value))
    }

    fn pass_reference(&mut self, mut value: Operand, ty: Type) -> Argument {
        if !ty.is_read_only() && (value.bits().is_some() || value.is_null() || value.ty.is_read_only()) {
            value = self.fail(value.span, "an `&inout` argument must be something that can be changed");
        }
        // A converted handle must not stand for its variable, or the callee could store the wrong class there.
        if value.storage().is_temporary() {
            value = self.snapshot(value);
        }
        Argument::Reference(self.place(value))
    }

    fn pass_output(&mut self, mut target: Operand, declared: Type) -> Argument {
        let span = target.span;
        let is_discarded = matches!(target.form, Form::Discard | Form::Null | Form::Constant(0));
        let mut ty = match (declared.id, &target.form) {
            (TypeId::ANY, Form::Discard) => Type::NULL,
            (TypeId::ANY, _) => Type { is_handle: target.ty.is_handle && self.passes_as_handle(&target), ..target.ty },
            _ => declared,
        };
        (ty.is_const, ty.is_const_handle) = (ty.is_const && ty.is_handle, false);
        let temporary = self.add_temporary(ty, span);
        let initial = self.initial_output(ty, span);

        target.is_explicit_handle |= ty.is_handle && target.ty.is_handle || self.only_assigns_handles(target.ty.id);
        if let Form::Node(id, _) = target.form
            && let ExprKind::Field { object, index } = self.body[id].kind
            && matches!(self.body[object].kind, ExprKind::Local(local) if Some(local) == self.body.this)
        {
            self.keep_declared_value(index);
        }
        let is_property = matches!(target.form, Form::Property(_));
        let is_assignable = !target.storage().is_temporary() && !target.ty.is_read_only();
        let assignment = if is_discarded || target.is_error() {
            None
        } else if is_property || is_assignable {
            let output = self.variable(temporary, span).explicit_handle(target.is_explicit_handle);
            Some(self.assign(target, output, span))
        } else {
            let diagnostic = Diagnostic::error(span, "an output argument must be something that can be assigned");
            Some(self.reject(diagnostic.with_hint("write `void` to discard the output")))
        };
        Argument::Out { temporary, initial, write_back: assignment.map(|assignment| self.node(assignment)) }
    }

    pub(super) fn initial_output(&mut self, ty: Type, span: Span) -> Option<ExprId> {
        self.cx.registry.is_object(ty).then(|| {
            let object = self.default_value(ty, span);
            self.node(object)
        })
    }

    /// Checks the default in the namespace of its function, with none of the caller's variables in sight.
    fn default_argument(&mut self, function: FuncId, index: usize, span: Span) -> Argument {
        let def = &self.cx.registry[function];
        let defaults = &self.cx.checker.defaults;
        // A default is compiled as a part of its caller, whose rights one with fewer must not borrow.
        let (own_groups, its_groups) = (self.cx.options.api_groups.as_ref(), def.author_groups.as_ref());
        let is_weaker =
            its_groups.is_some_and(|its| !own_groups.is_some_and(|own| own.iter().all(|it| its.contains(it))));
        let redeclared =
            self.cx.redeclared_params.get(&function).filter(|_| is_weaker).and_then(|it| it.get(index)?.default);
        let (ast, expr) = match self.cx.declared_functions.get(&function) {
            Some((_, params)) => (self.cx.ast, params[index].default),
            None if redeclared.is_some() => (self.cx.ast, redeclared),
            None => (defaults.ast(), def.signature.params[index].default.as_ref().and_then(|text| defaults.get(text))),
        };
        let namespace = self.cx.symbols.namespace_at(&def.namespace).unwrap_or(NamespaceId::GLOBAL);
        self.default_uses = if self.open_defaults.is_empty() { 0 } else { self.default_uses + 1 };
        let problem = match expr {
            None => "is not an expression",
            _ if self.open_defaults.contains(&(function, index)) => "needs itself",
            _ if self.open_defaults.len() >= MAX_DEFAULT_ARGUMENT_DEPTH => "is nested in too many others",
            _ if self.default_uses == MAX_DEFAULT_ARGUMENT_USES => "is one of too many that this call needs",
            _ if self.default_uses > MAX_DEFAULT_ARGUMENT_USES => return Argument::In(self.node(Operand::error(span))),
            Some(expr) => {
                let scope = Scope { is_hosts: def.module.is_none(), ..Scope::new(ast, namespace) };
                let caller = std::mem::replace(&mut self.scope, scope);
                let outer_site = self.cx.call_site;
                self.cx.call_site.get_or_insert(span);
                self.open_defaults.push((function, index));
                let first_node = self.body.exprs.len();
                let argument = self.checked_default(expr, self.param(Routine::Function(function), index));
                self.open_defaults.pop();
                (self.scope, self.cx.call_site) = (caller, outer_site);
                if !is_weaker
                    || redeclared.is_some()
                    || self.body.exprs[first_node..].iter().all(|it| self.is_inert(it))
                {
                    return argument;
                }
                "is code of a module with fewer permissions, so pass the argument"
            }
        };
        let message = format!(
            "the default for argument {} of `{}` {problem}",
            index + 1,
            self.cx.registry.function_name(function)
        );
        let error = self.fail(span, message);
        Argument::In(self.node(error))
    }

    /// Whether it runs no script, needs no API group, and touches no variable.
    fn is_inert(&self, expr: &Expr) -> bool {
        let registry = &self.cx.registry;
        let is_free = |id: FuncId| registry[id].module.is_none() && registry[id].group.is_empty();
        match &expr.kind {
            ExprKind::Call(call) => {
                !registry.is_object(Type::of(expr.ty.id)) && matches!(call.callee, Callee::Direct(id) if is_free(id))
            }
            ExprKind::New(_) | ExprKind::Function(_) | ExprKind::Delegate { .. } => false,
            ExprKind::Global(id) => registry[*id].ty.is_read_only() && !registry.is_object(Type::of(expr.ty.id)),
            _ => true,
        }
    }

    fn checked_default(&mut self, expr: ast::ExprId, param: (Type, Passing)) -> Argument {
        let mut value = self.expr(expr);
        if self.argument_cost(&value, param).is_none() {
            value = self.fail(
                value.span,
                format!("cannot convert {} to `{}`", self.describe(&value), self.cx.type_name(param.0)),
            );
        }
        self.pass(value, param)
    }

    /// The operand, or a copy of it if it is an object that something else may refer to.
    pub(super) fn owned(&mut self, operand: Operand) -> Operand {
        if !self.cx.registry.is_object(operand.ty) || operand.storage().is_temporary() {
            return operand;
        }
        self.copy(operand).stored(Storage::Temporary)
    }
}
