//! Code that is checked inside modules which exist already: what a host, a debugger or a prompt evaluates.

use ophan_syntax::ast::{self, Ast, ItemKind};
use ophan_syntax::{Diagnostic, Parsed, SourceMap};
use ophan_types::{FuncId, ModuleId, Registry, Signature, Type, TypeKind};

use crate::symbols::{NamespaceId, Symbols, TypeName};
use crate::{CheckedModule, Checker, Options};

/// Loose statements, which become the module's one function.
#[derive(Clone, Debug)]
pub struct Snippet {
    pub block: ast::StmtId,
    /// If the last statement is an expression, the function returns its value, whatever its type.
    pub gives_value: bool,
    pub namespace: String,
    /// With this, the function is a method.
    pub this: Option<Type>,
    /// Its parameters, each `&inout`.
    pub variables: Vec<(ast::Ident, Type)>,
    /// It may use private and protected members.
    pub is_privileged: bool,
}

impl Options {
    pub(crate) fn is_privileged(&self) -> bool {
        self.snippet.as_ref().is_some_and(|snippet| snippet.is_privileged)
    }
}

impl Checker {
    /// As `check`, for a source that also sees what the `outer` modules declare, except their mixin classes. A name
    /// that is declared again, by a later one of them or by the source, has only its latest meaning.
    pub fn check_within(
        &mut self,
        outer: &[&CheckedModule],
        registry: &mut Registry,
        parsed: &mut Parsed,
        sources: &SourceMap,
        id: ModuleId,
        options: &Options,
    ) -> (Option<CheckedModule>, Vec<Diagnostic>) {
        self.index(registry, options);
        let host = self.host.clone();
        for module in outer {
            self.host.add_module(registry, module);
            let params = module.function_spans.iter().flat_map(|&(id, _)| &registry[id].signature.params);
            params.filter_map(|param| param.default.as_ref()).for_each(|text| self.defaults.add(text, &options.syntax));
        }
        self.host.hide_items(registry, &parsed.ast, &parsed.ast.items, NamespaceId::GLOBAL);
        let outcome = self.check(registry, parsed, sources, id, options);
        self.host = host;
        outcome
    }
}

impl Symbols {
    fn add_module(&mut self, registry: &Registry, module: &CheckedModule) {
        for &id in module.types.iter().filter(|&&id| registry[id].parent.is_none()) {
            self.make_room(registry, &registry[id].namespace, &registry[id].name, |_| true);
            self.add_type(registry, id);
        }
        for (path, name, id) in &module.typedefs {
            let namespace = self.make_room(registry, path, name, |_| true);
            self.entry_mut(namespace, name).ty = Some(TypeName::Type(*id));
        }
        for &id in module.functions.iter().chain(&module.imports) {
            let def = &registry[id];
            self.make_room(registry, &def.namespace, &def.name, |other| other.has_params_of(&def.signature));
            self.add_function(registry, id);
        }
        for &(id, _) in &module.globals {
            let namespace = self.make_room(registry, &registry[id].namespace, &registry[id].name, |_| true);
            self.entry_mut(namespace, &registry[id].name).global = Some(id);
        }
        for (user, used) in &module.usings {
            let [user, used] = [user, used].map(|path| self.add_namespace_path(path));
            self[user].usings.push(used);
        }
    }

    /// Until their types are resolved, a function is taken to replace each overload with as many parameters.
    fn hide_items(&mut self, registry: &Registry, ast: &Ast, items: &[ast::Item], namespace: NamespaceId) {
        for item in items {
            let mut hide = |name: ast::Ident, params: Option<usize>| {
                let is_replaced = |other: &Signature| params.is_none_or(|count| count == other.params.len());
                self.hide(registry, namespace, &ast[name.symbol], is_replaced);
            };
            match &item.kind {
                ItemKind::Class(ast::Class { name, .. })
                | ItemKind::Enum(ast::Enum { name, .. })
                | ItemKind::Funcdef(ast::Signature { name, .. })
                | ItemKind::Typedef { name, .. } => hide(*name, None),
                ItemKind::Function(ast::Function { signature, .. }) | ItemKind::Import { signature, .. } => {
                    hide(signature.name, Some(signature.params.len()));
                }
                ItemKind::Variables(variables) => variables.declarators.iter().for_each(|each| hide(each.name, None)),
                ItemKind::Namespace { path, items } => {
                    let inner = path.iter().try_fold(namespace, |parent, name| self.child(parent, &ast[name.symbol]));
                    inner.into_iter().for_each(|inner| self.hide_items(registry, ast, items, inner));
                }
                ItemKind::Using(_) | ItemKind::Property(_) => {}
            }
        }
    }

    fn make_room(
        &mut self,
        registry: &Registry,
        path: &str,
        name: &str,
        is_replaced: impl Fn(&Signature) -> bool,
    ) -> NamespaceId {
        let namespace = self.add_namespace_path(path);
        self.hide(registry, namespace, name, is_replaced);
        namespace
    }

    /// Forgets what scripts have declared under a name, but for the overloads that are not replaced.
    fn hide(
        &mut self,
        registry: &Registry,
        namespace: NamespaceId,
        name: &str,
        is_replaced: impl Fn(&Signature) -> bool,
    ) {
        let stays = |id: &mut FuncId| registry[*id].module.is_none() || !is_replaced(&registry[*id].signature);
        if let Some(property) = crate::symbols::property_name(name) {
            self.entry_mut(namespace, property).accessors.retain(|id| registry[*id].name != name || stays(id));
        }
        let entry = self.entry_mut(namespace, name);
        entry.functions.retain(stays);
        entry.global.take_if(|id| registry[*id].module.is_some());
        let is_scripted = |ty: &mut TypeName| matches!(*ty, TypeName::Type(id) if registry[id].module.is_some() || registry[id].name != name);
        if let Some(TypeName::Type(id)) = entry.ty.take_if(is_scripted)
            && let TypeKind::Enum { values, .. } = &registry[id].kind
        {
            values.iter().for_each(|(name, _)| self.entry_mut(namespace, name).enum_values.retain(|it| it.ty != id));
        }
    }
}
