//! A type's members by name, inherited ones included.

use std::ops::Deref;
use std::rc::Rc;

use ophan_types::{FuncId, Registry, Signature, TypeId, TypeKind};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::context::Context;
use crate::symbols::{Functions, property_name};

#[derive(Debug, Default)]
pub(crate) struct Member {
    /// The index of a field, or of an enum's value.
    pub index: Option<u32>,
    pub methods: Functions,
    /// The methods called `get_` or `set_` and this name.
    pub accessors: Functions,
}

#[derive(Debug)]
pub(crate) struct Members {
    by_name: FxHashMap<String, Member>,
    /// Whether one of them is a conversion or a cast, which ranking asks of every argument that does not fit.
    pub converts: bool,
}

impl Deref for Members {
    type Target = FxHashMap<String, Member>;

    fn deref(&self) -> &Self::Target {
        &self.by_name
    }
}

/// Whether methods of this name convert their object to another type.
pub(crate) fn is_conversion(name: &str) -> bool {
    matches!(name, "opConv" | "opImplConv" | "opCast" | "opImplCast")
}

impl Context<'_> {
    /// The table is built on first use, so this must wait until the module's classes are complete.
    pub(crate) fn members(&self, id: TypeId) -> Rc<Members> {
        let known = self.member_tables.borrow().get(&id).cloned();
        known.unwrap_or_else(|| {
            let members = Rc::new(collect(self.registry, id));
            self.member_tables.borrow_mut().insert(id, members.clone());
            members
        })
    }

    pub(crate) fn methods_named(&self, id: TypeId, name: &str) -> Functions {
        self.members(id).get(name).map(|member| member.methods.clone()).unwrap_or_default()
    }

    /// A funcdef that is declared in the type or in one of its bases.
    pub(crate) fn child_type(&self, id: TypeId, name: &str) -> Option<TypeId> {
        let mut children = self.registry.lineage(id).flat_map(|ancestor| &self.registry[ancestor].children);
        children.find(|&&child| self.registry[child].name == name).copied()
    }
}

#[cold]
fn collect(registry: &Registry, id: TypeId) -> Members {
    let def = &registry[id];
    let size = def.fields.len() + def.vtable.len().max(def.methods.len());
    let mut members = FxHashMap::<_, Member>::with_capacity_and_hasher(size, FxBuildHasher);
    for (index, field) in (0..).zip(&def.fields) {
        members.entry(field.name.clone()).or_default().index = Some(index);
    }
    match &def.kind {
        TypeKind::Enum { values, .. } => {
            for (index, (name, _)) in (0..).zip(values) {
                members.entry(name.clone()).or_default().index = Some(index);
            }
        }
        TypeKind::Class => {
            for &method in def.vtable.iter().filter(|&&method| !registry[method].traits.is_generated) {
                add_method(registry, &mut members, method);
            }
        }
        _ => {
            let inherited = def.interfaces.iter().flat_map(|extended| &registry[extended.interface].methods);
            // A host type inherits from its bases, but for `opAssign`, which would copy only a part of it.
            let of_bases = registry.lineage(id).skip(1).flat_map(|base| &registry[base].methods);
            let of_bases = of_bases.filter(|&&method| registry[method].name != "opAssign");
            for &method in def.methods.iter().chain(inherited).chain(of_bases) {
                let mut known = members.get(&registry[method].name).into_iter().flat_map(|member| &member.methods);
                let is_own_binding = registry[method].is_host() && registry[method].owner == Some(id);
                if is_own_binding || !known.any(|&other| is_same_method(registry, method, other)) {
                    add_method(registry, &mut members, method);
                }
            }
        }
    }
    Members { converts: members.keys().any(|name| is_conversion(name)), by_name: members }
}

fn add_method(registry: &Registry, members: &mut FxHashMap<String, Member>, method: FuncId) {
    let name = &registry[method].name;
    members.entry(name.clone()).or_default().methods.push(method);
    if let Some(property) = property_name(name) {
        members.entry(property.to_owned()).or_default().accessors.push(method);
    }
}

/// Whether two methods of one name have the same parameters, result and constness.
pub(crate) fn is_same_method(registry: &Registry, a: FuncId, b: FuncId) -> bool {
    let (a, b) = (&registry[a], &registry[b]);
    a.traits.is_const == b.traits.is_const && is_same_signature(&a.signature, &b.signature)
}

pub(crate) fn is_same_signature(a: &Signature, b: &Signature) -> bool {
    has_same_params(a, b) && has_same_result(a, b)
}

/// Unlike [`Signature::has_params_of`], this tells `const int` from `int`, as declarations do.
pub(crate) fn has_same_params(a: &Signature, b: &Signature) -> bool {
    a.params.iter().zip(&b.params).all(|(a, b)| a.ty == b.ty) && a.has_params_of(b)
}

pub(crate) fn has_same_result(a: &Signature, b: &Signature) -> bool {
    a.result == b.result && a.returns_reference == b.returns_reference
}
