//! Decides which constructors and which `opAssign` the compiler writes for a class.
//!
//! The generated `opAssign` has one virtual slot in a hierarchy, so that it copies the whole object whatever the type
//! of the expression. Its parameter is therefore the first class to have it, and each override casts down.

use ophan_syntax::Diagnostic;
use ophan_syntax::ast::ClassKind;
use ophan_types::{FuncDef, FuncId, FuncKind, FuncRole, Param, Passing, Signature, Type, TypeId};

use super::Special;
use crate::body::{PendingBody, Source};
use crate::context::Context;

impl Context<'_> {
    /// Everything but the copy constructor, which depends on other classes.
    pub(super) fn declare_generated(&mut self, index: usize) {
        let id = self.classes[index].id;
        self.check_deletions(index);
        if self.registry[id].constructors.is_empty() && !self.is_deleted(index, Special::DefaultConstructor) {
            self.add_constructor(index, Vec::new(), Source::DefaultConstructor);
        }

        let own = self.classes[index].functions.get("opAssign").cloned().unwrap_or_default();
        let by_reference = |&method: &FuncId| {
            let def = &self.registry[method];
            Special::of(def).is_some()
                && def.signature.params.iter().all(|param| param.is_input() && param.passing != Passing::Value)
        };
        let written = own.iter().copied().find(by_reference);
        let has_any = own.iter().any(|&method| self.registry[method].signature.params.len() == 1);
        let is_wanted = !has_any && !self.is_deleted(index, Special::Assignment);
        let inherited =
            self.registry[id].vtable.iter().copied().find(|&method| self.registry[method].traits.is_generated);
        let generated = (is_wanted || inherited.is_some()).then(|| self.add_assignment(index, inherited, written));

        self.registry.fill_behaviours(id);
        self.registry[id].behaviours.assign = written.or(generated.filter(|_| is_wanted));
    }

    pub(super) fn declare_copy_constructor(&mut self, index: usize) {
        let class = &self.classes[index];
        let def = &self.registry[class.id];
        let has_conversion = def.constructors.iter().any(|&id| self.registry[id].signature.params.len() == 1);
        let fields = def.fields[self.inherited_fields(class.id)..].iter().map(|field| field.ty);
        if class.syntax.kind == ClassKind::Class
            && !class.is_redeclared
            && !has_conversion
            && !self.is_deleted(index, Special::CopyConstructor)
            && fields.chain(def.base.map(Type::of)).all(|part| self.can_copy_constant(part))
        {
            let id = class.id;
            let constructor = self.add_constructor(index, vec![other(id)], Source::CopyConstructor);
            self.registry[id].behaviours.copy_constructor = Some(constructor);
        }
    }

    fn can_copy_constant(&self, ty: Type) -> bool {
        let behaviours = self.registry[ty.id].behaviours;
        let written_assign = behaviours.assign.filter(|&id| !self.registry[id].traits.is_generated);
        let copier = behaviours.copy_constructor.or(behaviours.default_constructor.and(written_assign));
        let takes_constant =
            |id: FuncId| self.registry[id].signature.params[0].ty.is_const && !self.registry[id].traits.is_explicit;
        !self.registry.is_object(ty) || copier.is_some_and(takes_constant)
    }

    fn is_deleted(&self, index: usize, special: Special) -> bool {
        self.classes[index].deleted.iter().any(|&(deleted, _)| deleted == special)
    }

    fn check_deletions(&mut self, index: usize) {
        let def = &self.registry[self.classes[index].id];
        let is_special = |&id: &FuncId| Some((Special::of(&self.registry[id])?, id));
        let written: Vec<_> = def.constructors.iter().chain(&def.methods).filter_map(is_special).collect();
        let mut copy_constructor = None;
        for (special, function) in written {
            let Some(&(span, _)) = self.declared_functions.get(&function) else { continue };
            if let Some(&(_, deletion)) = self.classes[index].deleted.iter().find(|(deleted, _)| *deleted == special) {
                let diagnostic = Diagnostic::error(span.max(deletion), "a function cannot be both defined and deleted");
                self.report(diagnostic.with_secondary(span.min(deletion), "the other declaration"));
            }
            let params = &self.registry[function].signature.params;
            if special == Special::CopyConstructor
                && (params[0].ty.is_handle || params[0].passing != Passing::Value)
                && let Some(first) = copy_constructor.replace(span)
            {
                self.report(
                    Diagnostic::error(span, "a class has only one copy constructor").with_secondary(first, "the first"),
                );
            }
        }
    }

    fn add_constructor(&mut self, index: usize, params: Vec<Param>, source: Source) -> FuncId {
        let id = self.classes[index].id;
        let mut def = FuncDef::new(&self.registry[id].name, FuncKind::Script, Signature::new(Type::VOID, params));
        def.role = FuncRole::Constructor;
        let constructor = self.add_generated(index, def, source);
        self.registry[id].constructors.push(constructor);
        constructor
    }

    fn add_assignment(&mut self, index: usize, inherited: Option<FuncId>, written: Option<FuncId>) -> FuncId {
        let id = self.classes[index].id;
        let root = inherited.map_or(id, |method| self.registry[method].signature.result.id);
        let signature = Signature { returns_reference: true, ..Signature::new(Type::of(root), vec![other(root)]) };
        let slot =
            inherited.and_then(|method| self.registry[method].slot).unwrap_or(self.registry[id].vtable.len() as u32);
        let mut def = FuncDef::new("opAssign", FuncKind::Script, signature);
        (def.role, def.slot) = (FuncRole::Method, Some(slot));
        let method = self.add_generated(index, def, Source::Assignment { written });
        let class = &mut self.registry[id];
        class.methods.push(method);
        match class.vtable.get_mut(slot as usize) {
            Some(entry) => *entry = method,
            None => class.vtable.push(method),
        }
        method
    }

    fn add_generated(&mut self, index: usize, mut def: FuncDef, source: Source) -> FuncId {
        let class = &self.classes[index];
        def.namespace.clone_from(&self.registry[class.id].namespace);
        def.module = Some(self.module.id);
        def.owner = Some(class.id);
        def.traits.is_generated = true;
        def.traits.is_shared = self.registry[class.id].flags.is_shared;
        let function = self.registry.add_function(def);
        let (scope, span) = (class.scope.clone(), class.syntax.name.span);
        self.pending_bodies.push_back(PendingBody { function, scope, span, source });
        function
    }
}

fn other(class: TypeId) -> Param {
    Param { name: "other".into(), ..Param::new(Type::of(class).with_const(true), Passing::InOut) }
}
