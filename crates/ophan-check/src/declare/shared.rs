//! Matches `shared` and `external` declarations with those of earlier modules.

use ophan_syntax::ast::{self, Item};
use ophan_syntax::{Diagnostic, Span};
use ophan_types::{FuncDef, FuncId, FuncRole, Type, TypeDef, TypeId, TypeKind};

use crate::context::Context;
use crate::members::is_same_signature;
use crate::symbols::TypeName;

impl Context<'_> {
    /// The type of an earlier module that `def` declares again.
    pub(super) fn original_type(&self, def: &TypeDef) -> Option<TypeId> {
        let entry = self.checker.shared.entry_at(&def.namespace, &def.name).filter(|_| def.flags.is_shared)?;
        let TypeName::Type(id) = entry.ty? else { return None };
        let is_same_kind = match (&def.kind, &self.registry[id].kind) {
            (TypeKind::Class, TypeKind::Class) | (TypeKind::Interface, TypeKind::Interface) => true,
            (TypeKind::Enum { underlying: new, .. }, TypeKind::Enum { underlying: old, .. }) => new == old,
            (TypeKind::Funcdef(new), TypeKind::Funcdef(old)) => is_same_signature(new, old),
            _ => false,
        };
        is_same_kind.then_some(id)
    }

    pub(super) fn original_function(&self, def: &FuncDef) -> Option<FuncId> {
        let entry = self.checker.shared.entry_at(&def.namespace, &def.name).filter(|_| def.traits.is_shared)?;
        entry.functions.iter().copied().find(|&id| is_same_signature(&self.registry[id].signature, &def.signature))
    }

    /// An `external` entity has an original and no definition; any other has a definition.
    pub(super) fn check_definition(&mut self, item: &Item, name: ast::Ident, is_defined: bool, has_original: bool) {
        let text = &self.ast[name.symbol];
        let message = match (item.modifiers.is_external, is_defined) {
            (true, _) if !has_original => format!("`{text}` is `external`, but no earlier module shares it"),
            (true, true) => format!("`{text}` is `external`, so it cannot be defined here"),
            (false, false) => format!("`{text}` is declared without a definition"),
            _ => return,
        };
        self.error(name.span, message);
    }

    pub(super) fn compare_enum(&mut self, id: TypeId, enumerators: &[&ast::Enumerator]) {
        let members = self.members(id);
        if let Some(new) = enumerators.iter().find(|each| !members.contains_key(&self.ast[each.name.symbol])) {
            self.report_mismatch(id, new.name.span, "value");
        }
    }

    /// The method or the constructor of an earlier module's type that `def` declares again.
    pub(super) fn original_member(&self, id: TypeId, def: &FuncDef) -> Option<FuncId> {
        let is_same = |&other: &FuncId| {
            let other = &self.registry[other];
            other.traits.is_const == def.traits.is_const && is_same_signature(&other.signature, &def.signature)
        };
        match def.role {
            FuncRole::Constructor => self.registry[id].constructors.iter().copied().find(is_same),
            _ => self.methods_named(id, &def.name).into_iter().find(is_same),
        }
    }

    pub(super) fn compare_method(&mut self, id: TypeId, def: &FuncDef, span: Span) {
        if self.original_member(id, def).is_none() {
            self.report_mismatch(id, span, "method");
        }
    }

    pub(super) fn report_mismatch(&mut self, id: TypeId, span: Span, what: &str) {
        let message = format!("`{}` differs from the shared type of an earlier module", self.type_name(Type::of(id)));
        self.report(Diagnostic::error(span, message).with_label(format!("the original has no such {what}")));
    }
}
