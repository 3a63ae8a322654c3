//! Takes a source through the parser and the checker, as a module or as a snippet.

use std::rc::Rc;

use ophan_check::{CheckedModule, Earlier, Options};
use ophan_syntax::{Diagnostic, Parsed, SourceMap};
use ophan_types::{Declarations, ModuleId};

use crate::bind::type_name;
use crate::debug::Tracker;
use crate::engine::Core;
use crate::module::Compiled;
use crate::source::reports;
use crate::{Data, Error, Module, Report, Result, Sandbox, Source};

/// The function that is written around a snippet.
const SNIPPET: &str = "__eval";

/// How a source stands to the modules that there are.
#[derive(Clone, Copy)]
pub(crate) enum Relation<'a> {
    Alone,
    /// It also sees what they declare.
    Within(&'a [Rc<Compiled>]),
    /// It is a new build of this one, which is among the declarations that a reload replaces.
    Replaces(&'a Compiled, &'a Declarations),
}

impl<'a> Relation<'a> {
    fn outer(self) -> &'a [Rc<Compiled>] {
        if let Self::Within(outer) = self { outer } else { &[] }
    }
}

impl Core {
    pub(crate) fn compile(self: &Rc<Self>, mut source: Source<'_>, relation: Relation<'_>) -> Result<Module> {
        let (name, sandbox) = (std::mem::take(&mut source.name), source.sandbox.take());
        let (sources, mut parsed, options) = self.parse(source);
        Ok(Module::new(self, self.check(name, sandbox, sources, &mut parsed, options, relation)?))
    }

    /// What compiling the source would report. Nothing of it is kept.
    pub(crate) fn diagnose(&self, source: Source<'_>) -> Vec<Report> {
        let (sources, mut parsed, mut options) = self.parse(source);
        options.only_diagnose = true;
        self.run_checker(&sources, &mut parsed, &mut options, Relation::Alone).1
    }

    fn parse(&self, mut source: Source<'_>) -> (SourceMap, Parsed, Options) {
        self.reclaim();
        let mut options = self.dialect.0.clone();
        options.api_groups = source.groups.take();
        let (sources, mut parsed) = source.parse_deferring(&self.dialect);
        for pragma in &parsed.pragmas {
            let refusal = self.pragma.as_ref().and_then(|hook| hook(&pragma.text).err());
            parsed.diagnostics.extend(refusal.map(|message| Diagnostic::error(pragma.span, message)));
        }
        (sources, parsed, options)
    }

    fn run_checker(
        &self,
        sources: &SourceMap,
        parsed: &mut Parsed,
        options: &mut Options,
        relation: Relation<'_>,
    ) -> (Option<CheckedModule>, Vec<Report>) {
        let id = ModuleId::new(self.modules.borrow().len());
        options.stack_left = self.runtime.stack_left();
        let (mut checker, registry) = (self.checker.borrow_mut(), &mut *self.runtime.registry_mut());
        let (checked, diagnostics) = match relation {
            Relation::Within(outer @ [_, ..]) => {
                let outer: Vec<_> = outer.iter().map(|module| &module.checked).collect();
                checker.check_within(&outer, registry, parsed, sources, id, options)
            }
            Relation::Replaces(old, declarations) if self.may_copy_from(old, options) => {
                let bodies = &*self.tiers.bodies();
                let body_of = &|id| bodies.body(id);
                let earlier = Earlier { module: &old.checked, sources: &old.sources, declarations, body_of };
                checker.check_after(Some(earlier), registry, parsed, sources, id, options)
            }
            _ => checker.check(registry, parsed, sources, id, options),
        };
        (checked, reports(&diagnostics, sources))
    }

    /// Whether the same text would mean the same in a new build. A debugger must be shown every body at once.
    fn may_copy_from(&self, old: &Compiled, options: &Options) -> bool {
        let has_seen_all_bindings = old.checked.id.index() >= self.first_with_all_bindings.get();
        has_seen_all_bindings && old.groups == options.api_groups && self.tracker.is_none()
    }

    /// Adds a module.
    pub(crate) fn check(
        &self,
        name: String,
        sandbox: Option<Sandbox>,
        sources: SourceMap,
        parsed: &mut Parsed,
        mut options: Options,
        relation: Relation<'_>,
    ) -> Result<Rc<Compiled>> {
        sandbox.iter().try_for_each(|sandbox| sandbox.check_engine(self))?;
        let (checked, reports) = self.run_checker(&sources, parsed, &mut options, relation);
        let outer = relation.outer();
        let Some(mut checked) = checked else { return Err(Error::Compile(reports.into())) };
        let (bodies, depth) = (std::mem::take(&mut checked.bodies), checked.depth);
        let tracker = self.tracker.as_ref().filter(|_| outer.is_empty());
        let lines = tracker.map(|_| Tracker::lines(&self.runtime.registry(), &bodies, &sources));
        let heirs = std::mem::take(&mut checked.heirs);
        let defined = bodies.iter().map(|(id, _)| *id).chain(heirs.iter().map(|(id, _)| *id)).collect();
        let mut compiled = Compiled::new(name, options.api_groups, checked, defined, sources, reports);
        compiled.sandbox = sandbox;
        compiled.note_sharing(&self.runtime.registry(), outer);
        compiled.uses.iter().for_each(|used| self.modules.borrow()[used.index()].users.update(|users| users + 1));
        let compiled = Rc::new(compiled);
        self.tiers.add_bodies(bodies, heirs, depth);
        self.confine(&compiled);
        self.modules.borrow_mut().push(compiled.clone());
        tracker.zip(lines).into_iter().for_each(|(tracker, lines)| tracker.announce(&compiled.sources, &lines));
        Ok(compiled)
    }

    /// What modules see of the host has grown, so their text may mean something else from now on.
    pub(crate) fn note_new_bindings(&self) {
        self.first_with_all_bindings.set(self.modules.borrow().len());
    }

    pub(crate) fn eval<R: Data>(self: &Rc<Self>, snippet: &str, outer: Option<&Rc<Compiled>>) -> Result<R> {
        let result = type_name(&mut self.runtime.registry_mut(), &self.bound.borrow(), &R::spec());
        let result = result.map_err(Error::lookup)?;
        let keyword = if result == "void" { "" } else { "return " };
        let mut source = Source::text("eval", format!("{result} {SNIPPET}() {{ {keyword}{snippet}\n;}}"));
        source.groups = outer.and_then(|outer| outer.groups.clone());
        let module = self.compile(source, Relation::Within(outer.map_or(&[], std::slice::from_ref)))?;
        let outcome = module.function::<(), R>(SNIPPET).and_then(|function| function.call(()));
        module.discard().and(outcome)
    }
}
