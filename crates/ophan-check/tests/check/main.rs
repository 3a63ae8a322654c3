//! Tests of the checker alone, against a small host. What scripts can state for themselves is in `tests/scripts`.

mod deferring;
mod diagnostics;
mod host;
mod limits;
mod modules;
mod reuse;

use ophan_check::{CheckedModule, Checker, Options};
use ophan_syntax::render::Report;
use ophan_syntax::{Diagnostic, NoIncludes, SourceMap};
use ophan_types::{ModuleId, Registry};

/// An engine as far as the checker sees one.
#[derive(Default)]
struct Session {
    registry: Registry,
    checker: Checker,
    sources: SourceMap,
    options: Options,
    modules: u32,
}

impl Session {
    fn check(&mut self, source: &str) -> (Option<CheckedModule>, Vec<Diagnostic>) {
        let file = self.sources.add("hall.as", source);
        let mut parsed =
            ophan_syntax::parse_deferring(&mut self.sources, &[file], &self.options.syntax, &mut NoIncludes);
        self.modules += 1;
        self.checker.check(&mut self.registry, &mut parsed, &self.sources, ModuleId(self.modules), &self.options)
    }

    #[track_caller]
    fn accept(&mut self, source: &str) -> CheckedModule {
        let (module, diagnostics) = self.check(source);
        module.unwrap_or_else(|| panic!("{:?}", diagnostics[0]))
    }

    /// The source has exactly one mistake, whose message contains `text`.
    #[track_caller]
    fn reject(&mut self, source: &str, text: &str) {
        let (module, diagnostics) = self.check(source);
        let messages: Vec<_> = diagnostics.iter().map(|diagnostic| &diagnostic.message).collect();
        assert!(module.is_none() && matches!(&messages[..], [message] if message.contains(text)), "{messages:?}");
    }

    fn render(&mut self, source: &str) -> String {
        let (_, diagnostics) = self.check(source);
        let reports = diagnostics.iter().map(|diagnostic| Report::new(diagnostic, &self.sources).marked(false));
        reports.collect::<Vec<_>>().join("\n")
    }
}
