//! Decides how much of the standard library stays beside an `as.predefined` file.
//!
//! A file that declares `string` describes a whole host, which has none of Ophan's library but `array` and
//! `dictionary`. Any other file adds to the library, and replaces only the names that it declares.

use ophan_syntax::ast::{Ast, ItemKind};
use ophan_types::TypeId;
use rustc_hash::FxHashSet;

use crate::Host;
use crate::symbols::{Entry, NamespaceId, TypeName};

/// The types that hosts take from AngelScript's add-ons. Files leave out their factories, lists and some operators,
/// so one that is declared keeps those of the library's.
const ADD_ONS: [&str; 9] =
    ["string", "array", "dictionary", "dictionaryValue", "any", "ref", "grid", "weakref", "const_weakref"];
const IN_EVERY_HOST: [&str; 3] = ["array", "dictionary", "dictionaryValue"];

impl Host {
    pub(crate) fn retire_library(&mut self, ast: &Ast) {
        let (mut declared, mut classes) = (FxHashSet::default(), FxHashSet::default());
        for item in &ast.items {
            match &item.kind {
                ItemKind::Class(class) => _ = classes.insert(&ast[class.name.symbol]),
                ItemKind::Enum(syntax) => _ = declared.insert(&ast[syntax.name.symbol]),
                ItemKind::Typedef { name, .. } => _ = declared.insert(&ast[name.symbol]),
                ItemKind::Funcdef(signature) => _ = declared.insert(&ast[signature.name.symbol]),
                ItemKind::Function(function) => _ = declared.insert(&ast[function.signature.name.symbol]),
                ItemKind::Variables(it) => declared.extend(it.declarators.iter().map(|it| &ast[it.name.symbol])),
                _ => {}
            }
        }
        let is_whole_host = classes.contains("string");
        let mut kept = Vec::new();
        self.checker.host[NamespaceId::GLOBAL].entries.retain(|name, Entry { ty, .. }| match *ty {
            Some(TypeName::Type(id)) if classes.contains(&**name) && ADD_ONS.contains(&&**name) => {
                kept.push(id);
                true
            }
            _ if classes.contains(&**name) || declared.contains(&**name) => false,
            _ => !is_whole_host || IN_EVERY_HOST.contains(&&**name),
        });
        kept.into_iter().for_each(|id| self.keep_only_operators(id));
    }

    fn keep_only_operators(&mut self, ty: TypeId) {
        let registry = &mut self.registry;
        let instances = registry.types().filter(|(_, def)| def.instance_of.as_ref().is_some_and(|it| it.0 == ty));
        for id in instances.map(|(id, _)| id).chain([ty]).collect::<Vec<_>>() {
            let mut methods = std::mem::take(&mut registry[id].methods);
            // A dictionary's list is built with its `set`.
            let is_list = |name: &str| name.starts_with('$') || name == "set" && registry[id].list.is_some();
            methods.retain(|&method| registry[method].name.starts_with("op") || is_list(&registry[method].name));
            registry[id].methods = methods;
        }
    }
}
