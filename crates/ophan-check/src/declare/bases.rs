//! Resolves what each class and interface inherits from, implements or includes.

use ophan_syntax::Span;
use ophan_syntax::ast::{ClassKind, Path};
use ophan_types::{Implementation, Type, TypeId, TypeKind};
use rustc_hash::FxHashSet;

use super::Mixin;
use super::order::{Cycle, dependencies_first};
use crate::MAX_INHERITANCE_DEPTH;
use crate::context::Context;
use crate::lookup::{LookupError, Scope, Wanted};
use crate::symbols::TypeName;

/// A class or interface after a colon.
#[derive(Clone, Copy)]
struct Base {
    id: TypeId,
    span: Span,
}

impl<'a> Context<'a> {
    /// Leaves `self.classes` in an order that has each after its bases.
    pub(super) fn resolve_bases(&mut self) {
        let mut bases: Vec<_> = (0..self.classes.len()).map(|index| self.written_bases(index)).collect();
        let is_local = |base: &&Base| self.class_indices.contains_key(&base.id);
        let local: Vec<Vec<Base>> = bases.iter().map(|list| list.iter().filter(is_local).copied().collect()).collect();
        let edges: Vec<Vec<_>> =
            local.iter().map(|list| list.iter().map(|base| self.class_indices[&base.id]).collect()).collect();
        let order = dependencies_first(&edges);
        for Cycle { closing, latest: (index, position) } in order.cycles {
            let name = self.type_name(Type::of(self.classes[index].id));
            self.error(local[index][position].span, format!("`{name}` would inherit from itself"));
            bases[closing.0].retain(|base| base.id != local[closing.0][closing.1].id);
        }

        let mut depths = vec![0; self.classes.len()];
        for &index in &order.nodes {
            depths[index] = 1 + edges[index].iter().map(|&base| depths[base]).max().unwrap_or(0);
            if depths[index] <= MAX_INHERITANCE_DEPTH {
                self.inherit(index, &bases[index]);
            } else if depths[index] == MAX_INHERITANCE_DEPTH + 1 {
                let message = format!("inheritance goes more than {MAX_INHERITANCE_DEPTH} levels deep");
                self.error(self.classes[index].syntax.name.span, message);
            }
        }

        let mut unordered: Vec<_> = std::mem::take(&mut self.classes).into_iter().map(Some).collect();
        self.classes = order.nodes.iter().filter_map(|&index| unordered[index].take()).collect();
        self.class_indices = self.classes.iter().enumerate().map(|(index, class)| (class.id, index)).collect();
    }

    fn written_bases(&mut self, index: usize) -> Vec<Base> {
        let class = &self.classes[index];
        let (syntax, scope) = (class.syntax, Scope::new(self.ast, class.scope.namespace));
        let mut bases = Vec::new();
        for path in &syntax.bases {
            let span = path.name.span;
            match self.find_base(&scope, path) {
                Some(TypeName::Type(id)) if matches!(self.registry[id].kind, TypeKind::Interface) => {
                    bases.push(Base { id, span });
                }
                Some(_) if syntax.kind == ClassKind::Interface => {
                    self.error(span, "an interface can only extend other interfaces");
                }
                Some(TypeName::Type(id)) => bases.push(Base { id, span }),
                Some(TypeName::Mixin(mixin)) => {
                    self.classes[index].mixins.push(mixin);
                    bases.extend(self.mixin_interfaces(mixin).into_iter().map(|id| Base { id, span }));
                }
                None => _ = self.orphans.insert(self.classes[index].id),
            }
        }
        bases
    }

    fn mixin_interfaces(&mut self, mixin: usize) -> Vec<TypeId> {
        let Mixin { syntax, scope } = self.mixins[mixin].clone();
        let interface = |path: &Path| match self.find_base(&scope, path)? {
            TypeName::Type(id) if matches!(self.registry[id].kind, TypeKind::Interface) => Some(id),
            _ => {
                self.error(path.name.span, "a mixin class can only list interfaces");
                None
            }
        };
        syntax.bases.iter().filter_map(interface).collect()
    }

    fn find_base(&mut self, scope: &Scope<'a>, path: &Path) -> Option<TypeName> {
        let found = self.find_type(scope, path, Wanted::Base);
        if let Err(LookupError::Unknown) = found {
            self.report_unknown_type(scope, path);
        }
        found.ok()
    }

    /// The bases' own lists of interfaces are complete.
    fn inherit(&mut self, index: usize, bases: &[Base]) {
        let (id, is_redeclared) = (self.classes[index].id, self.classes[index].is_redeclared);
        let mut interfaces = Vec::new();
        for &Base { id: base, span } in bases {
            if self.orphans.contains(&base) {
                self.orphans.insert(id);
            }
            if self.registry[id].flags.is_shared {
                self.require_shared(base, span);
            }
            let def = &self.registry[base];
            let name = || self.type_name(Type::of(base));
            if is_redeclared {
                if !self.registry.is_subtype(id, base) {
                    self.report_mismatch(id, span, "base");
                }
                continue;
            } else if matches!(def.kind, TypeKind::Interface) {
                interfaces.push(base);
            } else if !matches!(def.kind, TypeKind::Class) {
                self.error(span, format!("`{}` is not a script class, so nothing can inherit from it", name()));
            } else if def.flags.is_final {
                self.error(span, format!("`{}` is `final`, so nothing can inherit from it", name()));
            } else if self.registry[id].base.is_some() {
                self.error(span, "a class can only inherit from one class");
            } else {
                self.registry[id].base = Some(base);
                self.registry[base].derived.push(id);
            }
            interfaces.extend(self.registry[base].interfaces.iter().map(|each| each.interface));
        }
        let mut seen = FxHashSet::default();
        let distinct = interfaces.into_iter().filter(|&interface| seen.insert(interface));
        self.registry[id]
            .interfaces
            .extend(distinct.map(|interface| Implementation { interface, methods: Vec::new() }));
    }
}
