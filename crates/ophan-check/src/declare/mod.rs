//! Enters a module's declarations in the registry, without looking into any function's body.
//!
//! Anything may be used before it is declared, so the work goes in rounds: the names of types, what they inherit, all
//! signatures, the layout of each class after that of its base, and last the values of enums and globals.

mod bases;
mod classes;
mod functions;
mod generated;
mod globals;
mod order;
mod predefined;
mod shared;
mod types;

use ophan_syntax::Span;
use ophan_syntax::ast::{self, Item, ItemKind};
use ophan_types::{FuncId, TypeId};
use rustc_hash::FxHashMap;

pub(crate) use self::functions::accessors_agree;
pub(crate) use self::globals::{Dependency, Unresolved, Variable};
use crate::context::Context;
use crate::lookup::Scope;
use crate::symbols::{Functions, NamespaceId};

/// A class or interface that the module declares.
pub(crate) struct Class<'a> {
    pub id: TypeId,
    pub syntax: &'a ast::Class,
    pub scope: Scope<'a>,
    /// An earlier module declared it, so this declaration is only compared with that one.
    pub is_redeclared: bool,
    pub mixins: Vec<usize>,
    /// Its own methods, constructors and destructor by name.
    pub functions: FxHashMap<String, Functions>,
    /// Those that are called `get_` or `set_` and some name, by that name.
    pub accessors: FxHashMap<String, Functions>,
    /// Its own methods that are marked `override`.
    pub overriding: Vec<FuncId>,
    /// The generated functions that it does without, and where it says so.
    pub deleted: Vec<(Special, Span)>,
}

/// A function that the compiler writes for a class, unless the class has its own or deletes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Special {
    DefaultConstructor,
    CopyConstructor,
    Assignment,
}

#[derive(Clone)]
pub(crate) struct FieldSyntax {
    pub ty: ast::TypeId,
    pub declarator: ast::Declarator,
}

#[derive(Clone)]
pub(crate) struct Mixin<'a> {
    pub syntax: &'a ast::Class,
    pub scope: Scope<'a>,
}

impl<'a> Context<'a> {
    /// Declares all but the fields of classes, and gives what still needs a value.
    pub(crate) fn declare_items(&mut self) -> Vec<Variable<'a>> {
        let items = self.start_declaring();

        let is_mixin =
            |item: &Item| matches!(&item.kind, ItemKind::Class(class) if class.kind == ast::ClassKind::Mixin);
        if !self.options.allow_empty_modules && items.iter().all(|(item, _)| is_mixin(item)) {
            let span = items.first().map_or_else(Span::default, |(item, _)| item.span);
            self.error(span, "the module declares no function, variable or type");
        }

        let mut variables = Vec::new();
        let mut funcdefs = Vec::new();
        for (item, scope) in &items {
            self.declare_type(item, scope, &mut variables, &mut funcdefs);
        }
        self.resolve_bases();
        for funcdef in funcdefs {
            self.complete_funcdef(funcdef);
        }
        for (item, scope) in &items {
            match &item.kind {
                ItemKind::Variables(declaration) => self.declare_globals(item, declaration, scope, &mut variables),
                _ => self.declare_global_functions(item, scope),
            }
        }
        for index in 0..self.classes.len() {
            self.declare_methods(index);
        }
        variables
    }

    /// Adds the module's namespaces to the host's, and lists everything else with the one that it is in.
    fn start_declaring(&mut self) -> Vec<(&'a Item, Scope<'a>)> {
        let mut items = Vec::new();
        self.symbols = self.checker.host.clone();
        // An item has one name, and an enum has several more.
        self.symbols[NamespaceId::GLOBAL].entries.reserve(self.ast.items.len() * 3 / 2);
        self.flatten(&self.ast.items, NamespaceId::GLOBAL, &mut items);
        items
    }

    fn flatten(&mut self, items: &'a [Item], namespace: NamespaceId, flat: &mut Vec<(&'a Item, Scope<'a>)>) {
        for item in items {
            match &item.kind {
                ItemKind::Namespace { path, items } => {
                    let inner = self.add_namespaces(namespace, path);
                    self.flatten(items, inner, flat);
                }
                ItemKind::Using(path) => {
                    let used = self.add_namespaces(NamespaceId::GLOBAL, path);
                    self.symbols[namespace].usings.push(used);
                    self.module.usings.push((self.symbols[namespace].path.clone(), self.symbols[used].path.clone()));
                }
                _ => flat.push((item, Scope::new(self.ast, namespace))),
            }
        }
    }

    fn add_namespaces(&mut self, parent: NamespaceId, path: &[ast::Ident]) -> NamespaceId {
        if let Some(excess) = path.get(ophan_syntax::MAX_NESTING) {
            self.error(excess.span, format!("namespaces nest more than {} deep", ophan_syntax::MAX_NESTING));
            return parent;
        }
        path.iter().fold(parent, |parent, name| {
            let namespace = self.symbols.add_namespace(parent, &self.ast[name.symbol]);
            self.observe_declaration(name.span, |cx| cx.namespace_target(namespace));
            namespace
        })
    }

    fn note_initializer(&mut self, variable: crate::Variable, declarator: &ast::Declarator) {
        let span = match &declarator.init {
            None => None,
            Some(ast::Initializer::Value(value)) => Some(self.ast[*value].span),
            Some(ast::Initializer::Arguments(args)) => args.iter().map(|arg| self.ast[arg.value].span).reduce(Span::to),
        };
        self.module.initializer_spans.extend(span.map(|span| (variable, span)));
    }

    /// Claims a name for a type or a global variable. It is refused, with an error, if something else has it.
    fn claim_name(&mut self, namespace: NamespaceId, name: ast::Ident) -> bool {
        let text = &self.ast[name.symbol];
        let entry = self.symbols.entry_mut(namespace, text);
        let other = entry.span;
        entry.span.get_or_insert(name.span);
        let is_host_property = |&id: &FuncId| self.registry[id].traits.is_property && self.registry[id].is_host();
        let what = if entry.ty.is_some() {
            "a type"
        } else if entry.global.is_some() {
            "a global variable"
        } else if !entry.functions.is_empty() {
            "a function"
        } else if entry.accessors.iter().any(is_host_property) {
            "a property"
        } else {
            return true;
        };
        self.report_conflict(name.span, text, what, other);
        false
    }
}

fn metadata_of(item: &Item) -> Vec<String> {
    item.metadata.iter().map(|metadata| metadata.text.clone()).collect()
}

fn members_of(class: &ast::Class) -> &[Item] {
    class.members.as_deref().unwrap_or_default()
}
