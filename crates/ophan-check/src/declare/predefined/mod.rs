//! Enters an `as.predefined` file in the registry as the host's declarations.
//!
//! The format leaves out much of what a host registers, such as whether a type is a value, its factories, and the word
//! `property`. Wherever it is silent the choice here is the one that refuses no correct script.

mod classes;
mod library;

use ophan_syntax::ast::{self, Item, ItemKind};
use ophan_types::{
    BindingId, FuncDef, FuncId, FuncKind, FuncRole, GlobalId, Mark, Param, Passing, Type, TypeDef, TypeId, TypeKind,
};

use super::functions::has_same_slot;
use crate::analysis::Target;
use crate::context::Context;
use crate::lookup::Scope;
use crate::symbols::{NamespaceId, TypeName, property_name};

/// Nothing that is predefined is ever called.
const UNBOUND: FuncKind = FuncKind::Host(BindingId(u32::MAX));

impl<'a> Context<'a> {
    /// All that the registry gains after `start` becomes the host's.
    pub(crate) fn declare_predefined(&mut self, start: Mark) {
        let items = self.start_declaring();
        let (mut classes, mut variables, mut funcdefs) = (Vec::new(), Vec::new(), Vec::new());
        for (item, scope) in &items {
            match &item.kind {
                ItemKind::Class(syntax) => classes.extend(self.predefine_class(item, syntax, scope)),
                _ if self.is_repeated(item, scope) => {}
                _ => self.declare_type(item, scope, &mut variables, &mut funcdefs),
            }
        }
        funcdefs.into_iter().for_each(|funcdef| self.complete_funcdef(funcdef));
        self.predefine_members(&classes);
        for (item, scope) in items.iter().filter(|(item, _)| !matches!(item.kind, ItemKind::Variables(_))) {
            for id in self.predefine_functions(item, scope) {
                self.symbols.add_function(self.registry, id);
            }
        }
        self.complete_predefined(&classes);
        for (item, scope) in &items {
            if let ItemKind::Variables(declaration) = &item.kind
                && !self.is_repeated(item, scope)
            {
                self.declare_globals(item, declaration, scope, &mut variables);
            }
        }
        self.member_tables.take();
        self.unvalidated_instances = None;
        self.initialise_globals(variables);
        self.hand_to_host(start);
    }

    /// Generated files often say a thing twice.
    fn is_repeated(&self, item: &Item, scope: &Scope<'a>) -> bool {
        let entry = |name: ast::Ident| self.symbols.entry(scope.namespace, &self.ast[name.symbol]);
        match &item.kind {
            ItemKind::Enum(ast::Enum { name, .. })
            | ItemKind::Typedef { name, .. }
            | ItemKind::Funcdef(ast::Signature { name, .. }) => entry(*name).is_some_and(|entry| entry.ty.is_some()),
            ItemKind::Variables(variables) => variables
                .declarators
                .iter()
                .all(|it| entry(it.name).is_some_and(|entry| entry.global.is_some() || !entry.accessors.is_empty())),
            _ => false,
        }
    }

    /// Adds the functions that `item` declares, but for those that the class or the namespace has already.
    fn predefine_functions(&mut self, item: &'a Item, scope: &Scope<'a>) -> Vec<FuncId> {
        let names = match &item.kind {
            ItemKind::Function(function) => &function.signature.type_parameters[..],
            _ => &[],
        };
        let parameters = self.type_parameters(names);
        let headers = self.with_type_parameters(scope.namespace, names, &parameters, |cx| cx.headers(item, scope));
        let mut added = Vec::new();
        for header in headers.into_iter().filter(|header| header.def.role != FuncRole::Destructor) {
            let mut def = FuncDef { kind: UNBOUND, type_parameters: parameters.clone(), ..header.def };
            def.traits.is_property |= property_name(&def.name).is_some();
            // Tools leave out the `const` that lets a function be passed by reference.
            for param in def.signature.params.iter_mut().filter(|it| it.passing == Passing::In && !it.ty.is_handle) {
                param.ty.is_const |= self.registry.funcdef(param.ty.id).is_some();
            }
            if !self.adapt_constructor(&mut def) {
                continue;
            }
            let id = self.known_function(&def, scope).unwrap_or_else(|| {
                added.push(self.registry.add_function(def));
                added[added.len() - 1]
            });
            let target = if matches!(item.kind, ItemKind::Property(_)) { Target::Property } else { Target::Function };
            self.observe_declaration(header.name, |_| target(id));
        }
        added
    }

    /// Tools write a constructor as the host registered it: with a result, or in a template with a hidden `int&in`
    /// first. Returns false for one that only takes a list, as a second such parameter.
    fn adapt_constructor(&self, def: &mut FuncDef) -> bool {
        let Some(owner) = def.owner.filter(|&owner| self.registry[owner].name == def.name) else { return true };
        (def.role, def.signature.result) = (FuncRole::Constructor, Type::of(owner));
        let is_hidden = |param: &Param| (param.ty, param.passing) == (Type::INT, Passing::In) && param.name.is_empty();
        let params = &mut def.signature.params;
        if self.registry[owner].template.is_some() && params.first().is_some_and(is_hidden) {
            params.remove(0);
            return !params.first().is_some_and(is_hidden);
        }
        true
    }

    fn known_function(&self, def: &FuncDef, scope: &Scope<'a>) -> Option<FuncId> {
        let siblings = match def.owner {
            Some(owner) if def.role == FuncRole::Constructor => &self.registry[owner].constructors[..],
            Some(owner) => &self.registry[owner].methods[..],
            None => &self.symbols.entry(scope.namespace, &def.name)?.functions[..],
        };
        let is_same = |other: &FuncDef| {
            other.name == def.name
                && other.type_parameters.len() == def.type_parameters.len()
                && has_same_slot(def, other)
        };
        siblings.iter().copied().find(|&id| is_same(&self.registry[id]))
    }

    fn type_parameters(&mut self, names: &[ast::Ident]) -> Vec<TypeId> {
        let def = |(index, name): (u32, &ast::Ident)| TypeDef::new(&self.ast[name.symbol], TypeKind::Parameter(index));
        (0..).zip(names).map(def).map(|def| self.registry.add_type(def)).collect()
    }

    /// Lets `names` mean `parameters` while `declare` runs.
    fn with_type_parameters<R>(
        &mut self,
        namespace: NamespaceId,
        names: &[ast::Ident],
        parameters: &[TypeId],
        declare: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let name = |cx: &mut Self, name: &ast::Ident, ty| {
            std::mem::replace(&mut cx.symbols.entry_mut(namespace, &cx.ast[name.symbol]).ty, ty)
        };
        let hidden: Vec<_> =
            names.iter().zip(parameters).map(|(it, &id)| name(self, it, Some(TypeName::Type(id)))).collect();
        let result = declare(self);
        names.iter().zip(hidden).rev().for_each(|(it, ty)| _ = name(self, it, ty));
        result
    }

    fn hand_to_host(&mut self, start: Mark) {
        let end = self.registry.mark();
        (start.types..end.types).for_each(|id| self.registry[TypeId::new(id)].module = None);
        (start.functions..end.functions).for_each(|id| self.registry[FuncId::new(id)].module = None);
        (start.globals..end.globals).for_each(|id| self.registry[GlobalId::new(id)].module = None);
        self.symbols.forget_spans();
    }
}
