//! Lists the names that could stand at an editor's cursor, in the order in which a look-up would find them.

use std::sync::Arc;

use ophan_syntax::ast::Path;
use ophan_types::{Access, FuncId, TypeId, TypeKind};

use super::Target;
use crate::context::Context;
use crate::lookup::{Container, Scope};
use crate::members::Member;
use crate::symbols::NamespaceId;

/// Each overload is a candidate of its own.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub name: Arc<str>,
    pub target: Target,
}

impl<'a> Context<'a> {
    pub(crate) fn offer(&mut self, candidates: Vec<Candidate>) {
        if let Some(observer) = &mut self.observer {
            observer.candidates.get_or_insert_default().extend(candidates);
        }
    }

    /// Offers what the last name of `path` could be, if that is at the cursor.
    pub(crate) fn offer_names(&mut self, scope: &Scope<'a>, path: &Path) {
        if !self.is_at_cursor(path.name.span) {
            return;
        }
        let mut candidates = Vec::new();
        for container in self.visible_containers(scope, path) {
            match container {
                Container::Namespace(namespace) => self.list_namespace(namespace, &mut candidates),
                Container::Type(ty) => {
                    let is_enum = matches!(self.registry[ty].kind, TypeKind::Enum { .. });
                    if is_enum || scope.class.is_some_and(|class| self.registry.is_subtype(class, ty)) {
                        candidates.extend(self.member_candidates(ty, scope.class));
                    }
                    candidates.extend(self.child_candidates(ty));
                }
            }
        }
        self.offer(candidates);
    }

    fn list_namespace(&self, id: NamespaceId, candidates: &mut Vec<Candidate>) {
        let namespace = &self.symbols[id];
        for (name, entry) in &namespace.entries {
            let values = entry.enum_values.iter().filter(|_| !self.options.require_enum_scope);
            let targets = (self.usable_accessors(&entry.accessors, None).first().map(|&id| Target::Property(id)))
                .into_iter()
                .chain(entry.global.map(Target::Global))
                .chain(entry.functions.iter().map(|&id| Target::Function(id)))
                .chain(entry.ty.map(|ty| self.type_target(name, ty)))
                .chain(values.map(|value| Target::EnumValue(value.ty, value.index)));
            candidates.extend(targets.map(|target| Candidate { name: name.clone(), target }));
        }
        for (name, &child) in &namespace.children {
            candidates.push(Candidate { name: name.clone(), target: self.namespace_target(child) });
        }
    }

    /// The members of `ty` that code in the class `user` may use.
    pub(crate) fn member_candidates(&self, ty: TypeId, user: Option<TypeId>) -> Vec<Candidate> {
        let registry = &self.registry;
        let is_visible = |target: &Target| {
            let (access, owner) = match *target {
                Target::Field(owner, index) => (registry[owner].fields[index as usize].access, Some(owner)),
                Target::Function(id) | Target::Property(id) => (registry[id].access, registry[id].owner),
                _ => return true,
            };
            match access {
                Access::Public => true,
                Access::Protected => user.zip(owner).is_some_and(|(user, owner)| registry.is_subtype(user, owner)),
                Access::Private => user == owner,
            }
        };
        let mut candidates = Vec::new();
        for (name, member) in self.members(ty).iter() {
            let targets = self.member_targets(ty, member, None).filter(is_visible);
            candidates.extend(targets.map(|target| Candidate { name: name.as_str().into(), target }));
        }
        candidates
    }

    /// The funcdefs that a type and its bases declare.
    pub(crate) fn child_candidates(&self, ty: TypeId) -> impl Iterator<Item = Candidate> {
        let children = self.registry.lineage(ty).flat_map(|ancestor| &self.registry[ancestor].children);
        children.map(|&id| Candidate { name: self.registry[id].name.as_str().into(), target: Target::Type(id) })
    }

    /// What one name means in a type, for code in the function `user`.
    pub(super) fn member_targets(
        &self,
        ty: TypeId,
        member: &Member,
        user: Option<FuncId>,
    ) -> impl Iterator<Item = Target> {
        let stored = member.index.map(|index| match self.registry[ty].fields.get(index as usize) {
            Some(field) => Target::Field(field.owner, index),
            None => Target::EnumValue(ty, index),
        });
        let property = self.usable_accessors(&member.accessors, user).first().map(|&id| Target::Property(id));
        property.or(stored).into_iter().chain(member.methods.iter().map(|&id| Target::Function(id)))
    }
}
