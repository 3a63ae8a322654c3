//! What a module is compiled from.

use std::path::Path;

use ophan_syntax::{FileId, NoIncludes, Parsed, SourceMap, dump};

use crate::{Dialect, DiskLoader, Error, Loader, Report, Result, Sandbox};

/// The text of one module, and how it finds what it includes.
pub struct Source<'a> {
    pub(crate) name: String,
    sections: SourceMap,
    loader: Box<dyn Loader + 'a>,
    pub(crate) groups: Option<Vec<String>>,
    pub(crate) sandbox: Option<Sandbox>,
}

impl<'a> Source<'a> {
    /// A module from memory. `name` is its file in messages. It can include nothing until it has a
    /// [`loader`](Self::loader).
    pub fn text(name: &str, text: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            sections: SourceMap::new(),
            loader: Box::new(NoIncludes),
            groups: None,
            sandbox: None,
        }
        .and(name, text)
    }

    /// A module from disk, which includes files relative to itself.
    pub fn file(path: impl AsRef<Path>) -> Result<Self> {
        Self::load(&path.as_ref().to_string_lossy(), DiskLoader::default())
    }

    /// A module that `loader` reads, with all that it includes.
    pub fn load(name: &str, mut loader: impl Loader + 'a) -> Result<Self> {
        let text = loader.read(name).map_err(|reason| Error::Io(format!("cannot read `{name}`: {reason}").into()))?;
        Ok(Self::text(name, text).loader(loader))
    }

    /// Adds another file to the same module.
    #[must_use]
    pub fn and(mut self, name: &str, text: impl Into<Vec<u8>>) -> Self {
        self.sections.add(name, text);
        self
    }

    /// Sets how `#include` finds files.
    #[must_use]
    pub fn loader(self, loader: impl Loader + 'a) -> Self {
        Self { loader: Box::new(loader), ..self }
    }

    /// Lets the module use only the bindings in these API groups, and those in none.
    #[must_use]
    pub fn groups<'g>(self, groups: impl IntoIterator<Item = &'g str>) -> Self {
        Self { groups: Some(groups.into_iter().map(String::from).collect()), ..self }
    }

    /// Confines the module to a sandbox: it can name only that one's groups, and runs inside it whoever calls.
    #[must_use]
    pub fn sandbox(self, sandbox: &Sandbox) -> Self {
        Self { groups: Some(sandbox.groups.to_vec()), sandbox: Some(sandbox.clone()), ..self }
    }

    /// Finds syntax errors and warnings, which takes no knowledge of the host.
    pub fn check_syntax(self, dialect: &Dialect) -> Vec<Report> {
        let (sources, parsed) = self.parse(dialect);
        reports(&parsed.diagnostics, &sources)
    }

    /// Lists the tokens that are left after preprocessing, with any mistakes in the directives.
    #[doc(hidden)]
    pub fn dump_tokens(mut self, dialect: &Dialect) -> (String, Vec<Report>) {
        let roots = self.roots();
        let (text, diagnostics) = dump::tokens(&mut self.sections, &roots, &dialect.0.syntax, &mut *self.loader);
        (text, reports(&diagnostics, &self.sections))
    }

    /// Prints the syntax tree, with any mistakes.
    #[doc(hidden)]
    pub fn dump_ast(self, dialect: &Dialect) -> (String, Vec<Report>) {
        let (sources, parsed) = self.parse(dialect);
        (dump::ast(&parsed.ast), reports(&parsed.diagnostics, &sources))
    }

    pub(crate) fn parse(mut self, dialect: &Dialect) -> (SourceMap, Parsed) {
        let roots = self.roots();
        let parsed = ophan_syntax::parse(&mut self.sections, &roots, &dialect.0.syntax, &mut *self.loader);
        (self.sections, parsed)
    }

    /// For the checker, which reads each body when it comes to it.
    pub(crate) fn parse_deferring(mut self, dialect: &Dialect) -> (SourceMap, Parsed) {
        let roots = self.roots();
        let parsed = ophan_syntax::parse_deferring(&mut self.sections, &roots, &dialect.0.syntax, &mut *self.loader);
        (self.sections, parsed)
    }

    fn roots(&self) -> Vec<FileId> {
        self.sections.files().map(|(id, _)| id).collect()
    }
}

/// A module named `script`.
impl From<&str> for Source<'_> {
    fn from(text: &str) -> Self {
        Self::text("script", text)
    }
}

/// A module named `script`.
impl From<&String> for Source<'_> {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

/// A module named `script`.
impl From<String> for Source<'_> {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

pub(crate) fn reports(diagnostics: &[ophan_syntax::Diagnostic], sources: &SourceMap) -> Vec<Report> {
    diagnostics.iter().map(|diagnostic| Report::new(diagnostic, sources)).collect()
}
