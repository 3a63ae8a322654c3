//! Takes a source through the parser and the checker, as a module or as a snippet.

use std::rc::Rc;

use ophan_check::{CheckedModule, Options};
use ophan_syntax::{Diagnostic, Parsed, SourceMap};
use ophan_types::ModuleId;

use crate::bind::type_name;
use crate::debug::Tracker;
use crate::engine::Core;
use crate::module::Compiled;
use crate::source::reports;
use crate::{Data, Error, Module, Report, Result, Source};

/// The function that is written around a snippet.
const SNIPPET: &str = "__eval";

impl Core {
    /// With `outer`, the source also sees what that module declares.
    pub(crate) fn compile(self: &Rc<Self>, mut source: Source<'_>, outer: Option<&Rc<Compiled>>) -> Result<Module> {
        let name = std::mem::take(&mut source.name);
        let (sources, parsed, options) = self.parse(source);
        Ok(Module::new(self, self.check(name, sources, &parsed, options, outer.map_or(&[], std::slice::from_ref))?))
    }

    /// What compiling the source would report. Nothing of it is kept.
    pub(crate) fn diagnose(&self, source: Source<'_>) -> Vec<Report> {
        let (sources, parsed, mut options) = self.parse(source);
        options.only_diagnose = true;
        self.run_checker(&sources, &parsed, &mut options, &[]).1
    }

    fn parse(&self, mut source: Source<'_>) -> (SourceMap, Parsed, Options) {
        self.reclaim();
        let mut options = self.dialect.0.clone();
        options.api_groups = source.groups.take();
        let (sources, mut parsed) = source.parse(&self.dialect);
        for pragma in &parsed.pragmas {
            let refusal = self.pragma.as_ref().and_then(|hook| hook(&pragma.text).err());
            parsed.diagnostics.extend(refusal.map(|message| Diagnostic::error(pragma.span, message)));
        }
        (sources, parsed, options)
    }

    fn run_checker(
        &self,
        sources: &SourceMap,
        parsed: &Parsed,
        options: &mut Options,
        outer: &[Rc<Compiled>],
    ) -> (Option<CheckedModule>, Vec<Report>) {
        let id = ModuleId::new(self.modules.borrow().len());
        options.stack_left = self.runtime.stack_left();
        let (mut checker, registry) = (self.checker.borrow_mut(), &mut *self.runtime.registry_mut());
        let (checked, diagnostics) = match &outer.iter().map(|module| &module.checked).collect::<Vec<_>>()[..] {
            [] => checker.check(registry, parsed, sources, id, options),
            outer => checker.check_within(outer, registry, parsed, sources, id, options),
        };
        (checked, reports(&diagnostics, sources))
    }

    /// Adds a module that also sees what the `outer` ones declare.
    pub(crate) fn check(
        &self,
        name: String,
        sources: SourceMap,
        parsed: &Parsed,
        mut options: Options,
        outer: &[Rc<Compiled>],
    ) -> Result<Rc<Compiled>> {
        let (checked, reports) = self.run_checker(&sources, parsed, &mut options, outer);
        let Some(mut checked) = checked else { return Err(Error::Compile(reports.into())) };
        let (bodies, depth) = (std::mem::take(&mut checked.bodies), checked.depth);
        let tracker = self.tracker.as_ref().filter(|_| outer.is_empty());
        let lines = tracker.map(|_| Tracker::lines(&self.runtime.registry(), &bodies, &sources));
        let mut compiled = Compiled::new(name, options.api_groups, checked, &bodies, sources, reports);
        compiled.note_sharing(&self.runtime.registry(), outer);
        compiled.uses.iter().for_each(|used| self.modules.borrow()[used.index()].users.update(|users| users + 1));
        let compiled = Rc::new(compiled);
        self.tiers.add_bodies(bodies, depth);
        self.modules.borrow_mut().push(compiled.clone());
        tracker.zip(lines).into_iter().for_each(|(tracker, lines)| tracker.announce(&compiled.sources, &lines));
        Ok(compiled)
    }

    pub(crate) fn eval<R: Data>(self: &Rc<Self>, snippet: &str, outer: Option<&Rc<Compiled>>) -> Result<R> {
        let result = type_name(&mut self.runtime.registry_mut(), &self.bound.borrow(), &R::spec());
        let result = result.map_err(Error::lookup)?;
        let keyword = if result == "void" { "" } else { "return " };
        let mut source = Source::text("eval", format!("{result} {SNIPPET}() {{ {keyword}{snippet}\n;}}"));
        source.groups = outer.and_then(|outer| outer.groups.clone());
        let module = self.compile(source, outer)?;
        let outcome = module.function::<(), R>(SNIPPET).and_then(|function| function.call(()));
        module.discard().and(outcome)
    }
}
