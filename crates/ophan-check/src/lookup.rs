//! Finds what a path such as `x` or `World::Door::open` names outside any function.
//!
//! The search goes outwards from the namespace in which the path is written. At each *level* it sees one namespace
//! and those that `using namespace` adds to it, and it stops at the first level that knows the name.

use ophan_syntax::ast::{Ast, Path, Segment};
use ophan_syntax::{Diagnostic, Span};
use ophan_types::{FuncId, GlobalId, TypeId, TypeKind};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::PropertyAccessors;
use crate::analysis::Target;
use crate::context::Context;
use crate::symbols::{Entry, EnumValue, Functions, NamespaceId, TypeName};

/// Where a piece of syntax stands.
#[derive(Clone)]
pub(crate) struct Scope<'a> {
    pub ast: &'a Ast,
    pub namespace: NamespaceId,
    pub class: Option<TypeId>,
    /// From `using namespace` in the enclosing blocks.
    pub usings: Vec<NamespaceId>,
    /// It is a default argument of the host's, for which no script hides a type.
    pub is_hosts: bool,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(ast: &'a Ast, namespace: NamespaceId) -> Self {
        Self { ast, namespace, class: None, usings: Vec::new(), is_hosts: false }
    }

    fn type_in(&self, entry: &Entry) -> Option<TypeName> {
        entry.hidden_type.filter(|_| self.is_hosts).or(entry.ty)
    }

    pub(crate) fn in_class(&self, class: TypeId) -> Self {
        Self { class: Some(class), ..self.clone() }
    }

    /// The path as it is written, without template arguments.
    pub(crate) fn path_text(&self, path: &Path) -> String {
        let names = path.scope.iter().map(|segment| segment.name).chain([path.name]);
        let text = names.map(|name| &self.ast[name.symbol]).collect::<Vec<_>>().join("::");
        if path.global { format!("::{text}") } else { text }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) enum Symbol {
    Type(TypeName),
    Global(GlobalId),
    Functions(Functions),
    Accessors(Functions),
    /// More than one if several enums have a value of the name.
    EnumValues(SmallVec<[EnumValue; 2]>),
    /// A field, method or property, named through this type.
    Member(TypeId),
}

/// The name has no meaning, or an ambiguity has been reported.
pub(crate) enum LookupError {
    Unknown,
    Reported,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Type,
    /// A type after the colon of a class or interface.
    Base,
    Anything,
}

/// What the part of a path before its last `::` names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Container {
    Namespace(NamespaceId),
    Type(TypeId),
}

impl<'a> Context<'a> {
    /// Looks for a type or a mixin class, and sees nothing else.
    pub(crate) fn find_type(
        &mut self,
        scope: &Scope<'a>,
        path: &Path,
        wanted: Wanted,
    ) -> Result<TypeName, LookupError> {
        let name = &scope.ast[path.name.symbol];
        self.offer_names(scope, path);
        if let Some(class) = scope.class.filter(|_| !path.global && path.scope.is_empty())
            && let Some(child) = self.child_type(class, name)
        {
            self.observe(path.name.span, |_| Target::Type(child));
            return Ok(TypeName::Type(child));
        }
        let found = self.search(scope, path, wanted, |cx, container| match container {
            // A qualified name sees what its namespace sees.
            Container::Namespace(namespace) if !path.scope.is_empty() => {
                let mut outwards = std::iter::successors(Some(namespace), |&inner| cx.symbols[inner].parent);
                let own = |namespace| scope.type_in(cx.symbols.entry(namespace, name)?);
                outwards.find_map(|namespace| cx.level(namespace, &[]).into_iter().find_map(own)).map(Symbol::Type)
            }
            Container::Namespace(namespace) => scope.type_in(cx.symbols.entry(namespace, name)?).map(Symbol::Type),
            Container::Type(parent) => cx.child_type(parent, name).map(|child| Symbol::Type(TypeName::Type(child))),
        });
        match found? {
            Symbol::Type(ty) => Ok(ty),
            _ => Err(LookupError::Unknown),
        }
    }

    /// Looks for anything that an expression in `user` can name, apart from locals and the members of `this`.
    pub(crate) fn find_symbol(
        &mut self,
        scope: &Scope<'a>,
        path: &Path,
        user: Option<FuncId>,
    ) -> Result<Symbol, LookupError> {
        let name = &scope.ast[path.name.symbol];
        self.offer_names(scope, path);
        if let ([segment], false, Some(class)) = (&*path.scope, path.global, scope.class) {
            let written = &scope.ast[segment.name.symbol];
            let ancestor = self.registry.lineage(class).find(|&ancestor| self.registry[ancestor].name == written);
            if let Some(ancestor) = ancestor
                && let Some(symbol) = self.symbol_in_type(ancestor, name)
            {
                self.observe_scope(path, Container::Type(ancestor));
                self.observe_symbol(scope, path.name, &symbol);
                return Ok(symbol);
            }
        }
        self.search(scope, path, Wanted::Anything, |cx, container| match container {
            Container::Namespace(namespace) => cx.symbol_in_entry(scope, cx.symbols.entry(namespace, name)?, user),
            Container::Type(ty) => cx.symbol_in_type(ty, name),
        })
    }

    fn symbol_in_entry(&self, scope: &Scope, entry: &Entry, user: Option<FuncId>) -> Option<Symbol> {
        let accessors = self.usable_accessors(&entry.accessors, user);
        if !accessors.is_empty() {
            Some(Symbol::Accessors(accessors))
        } else if let Some(global) = entry.global {
            Some(Symbol::Global(global))
        } else if !entry.functions.is_empty() {
            Some(Symbol::Functions(Functions::from_slice(&entry.functions)))
        } else if let Some(ty @ TypeName::Type(_)) = scope.type_in(entry) {
            Some(Symbol::Type(ty))
        } else if !entry.enum_values.is_empty() && !self.options.require_enum_scope {
            let is_of_script = |value: &EnumValue| self.registry[value.ty].module.is_some();
            let hides_hosts = self.options.script_names_first && entry.enum_values.iter().any(is_of_script);
            Some(Symbol::EnumValues(
                entry.enum_values.iter().copied().filter(|it| !hides_hosts || is_of_script(it)).collect(),
            ))
        } else {
            None
        }
    }

    fn symbol_in_type(&self, ty: TypeId, name: &str) -> Option<Symbol> {
        match (self.members(ty).get(name), &self.registry[ty].kind) {
            (Some(member), TypeKind::Enum { .. }) => {
                Some(Symbol::EnumValues(smallvec![EnumValue { ty, index: member.index? }]))
            }
            (Some(_), _) => Some(Symbol::Member(ty)),
            (None, _) => self.child_type(ty, name).map(|child| Symbol::Type(TypeName::Type(child))),
        }
    }

    /// Those of `functions` that make a property in this dialect. Inside one of them there is no property, so that it
    /// can use a variable of the same name.
    #[inline]
    pub(crate) fn usable_accessors(&self, functions: &[FuncId], user: Option<FuncId>) -> Functions {
        if functions.is_empty() {
            return Functions::new();
        }
        let is_accessor = |&function: &FuncId| {
            let def = &self.registry[function];
            let is_allowed = match self.options.property_accessors {
                PropertyAccessors::Disabled => false,
                PropertyAccessors::Host => def.is_host(),
                PropertyAccessors::All => true,
                PropertyAccessors::Marked => def.traits.is_property,
            };
            let values = usize::from(def.name.starts_with("set_"));
            is_allowed && (values..=values + 1).contains(&def.signature.params.len())
        };
        let accessors: Functions = functions.iter().copied().filter(is_accessor).collect();
        if user.is_some_and(|user| accessors.contains(&user)) { Functions::new() } else { accessors }
    }

    fn search(
        &mut self,
        scope: &Scope<'a>,
        path: &Path,
        wanted: Wanted,
        find: impl Fn(&Self, Container) -> Option<Symbol>,
    ) -> Result<Symbol, LookupError> {
        let innermost = if path.global { NamespaceId::GLOBAL } else { scope.namespace };
        // Most names are found where they are written, with nothing there to compete with them.
        if path.scope.is_empty()
            && scope.usings.is_empty()
            && self.symbols[innermost].usings.is_empty()
            && let Some(symbol) = find(self, Container::Namespace(innermost))
        {
            self.observe_symbol(scope, path.name, &symbol);
            return Ok(symbol);
        }
        let (mut next, mut usings) = (Some(innermost), &scope.usings[..]);
        while let Some(namespace) = next {
            let (mut found, mut has_namespace) = (None, false);
            // Elsewhere, the first namespace that knows the name has it.
            let is_strict = namespace == NamespaceId::GLOBAL || wanted == Wanted::Base && path.scope.is_empty();
            let level = if path.global && wanted == Wanted::Anything {
                smallvec![namespace]
            } else {
                self.level(namespace, usings)
            };
            for start in level {
                for container in self.containers(scope, start, &path.scope) {
                    if found.is_none() {
                        self.observe_scope(path, container);
                    }
                    has_namespace |= matches!(container, Container::Namespace(_));
                    found = match (found, find(self, container)) {
                        (Some(Symbol::Functions(mut first)), Some(Symbol::Functions(second))) => {
                            first.extend(second.into_iter().filter(|id| !first.contains(id)).collect::<Functions>());
                            Some(Symbol::Functions(first))
                        }
                        (Some(first), Some(second)) if is_strict && clash(&first, &second) => {
                            return Err(self.ambiguous(scope, path));
                        }
                        (Some(Symbol::Global(_)), last @ Some(Symbol::Global(_))) if is_strict => last,
                        (first, second) => first.or(second),
                    };
                }
            }
            if let Some(symbol) = found {
                self.observe_symbol(scope, path.name, &symbol);
                return Ok(symbol);
            } else if wanted == Wanted::Anything && has_namespace && !path.scope.is_empty() {
                break;
            }
            (next, usings) = (self.symbols[namespace].parent, &[]);
        }
        Err(LookupError::Unknown)
    }

    fn ambiguous(&mut self, scope: &Scope<'a>, path: &Path) -> LookupError {
        let message = format!("`{}` is ambiguous: more than one visible namespace declares it", scope.path_text(path));
        self.report(Diagnostic::error(path.name.span, message).with_hint("write its namespace before it"));
        LookupError::Reported
    }

    /// A namespace, then all that it uses, however indirectly.
    fn level(&self, namespace: NamespaceId, usings: &[NamespaceId]) -> SmallVec<[NamespaceId; 4]> {
        let mut level = smallvec![namespace];
        if usings.is_empty() && self.symbols[namespace].usings.is_empty() {
            return level;
        }
        let mut seen = FxHashSet::from_iter([namespace]);
        let mut pending: Vec<_> = usings.iter().chain(&self.symbols[namespace].usings).copied().collect();
        while let Some(used) = pending.pop() {
            if seen.insert(used) {
                level.push(used);
                pending.extend(&self.symbols[used].usings);
            }
        }
        level
    }

    /// A class and a namespace may have the same name, so a qualifier can mean both.
    fn containers(&mut self, scope: &Scope<'a>, start: NamespaceId, path: &[Segment]) -> SmallVec<[Container; 2]> {
        let Some((last, outer)) = path.split_last() else { return smallvec![Container::Namespace(start)] };
        let descend = |parent, segment: &Segment| self.symbols.child(parent, &scope.ast[segment.name.symbol]);
        let Some(parent) = outer.iter().try_fold(start, descend) else { return SmallVec::new() };
        let namespace = descend(parent, last).map(Container::Namespace);
        let ty = match self.symbols.entry(parent, &scope.ast[last.name.symbol]).and_then(|it| scope.type_in(it)) {
            Some(TypeName::Type(id)) => Some(self.apply_template(scope, id, &last.template_args, last.name.span)),
            _ => None,
        };
        ty.map(Container::Type).into_iter().chain(namespace).collect()
    }

    /// All that the last name of `path` could be in, innermost first.
    pub(crate) fn visible_containers(&mut self, scope: &Scope<'a>, path: &Path) -> Vec<Container> {
        let innermost = if path.global { NamespaceId::GLOBAL } else { scope.namespace };
        let outwards = std::iter::successors(Some(innermost), |&id| self.symbols[id].parent);
        let starts: Vec<_> = outwards.flat_map(|id| self.level(id, &scope.usings)).collect();
        starts.into_iter().flat_map(|start| self.containers(scope, start, &path.scope)).collect()
    }

    /// Says that `path` names nothing, and suggests one of the visible names that `fits` or one of `others`.
    pub(crate) fn report_unknown<'n>(
        &mut self,
        scope: &Scope<'a>,
        path: &Path,
        what: &str,
        fits: impl Fn(&Entry) -> bool,
        others: impl Iterator<Item = &'n str>,
    ) {
        let span = path.scope.first().map_or(path.name.span, |first| first.name.span.to(path.name.span));
        let mut namespaces = Vec::new();
        let mut names: Vec<String> = others.map(String::from).collect();
        for container in self.visible_containers(scope, path) {
            match container {
                Container::Namespace(namespace) => namespaces.push(namespace),
                Container::Type(TypeId::ERROR) => return,
                Container::Type(ty) if self.unvalidated_instances.is_none() => {
                    names.extend(self.members(ty).keys().cloned());
                }
                Container::Type(_) => {}
            }
        }
        let entries = namespaces.iter().flat_map(|&namespace| &self.symbols[namespace].entries);
        let visible = entries.filter(|(_, entry)| fits(entry)).map(|(name, _)| &**name);
        let diagnostic = Diagnostic::error(span, format!("there is no {what} named `{}`", scope.path_text(path)));
        let candidates = visible.chain(names.iter().map(String::as_str));
        let diagnostic = self.with_suggestion(diagnostic, &scope.ast[path.name.symbol], candidates);
        self.report(diagnostic);
    }

    /// Reports that `name` is taken.
    pub(crate) fn report_conflict(&mut self, span: Span, name: &str, what: &str, other: Option<Span>) {
        let diagnostic = Diagnostic::error(span, format!("`{name}` is already the name of {what}"));
        self.report(match other {
            Some(other) => diagnostic.with_secondary(other, "declared here"),
            None => diagnostic,
        });
    }
}

/// Enum values give way to everything else, and two variables do not clash.
fn clash(first: &Symbol, second: &Symbol) -> bool {
    match (first, second) {
        (Symbol::Type(_), Symbol::Type(_)) => first != second,
        (_, Symbol::EnumValues(_)) => false,
        _ => std::mem::discriminant(first) != std::mem::discriminant(second),
    }
}
