//! Functions as values: handles to global functions, lambdas and delegates.

use ophan_syntax::{Diagnostic, Span, ast};
use ophan_types::{FuncDef, FuncId, FuncKind, Param, Passing, Signature, Type, TypeDef, TypeId, TypeKind};

use super::operand::{Form, Operand};
use super::overloads::Routine;
use super::{BodyChecker, PendingBody, Source};
use crate::lookup::{Scope, Wanted};
use crate::members::is_same_signature;
use crate::symbols::TypeName;
use crate::tree::ExprKind;

impl BodyChecker<'_, '_> {
    pub(super) fn function_handle(&mut self, function: FuncId, funcdef: TypeId, span: Span) -> Operand {
        self.check_access(function, span);
        self.mention(function);
        self.cx.observe_choice(span, function);
        self.temporary(ExprKind::Function(function), Type::handle(funcdef), span).explicit_handle(true)
    }

    /// A handle to the one function of a name, where nothing says which funcdef is wanted.
    pub(super) fn sole_function(&mut self, functions: &[FuncId], span: Span) -> Operand {
        let &[function] = functions else {
            let name = self.cx.registry.function_name(functions[0]);
            let diagnostic =
                Diagnostic::error(span, format!("`{name}` is overloaded, and nothing here says which one is meant"));
            return self.reject(self.with_candidates(diagnostic, functions));
        };
        let funcdef = self.funcdef_of(function);
        self.function_handle(function, funcdef, span)
    }

    fn funcdef_of(&mut self, function: FuncId) -> TypeId {
        let FuncDef { name, signature, .. } = &self.cx.registry[function];
        self.funcdef_for(&name.clone(), signature.clone())
    }

    /// A funcdef with this signature, which is made if none is declared.
    fn funcdef_for(&mut self, name: &str, mut signature: Signature) -> TypeId {
        self.mark_irregular();
        self.cx.module.outline.is_opaque |= self.function.is_none();
        let fits = |&&id: &&TypeId| self.cx.registry.funcdef(id).is_some_and(|it| is_same_signature(it, &signature));
        self.cx.symbols.funcdefs.iter().find(fits).copied().unwrap_or_else(|| {
            signature.params.iter_mut().for_each(|param| param.default = None);
            let unnamed =
                TypeDef { module: Some(self.cx.module.id), ..TypeDef::new(name, TypeKind::Funcdef(signature)) };
            let id = self.cx.registry.add_type(unnamed);
            self.cx.symbols.funcdefs.push(id);
            id
        })
    }

    /// Where the dialect has bound methods, a `?` takes one, and also a lambda that names its parameters' types, which
    /// then returns nothing. Any other operand is given back.
    pub(super) fn as_function_of_any_type(&mut self, operand: Operand) -> Operand {
        let span = operand.span;
        match operand.form {
            _ if !self.cx.options.bound_method_delegates => operand,
            Form::Method(_, ref methods) if methods.len() > 1 => self.sole_function(methods, span),
            Form::Method(object, methods) => {
                let signature = &self.cx.registry[methods[0]].signature;
                let Some(method) = self.delegate_target(&object, &methods, signature) else {
                    return self.fail(span, "this method cannot be bound to this object");
                };
                self.check_access(method, span);
                let funcdef = self.funcdef_of(method);
                self.delegate(*object, method, funcdef, span)
            }
            Form::Lambda(id, params) => {
                let typed = params.iter().map(|param| param.map(|(ty, passing)| Param::new(ty, passing)));
                let Some(params) = typed.collect() else {
                    return self.fail(span, "nothing here says what the lambda takes, so its parameters need types");
                };
                let funcdef = self.funcdef_for("function", Signature::new(Type::VOID, params));
                self.lambda_handle(id, funcdef)
            }
            _ => operand,
        }
    }

    pub(super) fn lambda(&mut self, id: ast::ExprId, params: &[ast::LambdaParam], span: Span) -> Operand {
        let resolve = |param: &ast::LambdaParam| {
            let Some(ty) = param.ty else { return Some((Type::of(self.type_called(param.name?)?), Passing::Value)) };
            let param = self.cx.resolve_param(&self.scope, ty, param.reference, param.span);
            Some((param.ty, param.passing))
        };
        Operand::untyped(Form::Lambda(id, params.iter().map(resolve).collect()), span)
    }

    /// A lone word in a lambda's parameters is a type if there is one of that name.
    fn type_called(&mut self, name: ast::Ident) -> Option<TypeId> {
        let found = self.cx.find_type(&self.scope, &name.into(), Wanted::Type);
        if let Ok(TypeName::Type(id)) = found { Some(id) } else { None }
    }

    /// Makes the lambda a global function, whose body is checked later.
    pub(super) fn lambda_handle(&mut self, id: ast::ExprId, funcdef: TypeId) -> Operand {
        let ast::Expr { kind, span } = &self.scope.ast[id];
        let (span, mut signature) = (*span, self.signature(Routine::Funcdef(funcdef)).clone());
        let ast::ExprKind::Lambda { params, body } = kind else { return Operand::error(span) };
        if signature.is_variadic || signature.params.iter().any(|param| param.ty.id == TypeId::ANY) {
            return self.fail(span, "only the host's functions can take `?` or any number of arguments");
        }
        let key = (self.function.is_none() && self.open_defaults.is_empty()).then_some((span, funcdef));
        if let Some(&function) = key.and_then(|key| self.cx.global_lambdas.get(&key)) {
            return self.function_handle(function, funcdef, span);
        }
        let names: Vec<_> = params.iter().map(|param| param.name).collect();
        for (param, name) in signature.params.iter_mut().zip(&names) {
            (param.name, param.default) = (name.map_or("", |name| self.text(name)).to_owned(), None);
        }
        let mut def = FuncDef::new("function", FuncKind::Script, signature);
        def.namespace.clone_from(&self.cx.symbols[self.scope.namespace].path);
        def.module = Some(self.cx.module.id);
        def.traits.is_shared = self.is_shared;
        def.traits.is_generated = true;
        let function = self.cx.registry.add_function(def);
        self.mark_irregular();
        self.cx.module.function_spans.push((function, self.cx.call_site.unwrap_or(span)));
        self.cx.global_lambdas.extend(key.map(|key| (key, function)));
        let scope = Scope { class: None, ..self.scope.clone() };
        let source = Source::Written { block: *body, names, call_site: self.cx.call_site };
        self.cx.pending_bodies.push_back(PendingBody { function, scope, span, source });
        self.function_handle(function, funcdef, span)
    }

    /// The one of `methods` that a delegate with this signature can call on `object`.
    pub(super) fn delegate_target(&self, object: &Operand, methods: &[FuncId], funcdef: &Signature) -> Option<FuncId> {
        let fits = |&id: &FuncId| {
            is_same_signature(&self.cx.registry[id].signature, funcdef) && self.is_callable_on(id, object)
        };
        let fitting = methods.iter().copied().filter(fits).collect();
        let best = self.prefer_constness(fitting, object.ty.is_const).first().copied();
        best.filter(|_| self.cx.supports_handles(object.ty.id))
    }

    pub(super) fn delegate(&mut self, object: Operand, method: FuncId, funcdef: TypeId, span: Span) -> Operand {
        self.mention(method);
        self.cx.observe_choice(span, method);
        let object = self.node(object);
        self.temporary(ExprKind::Delegate { object, method }, Type::handle(funcdef), span)
    }
}
