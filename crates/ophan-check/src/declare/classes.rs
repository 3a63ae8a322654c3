//! Completes each class: its fields, its virtual slots, and the methods that implement its interfaces.

use ophan_syntax::ast::{ClassKind, Item, ItemKind};
use ophan_syntax::{Diagnostic, Span};
use ophan_types::{Field, FuncId, Type, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::functions::{access_of, has_same_slot};
use super::order::{Cycle, dependencies_first};
use super::{FieldSyntax, Mixin, members_of, metadata_of};
use crate::analysis::Target;
use crate::context::Context;
use crate::lookup::Scope;
use crate::members::{has_same_result, is_same_method};

/// The slots of a class's methods by name.
type Slots = FxHashMap<String, SmallVec<[usize; 2]>>;

impl<'a> Context<'a> {
    pub(crate) fn complete_classes(&mut self) {
        for index in 0..self.classes.len() {
            let class = &self.classes[index];
            if class.syntax.kind == ClassKind::Interface {
                continue;
            } else if class.is_redeclared {
                self.declare_fields(index, &Slots::default());
                continue;
            }
            let slots = self.assign_slots(index);
            self.declare_fields(index, &slots);
            self.implement_interfaces(index, &slots);
            self.declare_generated(index);
        }
        for index in self.containment_order() {
            self.declare_copy_constructor(index);
        }
        let mut seen = FxHashSet::default();
        for (instance, span) in self.unvalidated_instances.take().unwrap_or_default() {
            if seen.insert(instance) {
                self.validate_instance(instance, span);
            }
        }
    }

    fn assign_slots(&mut self, index: usize) -> Slots {
        let id = self.classes[index].id;
        let mut vtable = self.registry[id].base.map(|base| self.registry[base].vtable.clone()).unwrap_or_default();
        let inherited = vtable.len();
        let mut slots = Slots::default();
        for (slot, &method) in
            vtable.iter().enumerate().filter(|(_, method)| !self.registry[**method].traits.is_generated)
        {
            slots.entry(self.registry[method].name.clone()).or_default().push(slot);
        }
        for method in self.registry[id].methods.clone() {
            let def = &self.registry[method];
            let named = slots.entry(def.name.clone()).or_default();
            let overridden = named
                .iter()
                .copied()
                .take_while(|&slot| slot < inherited)
                .find(|&slot| has_same_slot(def, &self.registry[vtable[slot]]));
            let slot = overridden.unwrap_or(vtable.len());
            if overridden.is_some() {
                self.check_override(index, method, std::mem::replace(&mut vtable[slot], method));
            } else {
                named.push(slot);
                vtable.push(method);
            }
            self.registry[method].slot = u32::try_from(slot).ok();
        }
        self.classes[index].overriding.retain(|&method| self.registry[method].slot >= u32::try_from(inherited).ok());
        self.registry[id].vtable = vtable;
        slots
    }

    fn check_override(&mut self, index: usize, method: FuncId, overridden: FuncId) {
        let (new, old) = (&self.registry[method], &self.registry[overridden]);
        let problem = if old.traits.is_final {
            "which is `final`"
        } else if has_same_result(&new.signature, &old.signature) || new.signature.result.id == TypeId::ERROR {
            return;
        } else {
            "but returns another type"
        };
        let message = format!(
            "`{}` overrides `{}`, {problem}",
            self.registry.function_name(method),
            self.declaration(overridden)
        );
        let diagnostic = Diagnostic::error(self.classes[index].syntax.name.span, message);
        self.report(self.with_declaration(diagnostic, method, "the override"));
    }

    fn implement_interfaces(&mut self, index: usize, slots: &Slots) {
        let (id, span) = (self.classes[index].id, self.classes[index].syntax.name.span);
        let mut implementing = FxHashSet::default();
        for position in 0..self.registry[id].interfaces.len() {
            let interface = self.registry[id].interfaces[position].interface;
            for required in self.registry[interface].methods.clone() {
                let named = slots.get(&self.registry[required].name).into_iter().flatten();
                let mut methods = named.map(|&slot| self.registry[id].vtable[slot]);
                let Some(method) = methods.find(|&method| is_same_method(self.registry, method, required)) else {
                    if self.orphans.contains(&id) {
                        continue;
                    }
                    let name = self.type_name(Type::of(id));
                    let diagnostic = Diagnostic::error(
                        span,
                        format!("`{name}` does not implement `{}`", self.declaration(required)),
                    );
                    self.report(self.with_declaration(diagnostic, required, "required here"));
                    continue;
                };
                implementing.insert(method);
                self.registry[id].interfaces[position].methods.push(method);
            }
        }
        for method in std::mem::take(&mut self.classes[index].overriding) {
            if !implementing.contains(&method) && !self.orphans.contains(&id) {
                let message = format!("`{}` is marked `override`, but overrides nothing", self.declaration(method));
                self.report(self.with_declaration(Diagnostic::error(span, message), method, "declared here"));
            }
        }
    }

    /// A mixin's field is left out where the class already has one of that name.
    fn declare_fields(&mut self, index: usize, slots: &Slots) {
        let class = &self.classes[index];
        let (id, syntax, scope) = (class.id, class.syntax, class.scope.clone());
        if let Some(base) = self.registry[id].base.filter(|_| !class.is_redeclared) {
            self.registry[id].fields = self.registry[base].fields.clone();
        }
        let mut names =
            self.registry[id].fields.iter().enumerate().map(|(at, field)| (field.name.clone(), at)).collect();
        for item in members_of(syntax) {
            self.declare_field_item(index, item, &scope, slots, &mut names);
        }
        for mixin in self.classes[index].mixins.clone() {
            let Mixin { syntax, scope } = self.mixins[mixin].clone();
            for item in members_of(syntax) {
                self.declare_field_item(index, item, &scope, slots, &mut names);
            }
        }
    }

    fn declare_field_item(
        &mut self,
        index: usize,
        item: &'a Item,
        scope: &Scope<'a>,
        slots: &Slots,
        names: &mut FxHashMap<String, usize>,
    ) {
        let ItemKind::Variables(variables) = &item.kind else { return };
        let (owner, is_from_mixin) = (self.classes[index].id, scope.class.is_none());
        let type_span = self.ast[variables.ty].span;
        let ty = self.resolve_type(scope, variables.ty);
        let ty = self.require_storable(ty, type_span);
        if self.registry[owner].flags.is_shared {
            self.require_shared(ty.id, type_span);
        }
        if ty.is_read_only() {
            self.error(type_span, "a field cannot be `const`");
        }
        let access = access_of(item.modifiers);
        for declarator in &variables.declarators {
            let (name, span) = (&self.ast[declarator.name.symbol], declarator.name.span);
            let known = names.get(name).map(|&at| &self.registry[owner].fields[at]);
            if known.is_some() && is_from_mixin {
                continue;
            } else if self.classes[index].is_redeclared {
                if !known.is_some_and(|field| field.ty == ty && field.access == access) {
                    self.report_mismatch(owner, span, "field");
                }
                continue;
            } else if let Some(field) = known {
                let what = format!("a field of `{}`", self.type_name(Type::of(field.owner)));
                self.report_conflict(span, name, &what, self.field_span(field.owner, names[name]));
                continue;
            } else if slots.contains_key(name) {
                self.report_conflict(span, name, "a method", None);
            }
            self.check_member_name(owner, name, span);
            let position = self.registry[owner].fields.len();
            names.insert(name.to_owned(), position);
            self.observe_declaration(span, |_| Target::Field(owner, position as u32));
            self.note_initializer(crate::Variable::Field(owner, position), declarator);
            self.registry[owner].fields.push(Field {
                name: name.to_owned(),
                ty,
                access,
                owner,
                metadata: metadata_of(item),
            });
            self.fields
                .entry(owner)
                .or_default()
                .push(FieldSyntax { ty: variables.ty, declarator: declarator.clone() });
        }
    }

    /// Where `owner` declares the field with this index, if that is in this module.
    pub(crate) fn field_span(&self, owner: TypeId, index: usize) -> Option<Span> {
        Some(self.fields.get(&owner)?.get(index.checked_sub(self.inherited_fields(owner))?)?.declarator.name.span)
    }

    pub(crate) fn inherited_fields(&self, id: TypeId) -> usize {
        self.registry[id].base.map_or(0, |base| self.registry[base].fields.len())
    }

    /// The classes, each after its base and the classes of its fields. Reports those that would contain themselves.
    fn containment_order(&mut self) -> Vec<usize> {
        let parts = |id: TypeId| {
            let def = &self.registry[id];
            let fields = def.fields[self.inherited_fields(id)..].iter().filter(|field| !field.ty.is_handle);
            let types = def.base.into_iter().chain(fields.map(|field| field.ty.id));
            types.filter_map(|ty| self.class_indices.get(&ty).copied()).collect::<Vec<_>>()
        };
        let edges: Vec<_> = self.classes.iter().map(|class| parts(class.id)).collect();
        let order = dependencies_first(&edges);
        for Cycle { latest: (index, position), .. } in order.cycles {
            let [outer, inner] =
                [index, edges[index][position]].map(|at| self.type_name(Type::of(self.classes[at].id)));
            let diagnostic =
                Diagnostic::error(self.classes[index].syntax.name.span, format!("`{outer}` would contain itself"));
            self.report(diagnostic.with_hint(format!("hold a handle instead, such as `{inner}@`")));
        }
        order.nodes
    }
}
