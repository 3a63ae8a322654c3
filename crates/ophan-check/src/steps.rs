//! The order in which a module is checked: its declarations, and then its bodies, which are parsed a few at a time.

use std::mem::swap;

use ophan_syntax::ast::{self, Ast};
use ophan_syntax::{Diagnostic, Parsed, SourceMap, Span, Unreadable};
use ophan_types::Registry;
use rustc_hash::FxHashSet;

use crate::context::{Context, distinct};
use crate::detached::{Function, Tables};
use crate::reuse::Reuse;
use crate::{CheckedModule, Checker, Earlier, Heir, Options, body};

/// So many bodies are parsed, checked and forgotten together. Their trees fit the processor's cache.
const BATCH: usize = 32;

pub(crate) struct Steps<'a> {
    pub checker: &'a Checker,
    pub registry: &'a mut Registry,
    pub parsed: &'a mut Parsed,
    pub sources: &'a SourceMap,
    pub options: &'a Options,
    pub max_depth: usize,
    pub module: CheckedModule,
    pub tables: Tables,
    pub diagnostics: Vec<Diagnostic>,
}

impl Steps<'_> {
    /// Mistakes in declarations are reported before those in bodies, which they may have caused.
    pub fn run(mut self, earlier: Option<Earlier<'_>>) -> Result<(CheckedModule, Vec<Diagnostic>), Unreadable> {
        let Some(broken_bodies) = broken_bodies(self.parsed) else {
            self.parsed.read_other_bodies(self.sources, &self.options.syntax)?;
            return Ok((self.module, self.parsed.diagnostics.clone()));
        };
        let (mut functions, first_of_bodies) = self.declare();
        if !broken_bodies.is_empty() {
            let ast = &self.parsed.ast;
            functions.retain_mut(|it| !it.block().is_some_and(|&mut block| broken_bodies.contains(&ast[block].span)));
        }
        let mut reuse = None;
        if !self.options.only_diagnose && !self.diagnostics.iter().any(Diagnostic::is_error) {
            self.module.outline.describe(self.parsed);
            reuse = earlier.and_then(|earlier| self.in_context(|cx| Reuse::new(cx, earlier)));
        }
        if reuse.is_none() && !self.options.only_diagnose {
            self.module.bodies.reserve(functions.len());
        }
        let mut functions = functions.into_iter();
        while functions.len() > 0 {
            self.check_batch(functions.by_ref().take(BATCH), reuse.as_ref())?;
        }
        self.parsed.read_other_bodies(self.sources, &self.options.syntax)?;
        sort_by_line(&mut self.diagnostics[first_of_bodies..], self.sources);
        Ok((self.module, distinct(self.diagnostics)))
    }

    /// Gives the functions whose bodies are left, and where the diagnostics start that rank with those of bodies.
    fn declare(&mut self) -> (Vec<Function>, usize) {
        let of_syntax = self.parsed.diagnostics.clone();
        self.in_context(|cx| {
            cx.unvalidated_instances = Some(Vec::new());
            let variables = in_source_order(cx, Context::declare_items);
            in_source_order(cx, Context::complete_classes);
            let with_mixins = cx.classes.iter().filter(|class| !class.mixins.is_empty());
            cx.module.outline.irregular.extend(with_mixins.flat_map(|class| &cx.registry[class.id].constructors));
            let functions = std::mem::take(&mut cx.pending_bodies).into_iter().map(Function::from).collect();
            let first_of_bodies = cx.diagnostics.len();
            cx.diagnostics.extend(of_syntax);
            cx.initialise_globals(variables);
            cx.options.snippet.iter().for_each(|snippet| body::check_snippet(cx, snippet));
            cx.check_pending();
            (functions, first_of_bodies)
        })
    }

    fn check_batch(&mut self, batch: impl Iterator<Item = Function>, reuse: Option<&Reuse>) -> Result<(), Unreadable> {
        let (mark, mut ready) = (self.parsed.ast.mark(), Vec::with_capacity(BATCH));
        for mut function in batch {
            let heir = reuse.and_then(|reuse| reuse.heir(&function));
            match function.block() {
                Some(block) if heir.is_some() && !cfg!(debug_assertions) => self.parsed.vouch_for(*block),
                Some(block) => *block = self.parsed.read_body(*block, self.sources, &self.options.syntax)?,
                None => {}
            }
            ready.push((function, heir));
        }
        self.in_context(|cx| {
            for (function, heir) in ready {
                match heir.zip(reuse) {
                    Some((heir, reuse)) => add_heir(cx, function, heir, reuse),
                    None => function.check(cx),
                }
            }
        });
        self.parsed.ast.roll_back(mark);
        Ok(())
    }

    fn in_context<R>(&mut self, work: impl FnOnce(&mut Context) -> R) -> R {
        let Self { checker, registry, parsed, sources, options, max_depth, module, tables, diagnostics } = self;
        let mut cx = Context::new(checker, registry, &parsed.ast, sources, module.id, options, *max_depth);
        let mut exchange = |cx: &mut Context| {
            swap(module, &mut cx.module);
            swap(diagnostics, &mut cx.diagnostics);
        };
        exchange(&mut cx);
        let result = tables.lend(&mut cx, work);
        exchange(&mut cx);
        result
    }
}

fn add_heir(cx: &mut Context, function: Function, heir: Heir, reuse: &Reuse) {
    let id = function.id;
    if cfg!(debug_assertions) {
        let reported = cx.diagnostics.len();
        function.check(cx);
        assert_eq!(&cx.diagnostics[reported..], [], "a copy hides nothing");
        assert_eq!(cx.module.bodies.pop(), reuse.copy(&heir).map(|copy| (id, copy)));
    }
    cx.module.heirs.push((id, heir));
}

fn in_source_order<'a, R>(cx: &mut Context<'a>, step: impl FnOnce(&mut Context<'a>) -> R) -> R {
    let start = cx.diagnostics.len();
    let result = step(cx);
    sort_by_line(&mut cx.diagnostics[start..], cx.sources);
    result
}

fn sort_by_line(diagnostics: &mut [Diagnostic], sources: &SourceMap) {
    diagnostics.sort_by_cached_key(|diagnostic| (diagnostic.primary.span.file, sources.line(diagnostic.primary.span)));
}

/// The bodies with a syntax error, or `None` if one lies elsewhere, where it may have hidden a declaration.
fn broken_bodies(parsed: &Parsed) -> Option<FxHashSet<Span>> {
    let mut bodies = Vec::new();
    if parsed.has_errors() {
        collect_bodies(&parsed.ast, &parsed.ast.items, &mut bodies);
        bodies.sort_unstable();
    }
    let enclosing = |error: &Diagnostic| {
        let span = error.primary.span;
        let body = *bodies[..bodies.partition_point(|&body| body < span)].last()?;
        (body.file == span.file && span.start < body.end).then_some(body)
    };
    parsed.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).map(enclosing).collect()
}

fn collect_bodies(ast: &Ast, items: &[ast::Item], bodies: &mut Vec<Span>) {
    for item in items {
        match &item.kind {
            ast::ItemKind::Namespace { items, .. } | ast::ItemKind::Class(ast::Class { members: Some(items), .. }) => {
                collect_bodies(ast, items, bodies);
            }
            ast::ItemKind::Function(function) => bodies.extend(function.body.map(|body| ast[body].span)),
            _ => {}
        }
    }
}
