//! Calls of functions, methods, function handles and objects with `opCall`.

use ophan_syntax::ast::{self, ExprKind as Syntax};
use ophan_syntax::{Diagnostic, Span, Symbol};
use ophan_types::{Access, FuncId, FuncRole, Type, TypeId};

use super::BodyChecker;
use super::arguments::Arg;
use super::names::Meaning;
use super::operand::{Form, Operand, Storage};
use super::overloads::Routine;
use crate::symbols::Functions;
use crate::tree::{Arguments, Call, Callee, ExprKind};
use crate::type_names::count;

/// The object of a call, and when it is evaluated.
pub(super) enum Receiver {
    None,
    /// After the arguments.
    Last(Operand),
    /// Before them, as the left operand of an operator is.
    First(Operand),
    /// After them, and its own class does not decide which method is called.
    Exact(Operand),
}

impl Receiver {
    pub(super) fn object(&self) -> Option<&Operand> {
        match self {
            Self::None => None,
            Self::Last(object) | Self::First(object) | Self::Exact(object) => Some(object),
        }
    }
}

impl<'a> BodyChecker<'_, 'a> {
    /// `callee(args)`
    pub(super) fn call(&mut self, callee: ast::ExprId, args: &[ast::Argument], whole: Span) -> Operand {
        let ast::Expr { kind, span } = &self.scope.ast[callee];
        let (callee, template_args, span) = match kind {
            Syntax::Name(path)
                if path.as_ident().is_some_and(|name| name.symbol == Symbol::SUPER) && self.can_call_super() =>
            {
                return self.call_super(args, *span);
            }
            Syntax::Name(path) => match self.meaning(path, *span, false) {
                Meaning::Operand(operand) => (operand, &path.template_args[..], *span),
                Meaning::Type(id) => return self.construct_expression(Type::of(id), args, whole),
                Meaning::BaseMethods(methods) => {
                    let receiver = self.this(*span).map_or(Receiver::None, Receiver::Exact);
                    let args = self.arguments(args);
                    return self.call_overloaded(&methods, receiver, args, *span);
                }
            },
            Syntax::Member { name, template_args, .. } => (self.expr(callee), &template_args[..], name.span),
            _ => (self.expr(callee), &[][..], *span),
        };
        if let Some(assertion) = self.explained_assertion(&callee, args) {
            return assertion;
        }
        let args = self.arguments(args);
        self.after_void_argument(args, |this, args| this.call_operand(callee, template_args, args, span))
    }

    /// `f(g())` calls `g()` and then `f()`, if `g` returns nothing.
    pub(super) fn after_void_argument(
        &mut self,
        mut args: Vec<Arg<'a>>,
        call: impl FnOnce(&mut Self, Vec<Arg<'a>>) -> Operand,
    ) -> Operand {
        if !matches!(args[..], [Arg { name: None, value: Operand { form: Form::Node(..), ty: Type::VOID, .. } }]) {
            return call(self, args);
        }
        let effects = [self.node(args.remove(0).value)].into();
        let result = call(self, args);
        let (ty, storage, span) = (result.ty, result.storage(), result.span);
        let result = self.node(result);
        self.make(ExprKind::Sequence { effects, result }, ty, storage, span)
    }

    fn call_operand(
        &mut self,
        callee: Operand,
        template_args: &[ast::TypeId],
        args: Vec<Arg<'a>>,
        span: Span,
    ) -> Operand {
        let (mut candidates, receiver) = match callee.form {
            Form::Functions(functions) => (functions, Receiver::None),
            Form::Method(object, methods) => (methods, Receiver::Last(*object)),
            _ => return self.call_value(callee, args, span),
        };
        if !self.instantiate_functions(&mut candidates, template_args, span) {
            return Operand::error(span);
        }
        self.call_overloaded(&candidates, receiver, args, span)
    }

    fn call_value(&mut self, callee: Operand, args: Vec<Arg<'a>>, span: Span) -> Operand {
        let callee = self.read(callee);
        let routine = Routine::Funcdef(callee.ty.id);
        if callee.is_error() {
            return callee;
        } else if self.cx.registry.funcdef(callee.ty.id).is_none() {
            let methods = self.cx.methods_named(callee.ty.id, "opCall");
            if methods.is_empty() {
                return self.fail(span, format!("{} cannot be called", self.describe(&callee)));
            }
            return self.call_overloaded(&methods, Receiver::Last(callee), args, span);
        } else if !self.require_match(routine, None, &args, span) {
            return Operand::error(span);
        }
        let args = self.pass_all(routine, args, span);
        let call = Call { callee: Callee::Handle(self.node(callee)), receiver: None, args, receiver_first: false };
        let signature = self.signature(routine);
        let storage = if signature.returns_reference { Storage::Lasting } else { Storage::Temporary };
        self.make(ExprKind::Call(Box::new(call)), signature.result, storage, span)
    }

    /// Replaces each template among `functions` by its instance. If none is left, that has been reported.
    pub(super) fn instantiate_functions(
        &mut self,
        functions: &mut Functions,
        written: &[ast::TypeId],
        span: Span,
    ) -> bool {
        let first = functions[0];
        if written.is_empty() && functions.iter().all(|&id| self.cx.registry[id].type_parameters.is_empty()) {
            return true;
        }
        functions.retain(|id| self.cx.registry[*id].type_parameters.len() == written.len());
        let types: Vec<_> = written.iter().map(|&ty| self.cx.resolve_type(&self.scope, ty)).collect();
        if functions.is_empty() {
            let (name, expected) =
                (self.cx.registry.function_name(first), self.cx.registry[first].type_parameters.len());
            self.cx.error(span, format!("`{name}` takes {} between `<` and `>`", count(expected, "type")));
            return false;
        } else if types.iter().any(|ty| ty.id == TypeId::ERROR) {
            return false;
        } else if types.iter().any(|ty| ty.is_void()) {
            self.cx.error(span, "a template cannot be applied to `void`");
            return false;
        }
        for function in functions.iter_mut().filter(|_| !types.is_empty()) {
            *function = self.cx.registry.instantiate_function(*function, &types);
            self.mark_irregular();
        }
        true
    }

    pub(super) fn call_overloaded(
        &mut self,
        candidates: &[FuncId],
        receiver: Receiver,
        args: Vec<Arg<'a>>,
        span: Span,
    ) -> Operand {
        match self.resolve(candidates, receiver.object(), &args, span) {
            Some(function) => self.call_function(function, receiver, args, span),
            None => Operand::error(span),
        }
    }

    /// The arguments are known to fit.
    pub(super) fn call_function(
        &mut self,
        function: FuncId,
        receiver: Receiver,
        args: Vec<Arg<'a>>,
        span: Span,
    ) -> Operand {
        let mut args = self.pass_all(Routine::Function(function), args, span);
        if let Some(replacement) = self.cx.registry[function].in_methods
            && self.is_in_group(function)
            && let Some(this) = self.this(span)
        {
            args.insert(0, self.pass(this, self.param(Routine::Function(replacement), 0)));
            return self.emit_call(replacement, receiver, args, span);
        }
        self.emit_call(function, receiver, args, span)
    }

    /// A script's constructor without a receiver makes a new object.
    pub(super) fn emit_call(&mut self, function: FuncId, receiver: Receiver, args: Arguments, span: Span) -> Operand {
        let is_virtual = self.cx.registry[function].slot.is_some() && !matches!(receiver, Receiver::Exact(_));
        self.check_access(if is_virtual { self.first_declaration(function) } else { function }, span);
        self.mention(function);
        let def = &self.cx.registry[function];
        let callee = if is_virtual { Callee::Virtual(function) } else { Callee::Direct(function) };
        let is_new = def.role == FuncRole::Constructor && !def.is_host() && receiver.object().is_none();
        let ty = def.owner.filter(|_| is_new).map_or(def.signature.result, Type::of);
        let storage = match receiver.object() {
            _ if !def.signature.returns_reference => Storage::Temporary,
            Some(object) => self.storage_within(object),
            None => Storage::Lasting,
        };
        let receiver_first = matches!(receiver, Receiver::First(_));
        let receiver = match receiver {
            Receiver::None => None,
            Receiver::Last(object) | Receiver::First(object) | Receiver::Exact(object) => Some(self.node(object)),
        };
        self.cx.registry.complete_instance(ty.id);
        let call = Box::new(Call { callee, receiver, args, receiver_first });
        self.make(if is_new { ExprKind::New(call) } else { ExprKind::Call(call) }, ty, storage, span)
    }

    /// The method that `method` overrides, however indirectly, or itself. That one says who may call them all.
    fn first_declaration(&self, method: FuncId) -> FuncId {
        let (registry, def) = (&self.cx.registry, &self.cx.registry[method]);
        let ancestors = def.owner.into_iter().flat_map(|owner| registry.lineage(owner));
        ancestors.map_while(|class| registry[class].vtable.get(def.slot? as usize).copied()).last().unwrap_or(method)
    }

    fn is_in_group(&self, function: FuncId) -> bool {
        self.cx.options.api_groups.as_ref().is_none_or(|groups| {
            let group = &self.cx.registry[function].group;
            group.is_empty() || groups.contains(group)
        })
    }

    /// Reports a function that this one may not call or take a handle to.
    pub(super) fn check_access(&mut self, function: FuncId, span: Span) {
        let registry = &self.cx.registry;
        let def = &registry[function];
        let is_inside = || {
            self.cx.options.is_privileged()
                || self.scope.class.zip(def.owner).is_some_and(|(class, owner)| {
                    class == owner || def.access == Access::Protected && registry.is_subtype(class, owner)
                })
        };
        let problem = match def.access {
            Access::Private if !is_inside() => "is private".into(),
            Access::Protected if !is_inside() => "is protected".into(),
            _ if self.is_shared && def.module.is_some() && !def.traits.is_shared => {
                "is not shared, so shared code cannot use it".into()
            }
            _ if !self.is_in_group(function) => {
                format!("is in the API group `{}`, for which this module has no permission", def.group)
            }
            _ => return,
        };
        let diagnostic = Diagnostic::error(span, format!("`{}` {problem}", registry.function_name(function)));
        self.cx.report(self.cx.with_declaration(diagnostic, function, "declared here"));
    }
}
