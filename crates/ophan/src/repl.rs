//! A prompt at which declarations, statements and expressions are typed one after another.

use std::ops::Range;
use std::rc::{Rc, Weak};

use ophan_syntax::snippet::{is_unfinished, parse_statements, split};
use ophan_syntax::{Diagnostic, Parsed, SourceMap};
use ophan_types::TypeKind;

use crate::compile::Relation;
use crate::engine::Core;
use crate::module::Compiled;
use crate::snippet::INPUT;
use crate::{Engine, Module, Result, Source};

/// Runs what is typed, and keeps what that declares for the next input.
///
/// A name can be declared again. What was compiled before goes on using the old meaning.
///
/// ```
/// let engine = ophan::Engine::new();
/// let mut repl = ophan::Repl::new(&engine);
/// repl.enter("array<int> scores = {3, 1}")?;
/// assert_eq!(repl.enter("scores.sortAsc(); scores")?.unwrap(), "{1, 3}");
/// # Ok::<(), ophan::Error>(())
/// ```
pub struct Repl {
    core: Weak<Core>,
    /// Oldest first.
    modules: Vec<Rc<Compiled>>,
}

impl Repl {
    /// One that sees what every module of the engine sees.
    pub fn new(engine: &Engine) -> Self {
        Self { core: Rc::downgrade(&engine.core), modules: Vec::new() }
    }

    /// Whether more lines should be read before this is entered, as after an unclosed `{`.
    pub fn is_unfinished(&self, text: &str) -> bool {
        self.core.upgrade().is_some_and(|core| is_unfinished(text, &core.dialect.0.syntax))
    }

    /// Declares all that a source declares, and gives its globals their values.
    pub fn load<'a>(&mut self, source: impl Into<Source<'a>>) -> Result<()> {
        let (core, mut source) = (Core::upgrade(&self.core)?, source.into());
        let (name, mut options) = (std::mem::take(&mut source.name), core.options_within(&self.modules));
        options.api_groups = source.groups.take().or(options.api_groups);
        let sandbox = source.sandbox.take();
        let (sources, mut parsed) = source.parse(&core.dialect);
        let compiled = core.check(name, sandbox, sources, &mut parsed, options, Relation::Within(&self.modules))?;
        // A later input may derive from these, so the compiler must treat them as it does shared classes.
        for &id in &compiled.checked.types {
            let def = &mut core.runtime.registry_mut()[id];
            def.flags.is_shared |= matches!(def.kind, TypeKind::Class);
        }
        Module::new(&core, compiled.clone()).initialize()?;
        self.modules.push(compiled);
        Ok(())
    }

    /// Declares and runs what `text` holds, in order and up to the first error. Its variables become globals. If it
    /// ends in an expression without a `;`, this gives the value, as [`describe`](crate::erased::describe) does.
    pub fn enter(&mut self, text: &str) -> Result<Option<String>> {
        let core = Core::upgrade(&self.core)?;
        let classify = |range: Range<usize>| (is_declaration(&core, &text[range.clone()]), range);
        let pieces: Vec<_> = split(text, &core.dialect.0.syntax).into_iter().map(classify).collect();
        let mut shown = None;
        for alike in pieces.chunk_by(|a, b| a.0 == b.0) {
            let text = &text[alike[0].1.start..alike[alike.len() - 1].1.end];
            shown = if alike[0].0 {
                self.load(declarations(text)).map(|()| None)?
            } else {
                core.show(text, &self.modules)?
            };
        }
        Ok(shown)
    }
}

fn declarations(text: &str) -> Source<'static> {
    Source::text(INPUT, if text.ends_with(';') { text.to_owned() } else { format!("{text};") })
}

/// Text with a mistake is taken for whichever it looks like for longer, so that the message is about that.
fn is_declaration(core: &Core, text: &str) -> bool {
    let progress = |parsed: &Parsed| {
        let errors = parsed.diagnostics.iter().filter(|diagnostic| Diagnostic::is_error(diagnostic));
        errors.map(|error| error.primary.span.start).min().unwrap_or(u32::MAX)
    };
    let mut sources = SourceMap::new();
    let file = sources.add(INPUT, text);
    let as_statements = progress(&parse_statements(&sources, file, &core.dialect.0.syntax).parsed);
    progress(&declarations(text).parse(&core.dialect).1) >= as_statements
}
