//! Records what each name turns out to mean. A compile has no observer, and then each of these calls is one test.

use std::sync::Arc;

use ophan_syntax::ast::{Ident, Path};
use ophan_syntax::{FileId, Span};
use ophan_types::{FuncId, GlobalId, Type, TypeId};
use rustc_hash::FxHashMap;

use super::Candidate;
use crate::context::Context;
use crate::lookup::{Container, Scope, Symbol};
use crate::members::Member;
use crate::symbols::{NamespaceId, TypeName};

/// A name in the source, and its meaning.
#[derive(Clone, Debug)]
pub struct Mention {
    pub span: Span,
    pub target: Target,
    pub is_declaration: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Local(Local),
    This(TypeId),
    Global(GlobalId),
    Function(FuncId),
    /// A property, by one of its accessors.
    Property(FuncId),
    /// The class that declares it, and its index.
    Field(TypeId, u32),
    EnumValue(TypeId, u32),
    Type(TypeId),
    /// A typedef.
    Alias(Arc<str>, TypeId),
    Mixin(Arc<str>),
    /// By its whole path.
    Namespace(Arc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local {
    /// Where it is declared.
    pub name: Span,
    pub ty: Type,
    pub is_parameter: bool,
}

#[derive(Default)]
pub(crate) struct Observer {
    /// One name may declare several things: both accessors of a property, or a mixin's member in each class.
    declarations: Vec<Mention>,
    /// The other names, by where each ends. A name that is looked up again keeps its latest meaning.
    mentions: FxHashMap<(FileId, u32), Mention>,
    /// The names of named arguments, by their values, until the function is chosen.
    argument_names: FxHashMap<Span, Ident>,
    /// Where in the fragment the name ends that an editor wants candidates for.
    cursor: Option<u32>,
    pub candidates: Option<Vec<Candidate>>,
}

impl Observer {
    pub(crate) fn with_cursor(cursor: u32) -> Self {
        Self { cursor: Some(cursor), ..Self::default() }
    }
}

impl Context<'_> {
    /// A default argument is checked at each call, in a tree that may not be the module's.
    fn is_observed(&self) -> bool {
        self.observer.is_some() && self.call_site.is_none()
    }

    pub(crate) fn is_at_cursor(&self, span: Span) -> bool {
        self.observer
            .as_ref()
            .is_some_and(|observer| observer.cursor == Some(span.end) && span.file == FileId::FRAGMENT)
    }

    pub(crate) fn take_mentions(&mut self) -> Vec<Mention> {
        let mut mentions: Vec<_> = self
            .observer
            .take()
            .into_iter()
            .flat_map(|it| it.declarations.into_iter().chain(it.mentions.into_values()))
            .collect();
        mentions.sort_by_key(|mention| mention.span);
        mentions
    }

    fn record(&mut self, span: Span, is_declaration: bool, target: impl FnOnce(&Self) -> Option<Target>) {
        if self.is_observed()
            && let Some(target) = target(self)
            && let Some(observer) = &mut self.observer
        {
            let mention = Mention { span, target, is_declaration };
            if is_declaration {
                observer.declarations.push(mention);
            } else {
                observer.mentions.insert((span.file, span.end), mention);
            }
        }
    }

    pub(crate) fn observe(&mut self, span: Span, target: impl FnOnce(&Self) -> Target) {
        self.record(span, false, |cx| Some(target(cx)));
    }

    pub(crate) fn observe_declaration(&mut self, span: Span, target: impl FnOnce(&Self) -> Target) {
        self.record(span, true, |cx| Some(target(cx)));
    }

    pub(crate) fn observe_member(&mut self, span: Span, ty: TypeId, member: &Member, user: Option<FuncId>) {
        self.record(span, false, |cx| cx.member_targets(ty, member, user).next());
    }

    pub(crate) fn observe_symbol(&mut self, scope: &Scope, name: Ident, symbol: &Symbol) {
        self.record(name.span, false, |cx| {
            let name = &scope.ast[name.symbol];
            Some(match *symbol {
                Symbol::Type(ty) => cx.type_target(name, ty),
                Symbol::Global(id) => Target::Global(id),
                Symbol::Functions(ref functions) => Target::Function(functions[0]),
                Symbol::Accessors(ref accessors) => Target::Property(accessors[0]),
                Symbol::EnumValues(ref values) => Target::EnumValue(values[0].ty, values[0].index),
                Symbol::Member(ty) => cx.member_targets(ty, cx.members(ty).get(name)?, None).next()?,
            })
        });
    }

    /// The part of `path` before its last `::` means `container`.
    pub(crate) fn observe_scope(&mut self, path: &Path, container: Container) {
        let Some((last, outer)) = path.scope.split_last().filter(|_| self.is_observed()) else { return };
        match container {
            Container::Namespace(id) => self.observe_namespaces(path.scope.iter().map(|segment| segment.name), id),
            Container::Type(TypeId::ERROR) => {}
            Container::Type(id) => {
                self.observe(last.name.span, |_| Target::Type(id));
                if let Some(namespace) = self.symbols.namespace_at(&self.registry[id].namespace) {
                    self.observe_namespaces(outer.iter().map(|segment| segment.name), namespace);
                }
            }
        }
    }

    pub(crate) fn observe_namespaces(&mut self, path: impl DoubleEndedIterator<Item = Ident>, mut last: NamespaceId) {
        for name in path.rev() {
            self.observe(name.span, |cx| cx.namespace_target(last));
            last = self.symbols[last].parent.unwrap_or(last);
        }
    }

    /// The name that ends `span` means this one of its overloads.
    pub(crate) fn observe_choice(&mut self, span: Span, function: FuncId) {
        let observer = self.observer.as_mut().filter(|_| self.call_site.is_none());
        if let Some(mention) = observer.and_then(|observer| observer.mentions.get_mut(&(span.file, span.end)))
            && let Target::Function(chosen) = &mut mention.target
            && self.registry[*chosen].name == self.registry[function].name
        {
            *chosen = function;
        }
    }

    pub(crate) fn observe_argument_name(&mut self, value: Span, name: Ident) {
        if let Some(observer) = self.observer.as_mut().filter(|_| self.call_site.is_none()) {
            observer.argument_names.insert(value, name);
        }
    }

    /// The arguments at `values` go to `function`.
    pub(crate) fn observe_named_arguments(&mut self, function: FuncId, values: impl Iterator<Item = Span>) {
        let Some(observer) = &self.observer else { return };
        for name in values.filter_map(|value| observer.argument_names.get(&value).copied()).collect::<Vec<_>>() {
            self.record(name.span, false, |cx| {
                let mut params =
                    cx.declared_functions.get(&function)?.1.iter().zip(&cx.registry[function].signature.params);
                params.find_map(|(written, param)| {
                    let declared = written.name.filter(|declared| declared.symbol == name.symbol)?;
                    Some(Target::Local(Local { name: declared.span, ty: param.ty, is_parameter: true }))
                })
            });
        }
    }

    pub(crate) fn namespace_target(&self, id: NamespaceId) -> Target {
        Target::Namespace(self.symbols[id].path.as_str().into())
    }

    pub(super) fn type_target(&self, name: &str, ty: TypeName) -> Target {
        match ty {
            TypeName::Type(id) if self.registry[id].name == name => Target::Type(id),
            TypeName::Type(id) => Target::Alias(name.into(), id),
            TypeName::Mixin(_) => Target::Mixin(name.into()),
        }
    }
}
