//! A host's declarations without the host: enough to check scripts, and not to run them.

use ophan_syntax::{Diagnostic, Parsed, SourceMap};
use ophan_types::{ModuleId, Registry};

use crate::analysis::{Findings, Observer};
use crate::context::{Context, distinct};
use crate::{Checker, Options};

#[derive(Clone, Debug)]
pub struct Host {
    pub registry: Registry,
    pub options: Options,
    pub(crate) checker: Checker,
}

impl Host {
    pub fn new(registry: Registry, mut checker: Checker, options: Options) -> Self {
        checker.index(&registry, &options);
        Self { registry, options, checker }
    }

    /// The diagnostics of one module, as an engine with these declarations would give them.
    pub fn check(mut self, parsed: &mut Parsed, sources: &SourceMap) -> Vec<Diagnostic> {
        let id = self.unused_module();
        self.checker.check(&mut self.registry, parsed, sources, id, &self.options).1
    }

    /// Adds what an `as.predefined` file declares, in place of the parts of the standard library that it covers.
    ///
    /// Such files are written by tools that see only part of an API, so a declaration that makes no sense is a warning.
    /// The caller's stack must have room for the depth of the tree.
    pub fn predefine(&mut self, parsed: &Parsed, sources: &SourceMap) -> Findings {
        self.retire_library(&parsed.ast);
        let options = Options { unsafe_references: true, ..Options::default() };
        let (id, start) = (self.unused_module(), self.registry.mark());
        let mut cx = Context::new(&self.checker, &mut self.registry, &parsed.ast, sources, id, &options, usize::MAX);
        (cx.observer, cx.unvalidated_instances) = (Some(Observer::default()), Some(Vec::new()));
        cx.declare_predefined(start);
        let mentions = cx.take_mentions();
        let Context { symbols, mut diagnostics, .. } = cx;
        diagnostics.retain(Diagnostic::is_error);
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = ophan_syntax::Severity::Warning);
        diagnostics.extend_from_slice(&parsed.diagnostics);
        diagnostics.sort_by_key(|diagnostic| diagnostic.primary.span);

        (self.checker.host, self.checker.indexed) = (symbols, self.registry.mark());
        self.checker.index(&self.registry, &self.options);
        Findings { diagnostics: distinct(diagnostics), mentions }
    }

    pub(crate) fn unused_module(&self) -> ModuleId {
        let types = self.registry.types().map(|(_, def)| def.module);
        let latest = types.chain(self.registry.functions().map(|(_, def)| def.module)).max().flatten();
        ModuleId(latest.map_or(0, |id| id.0 + 1))
    }
}
