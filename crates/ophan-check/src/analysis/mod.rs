//! A module that stays open for an editor: its declarations are checked once, and each body whenever it changes.
//!
//! The module is parsed as an outline. A body's text is handed in each time, so it may differ from what the outline
//! saw, and what is found in it has spans in [`FileId::FRAGMENT`]. Nothing here is lowered, so mistakes stop nothing.
//! The caller's stack must have room for the deepest tree that the parser accepts.

mod names;
mod observer;

use ophan_syntax::ast::{self, Item, ItemKind};
use ophan_syntax::fragment::{self, Extent};
use ophan_syntax::{Diagnostic, FileId, MAX_NESTING, MAX_TREE_DEPTH, Parsed, SourceMap, Span};
use ophan_types::{ModuleId, Registry};

pub use self::names::Candidate;
pub(crate) use self::observer::Observer;
pub use self::observer::{Local, Mention, Target};
use crate::body;
use crate::context::{Context, distinct};
pub use crate::detached::Place;
use crate::detached::{Function, Tables};
use crate::lookup::Scope;
use crate::symbols::{NamespaceId, TypeName};
use crate::{Host, Options};

#[derive(Debug, Default)]
pub struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    pub mentions: Vec<Mention>,
}

/// What is checked in one go: a body that is written, or all that the compiler writes for one class.
pub struct Unit {
    /// From `{` to `}`, if it is written.
    pub body: Option<Span>,
    /// The declaration that it is part of: a global function, or a whole class.
    pub item: Span,
    /// A mixin's method is a function of each class that includes it, and one that is declared twice is none.
    functions: Vec<Function>,
}

pub struct Analysis {
    host: Host,
    module: ModuleId,
    parsed: Parsed,
    sources: SourceMap,
    tables: Tables,
    units: Vec<Unit>,
    declarations: Findings,
}

impl Analysis {
    pub fn new(host: Host, parsed: Parsed, sources: SourceMap) -> Self {
        let (module, (tables, units, declarations)) = (host.unused_module(), Default::default());
        let mut analysis = Self { host, module, parsed, sources, tables, units, declarations };
        let (units, mut declarations) = analysis.observing(Observer::default(), declare);
        if analysis.parsed.has_errors() {
            declarations.diagnostics.clear();
        }
        declarations.diagnostics.splice(0..0, analysis.parsed.diagnostics.iter().cloned());
        analysis.tidy(&mut declarations);
        Self { units, declarations, ..analysis }
    }

    pub fn registry(&self) -> &Registry {
        &self.host.registry
    }

    pub fn options(&self) -> &Options {
        &self.host.options
    }

    pub fn parsed(&self) -> &Parsed {
        &self.parsed
    }

    pub fn sources(&self) -> &SourceMap {
        &self.sources
    }

    /// The written ones come first, in the order of their spans.
    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// What was found outside the units.
    pub fn declarations(&self) -> &Findings {
        &self.declarations
    }

    /// The host as a later module finds it, with what this one declares as `shared`.
    pub fn into_host(self) -> Host {
        Host::new(self.host.registry, self.host.checker, self.host.options)
    }

    /// Checks a unit, whose body is now `text`. As in the compiler, a syntax error hides the mistakes that it may cause.
    pub fn check(&mut self, unit: usize, text: &str) -> Findings {
        let (functions, mark) = (self.units[unit].functions.clone(), self.parsed.ast.mark());
        let (block, syntax) = match self.units[unit].body {
            Some(_) => fragment::parse(&mut self.parsed.ast, text, Extent::Whole, &self.host.options.syntax),
            None => (None, Vec::new()),
        };
        let ((), mut findings) = self.observing(Observer::default(), |cx| check_functions(cx, functions, block));
        self.parsed.ast.roll_back(mark);
        if self.parsed.has_errors() || syntax.iter().any(Diagnostic::is_error) {
            findings.diagnostics.clear();
        }
        findings.diagnostics.extend(syntax);
        self.tidy(&mut findings);
        findings
    }

    /// What the name that ends `text` means, and what else could stand there. `text` is a block, cut at the cursor: the
    /// body of `unit`, or else statements at `place`. There are no candidates if checking does not reach the name.
    pub fn probe(
        &mut self,
        unit: Option<usize>,
        place: Place,
        text: &str,
    ) -> (Option<Mention>, Option<Vec<Candidate>>) {
        let (function, mark) =
            (unit.and_then(|unit| self.units[unit].functions.first().cloned()), self.parsed.ast.mark());
        let (block, _) = fragment::parse(&mut self.parsed.ast, text, Extent::Cut, &self.host.options.syntax);
        let end = text.len() as u32;
        let (candidates, findings) = self.observing(Observer::with_cursor(end), |cx| {
            match (function, block) {
                (None, Some(block)) => body::observe_statement(cx, place.scope(cx), block),
                (function, _) => check_functions(cx, function, block),
            }
            cx.check_pending();
            cx.observer.as_mut().and_then(|observer| observer.candidates.take())
        });
        self.parsed.ast.roll_back(mark);
        let is_last = |mention: &Mention| (mention.span.file, mention.span.end) == (FileId::FRAGMENT, end);
        (findings.mentions.into_iter().find(is_last), candidates)
    }

    /// The namespace and the class around an offset of the outline.
    pub fn place(&self, file: FileId, offset: u32) -> Place {
        let (ast, symbols) = (&self.parsed.ast, &self.tables.symbols);
        let (mut items, mut namespace) = (&ast.items[..], NamespaceId::GLOBAL);
        while let Some(item) = items.iter().rfind(|item| item.span.file == file && item.span.start < offset) {
            let holds = |inner: &[Item]| {
                let is_closed = self.sources.text(item.span).ends_with(b"}")
                    && inner.last().is_none_or(|last| last.span.end < item.span.end);
                offset < item.span.end || !is_closed
            };
            match &item.kind {
                ItemKind::Namespace { path, items: inner } if holds(inner) => {
                    let descend = |parent, name: &ast::Ident| symbols.child(parent, &ast[name.symbol]);
                    (items, namespace) = (inner, path.iter().try_fold(namespace, descend).unwrap_or(namespace));
                }
                ItemKind::Class(ast::Class { name, members: Some(members), .. }) if holds(members) => {
                    let ty = symbols.entry(namespace, &ast[name.symbol]).and_then(|entry| entry.ty);
                    return Place { namespace, class: if let Some(TypeName::Type(id)) = ty { Some(id) } else { None } };
                }
                _ => break,
            }
        }
        Place { namespace, class: None }
    }

    fn observing<R>(&mut self, observer: Observer, work: impl FnOnce(&mut Context) -> R) -> (R, Findings) {
        let Host { registry, options, checker } = &mut self.host;
        let depth = MAX_TREE_DEPTH + MAX_NESTING;
        let mut cx = Context::new(checker, registry, &self.parsed.ast, &self.sources, self.module, options, depth);
        cx.observer = Some(observer);
        let result = self.tables.lend(&mut cx, work);
        (result, Findings { mentions: cx.take_mentions(), diagnostics: cx.diagnostics })
    }

    fn tidy(&self, findings: &mut Findings) {
        findings.diagnostics = distinct(std::mem::take(&mut findings.diagnostics));
        self.host.options.warnings.apply(&mut findings.diagnostics);
    }
}

/// Checks all that stands outside the bodies, and sorts the functions that wait into units.
fn declare(cx: &mut Context) -> Vec<Unit> {
    cx.unvalidated_instances = Some(Vec::new());
    let variables = cx.declare_items();
    cx.complete_classes();

    let mut units = Vec::new();
    collect_units(cx.ast, &cx.ast.items, None, &mut units);
    units.sort_by_key(|unit| (unit.body.is_none(), unit.body.unwrap_or(unit.item)));
    let written = units.partition_point(|unit| unit.body.is_some());
    for pending in std::mem::take(&mut cx.pending_bodies) {
        let index = match pending.block() {
            Some(block) => units[..written].partition_point(|unit| unit.body < Some(block)),
            None => written + units[written..].partition_point(|unit| unit.item <= pending.span) - 1,
        };
        units[index].functions.push(pending.into());
    }

    cx.initialise_globals(variables);
    cx.check_pending();
    observe_defaults(cx);
    units
}

fn collect_units(ast: &ast::Ast, items: &[Item], class: Option<Span>, units: &mut Vec<Unit>) {
    for item in items {
        let unit = |body: Option<ast::StmtId>| Unit {
            body: body.map(|body| ast[body].span),
            item: class.unwrap_or(item.span),
            functions: Vec::new(),
        };
        match &item.kind {
            ItemKind::Namespace { items, .. } => collect_units(ast, items, None, units),
            ItemKind::Class(syntax) => {
                units.push(unit(None));
                collect_units(ast, syntax.members.as_deref().unwrap_or_default(), Some(item.span), units);
            }
            ItemKind::Function(function) if function.body.is_some() => units.push(unit(function.body)),
            ItemKind::Property(property) => {
                units.extend(property.accessors.iter().filter(|it| it.body.is_some()).map(|it| unit(it.body)));
            }
            _ => {}
        }
    }
}

/// A default argument is checked, and its mistakes are reported, at each call. Its names are where it is written.
fn observe_defaults(cx: &mut Context) {
    let params =
        cx.declared_functions.iter().flat_map(|(&id, (_, params))| params.iter().map(move |param| (id, param)));
    let mut defaults: Vec<_> = params.filter_map(|(id, param)| Some((param.default?, id))).collect();
    defaults.sort_unstable();
    let reported = cx.diagnostics.len();
    for (default, function) in defaults {
        let namespace = cx.symbols.namespace_at(&cx.registry[function].namespace).unwrap_or(NamespaceId::GLOBAL);
        body::observe_expression(cx, Scope::new(cx.ast, namespace), default);
    }
    cx.diagnostics.truncate(reported);
}

fn check_functions(cx: &mut Context, functions: impl IntoIterator<Item = Function>, parsed: Option<ast::StmtId>) {
    for mut function in functions {
        function.block().zip(parsed).into_iter().for_each(|(block, parsed)| *block = parsed);
        function.check(cx);
    }
}
