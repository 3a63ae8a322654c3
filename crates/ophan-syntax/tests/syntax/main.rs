//! Text in, text out: what the front end makes of scripts, good and bad.

mod errors;
mod files;
mod grammar;
mod limits;

use ophan_syntax::include::candidates;
use ophan_syntax::render::Report;
use ophan_syntax::{Loader, Options, Parsed, SourceMap, dump, parse};

/// Files by name. The first is the root.
struct Files<'a>(&'a [(&'a str, &'a [u8])]);

impl Loader for Files<'_> {
    fn resolve(&mut self, from: &str, path: &str) -> Result<String, String> {
        let exists = |name: &String| self.0.iter().any(|(known, _)| known == name);
        candidates(from, path, &["library"]).into_iter().find(exists).ok_or_else(|| "no such file".into())
    }

    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        Ok(self.0.iter().find(|(known, _)| *known == name).unwrap().1.to_vec())
    }
}

struct Outcome {
    parsed: Parsed,
    reports: Vec<Report>,
}

impl Outcome {
    fn of_files(files: &[(&str, &[u8])], options: &Options) -> Self {
        let mut sources = SourceMap::new();
        let root = sources.add(files[0].0, files[0].1);
        let parsed = parse(&mut sources, &[root], options, &mut Files(files));
        Self { reports: parsed.diagnostics.iter().map(|found| Report::new(found, &sources)).collect(), parsed }
    }

    fn with(source: impl AsRef<[u8]>, options: &Options) -> Self {
        Self::of_files(&[("main.as", source.as_ref())], options)
    }

    fn of(source: impl AsRef<[u8]>) -> Self {
        Self::with(source, &Options::default())
    }

    /// Each diagnostic as `LINE: MESSAGE`.
    fn messages(&self) -> Vec<String> {
        self.reports.iter().map(|report| format!("{}: {}", report.primary.line, report.message)).collect()
    }

    #[track_caller]
    fn tree(&self) -> String {
        assert_eq!(self.messages(), [""; 0]);
        dump::ast(&self.parsed.ast).trim_end().to_owned()
    }
}
