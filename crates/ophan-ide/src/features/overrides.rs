//! The methods that a class could still define: those of its interfaces and bases, and a game's callbacks.

use lsp_types::{CompletionItem, CompletionItemKind, Documentation, InsertTextFormat};
use ophan_check::analysis::Target;
use ophan_types::{Access, FuncId, TypeId, TypeKind};

use super::{docs, markdown};
use crate::workspace::Module;

/// `has_result` says that the method's result is typed already.
pub(super) fn items(module: &Module, class: TypeId, has_result: bool, has_snippets: bool) -> Vec<CompletionItem> {
    let registry = module.analysis.registry();
    let def = &registry[class];
    if !matches!(def.kind, TypeKind::Class) {
        return Vec::new();
    }
    let is_defined = |wanted: FuncId| {
        let (wanted, mut own) = (&registry[wanted], def.methods.iter().map(|&id| &registry[id]));
        own.any(|method| method.name == wanted.name && method.signature.has_params_of(&wanted.signature))
    };
    let can_override = |&id: &FuncId| {
        let method = &registry[id];
        !method.traits.is_generated && !method.traits.is_final && method.access != Access::Private && !is_defined(id)
    };
    let required = def.interfaces.iter().flat_map(|each| &registry[each.interface].methods);
    let inherited = required.chain(&def.vtable).copied().filter(can_override).map(|id| {
        let (method, traits) = (&registry[id], registry[id].traits);
        let words = [(traits.is_const, " const"), (true, " override"), (traits.is_property, " property")];
        let words: String = words.into_iter().filter_map(|(holds, word)| holds.then_some(word)).collect();
        (
            registry.signature_text(&method.name, &method.signature) + &words,
            docs::doc(module, &Target::Function(id), None),
        )
    });

    let lacks = |name: &str| def.vtable.iter().all(|&id| registry[id].name != name);
    let callbacks = module.project.callbacks.iter().filter(|callback| lacks(split(callback).0));
    let callbacks = callbacks.map(|declaration| (declaration.clone(), None));

    let mut items = Vec::<CompletionItem>::new();
    for (declaration, doc) in inherited.chain(callbacks) {
        if items.iter().all(|item| item.detail.as_ref() != Some(&declaration)) {
            items.push(item(declaration, doc, has_result, has_snippets));
        }
    }
    items
}

/// The name in a declaration, and the declaration from there on.
fn split(declaration: &str) -> (&str, &str) {
    let open = declaration.find('(').unwrap_or(declaration.len());
    let start = declaration[..open].rfind(' ').map_or(0, |space| space + 1);
    (&declaration[start..open], &declaration[start..])
}

fn item(declaration: String, doc: Option<String>, has_result: bool, has_snippets: bool) -> CompletionItem {
    let (name, without_result) = split(&declaration);
    let head = if has_result { without_result } else { &declaration };
    let (text, format) = if has_snippets {
        (format!("{} {{\n\t$0\n}}", head.replace('\\', "\\\\").replace('$', "\\$")), InsertTextFormat::SNIPPET)
    } else {
        (format!("{head} {{}}"), InsertTextFormat::PLAIN_TEXT)
    };
    CompletionItem {
        label: name.into(),
        kind: Some(CompletionItemKind::METHOD),
        documentation: doc.map(markdown).map(Documentation::MarkupContent),
        sort_text: Some(format!("0{name}")),
        insert_text: Some(text),
        insert_text_format: Some(format),
        detail: Some(declaration.clone()),
        ..Default::default()
    }
}
