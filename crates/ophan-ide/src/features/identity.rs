//! Tells when two names, in any modules, stand for the same thing.
//!
//! Ids mean nothing outside their module, so each name gets *keys* that do, and names that share a key are the same
//! thing. A method has the keys of all that it overrides, an accessor those of its partner, and an import that of the
//! function that it is bound to.

use ophan_check::analysis::Target;
use ophan_types::{FuncDef, FuncId, FuncKind, FuncRole, Registry, TypeId};

use super::{describe, docs, property_name};
use crate::uri::Name;
use crate::workspace::{Found, Location, Module};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// The file and the offset of its declaration.
    Declared(Name, usize),
    /// The host's, by its declaration.
    Host(String),
    /// A namespace, a global property or something `shared`, by its whole name.
    Named(String),
    /// A global function, by the module that has it and its signature.
    Exported(Name, String),
    /// The same, until the module's name is resolved.
    Imported(String, String),
}

/// The part of a name that all of its uses have.
pub(super) fn word<'t>(module: &Module, found: &Found, text: &'t str) -> &'t str {
    let name = text.get(found.range.clone()).unwrap_or_default();
    let is_accessor = matches!(found.target, Target::Function(id) if is_accessor(module, id));
    property_name(name).filter(|_| is_accessor).unwrap_or(name)
}

fn is_accessor(module: &Module, id: FuncId) -> bool {
    let def = &module.analysis.registry()[id];
    let is_any = module.analysis.options().property_accessors == ophan_check::PropertyAccessors::All;
    (def.traits.is_property || is_any) && property_name(&def.name).is_some()
}

pub(super) fn keys(module: &Module, Found { target, unit, .. }: &Found, word: &str) -> Vec<Key> {
    let registry = module.analysis.registry();
    let own =
        |target: &Target| match docs::spellings(module, target).iter().find_map(|it| module.own_declaration(it, *unit))
        {
            // A setter's `value` is declared by the language.
            Some(Location { name, range, text }) if text.as_str()[range.clone()].ends_with(word) => {
                Key::Declared(name, range.start)
            }
            _ => Key::Host(describe::declaration(registry, &describe::written(registry, target), word)),
        };
    let of_type = |id: TypeId| {
        let shared = registry[id].flags.is_shared.then(|| Key::Named(format!("{}::{word}", registry[id].namespace)));
        std::iter::once(own(&Target::Type(id))).chain(shared).collect()
    };
    match *target {
        Target::Type(id) => of_type(id),
        Target::Namespace(ref path) => vec![own(target), Key::Named(format!("namespace {path}"))],
        Target::Function(id) | Target::Property(id) => match (registry[id].role, registry[id].owner) {
            (FuncRole::Constructor | FuncRole::Destructor, Some(owner)) => of_type(owner),
            (_, Some(owner)) => {
                let family = family(registry, id, owner, is_accessor(module, id));
                family
                    .into_iter()
                    .map(|method| member_key(module, own(&Target::Function(method)), registry[method].owner, word))
                    .collect()
            }
            _ => [own(target)].into_iter().chain(global_keys(module, id)).collect(),
        },
        Target::Field(owner, _) | Target::EnumValue(owner, _) => {
            vec![member_key(module, own(target), Some(owner), word)]
        }
        _ => vec![own(target)],
    }
}

/// The members of a `shared` type are the same in each module, whether or not it spells them out.
fn member_key(module: &Module, own: Key, owner: Option<TypeId>, word: &str) -> Key {
    let is_bound = |id: TypeId| id.index() < module.project.host.registry.mark().types;
    match owner.filter(|&id| !is_bound(id)).map(|id| &module.analysis.registry()[id]).filter(|def| def.flags.is_shared)
    {
        Some(def) => Key::Named(format!("{}::{}::{word}", def.namespace, def.name)),
        None => own,
    }
}

fn global_keys(module: &Module, id: FuncId) -> impl Iterator<Item = Key> {
    let (registry, def) = (module.analysis.registry(), &module.analysis.registry()[id]);
    let params: Vec<_> = def.signature.params.iter().map(|param| registry.parameter_type(param)).collect();
    let signature = format!("{}({})", registry.function_name(id), params.join(", "));
    let shared = def.traits.is_shared.then(|| Key::Named(signature.clone()));
    let property = property_name(&def.name).filter(|_| is_accessor(module, id));
    let property = property.map(|name| Key::Exported(module.root().clone(), format!("{}::{name}", def.namespace)));
    let linked = match &def.kind {
        FuncKind::Import { from } => Key::Imported(from.clone(), signature),
        _ => Key::Exported(module.root().clone(), signature),
    };
    [linked].into_iter().chain(shared).chain(property)
}

/// A method, those that it overrides or implements, and for an accessor the others of its property.
fn family(registry: &Registry, method: FuncId, owner: TypeId, is_accessor: bool) -> Vec<FuncId> {
    let def = &registry[method];
    let is_kin = |other: &FuncDef| match is_accessor {
        true => property_name(&other.name) == property_name(&def.name),
        false => other.name == def.name && other.signature.has_params_of(&def.signature),
    };
    // A class can implement an interface with a method that it inherits.
    let mut heirs = vec![owner];
    let mut interfaces = Vec::new();
    while let Some(heir) = heirs.pop() {
        heirs.extend(&registry[heir].derived);
        interfaces.extend(registry[heir].interfaces.iter().map(|each| each.interface));
    }
    let methods = registry.lineage(owner).chain(interfaces).flat_map(|ty| &registry[ty].methods);
    methods.copied().filter(|&other| is_kin(&registry[other])).collect()
}
