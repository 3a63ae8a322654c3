//! A host that is known only from its `as.predefined` file.

use ophan::{Engine, Loader, Report};
use ophan_check::Host;
use ophan_check::analysis::Findings;
use ophan_syntax::{Diagnostic, Form, Options, Parsed, SourceMap};

/// The name under which a host's declarations are found beside its scripts.
pub(crate) const FILE_NAME: &str = "as.predefined";

/// Checks scripts against a host's declarations.
pub struct Predefined {
    host: Host,
}

impl Predefined {
    /// Reads the declarations in the file `name`, in the dialect of `engine`, with any mistakes in them.
    pub fn read(engine: &Engine, name: &str, loader: &mut dyn Loader) -> ophan::Result<(Self, Vec<Report>)> {
        let mut host = engine.declarations();
        let (sources, findings) = predefine(&mut host, name, loader)?;
        Ok((Self { host }, reports(&findings.diagnostics, &sources)))
    }

    /// The mistakes in the module that starts at the file `name`.
    pub fn check(&self, name: &str, loader: &mut dyn Loader) -> ophan::Result<Vec<Report>> {
        let (sources, mut parsed) = parse(name, Form::Script, &self.host, loader)?;
        Ok(reports(&self.host.clone().check(&mut parsed, &sources), &sources))
    }
}

pub(crate) fn predefine(host: &mut Host, name: &str, loader: &mut dyn Loader) -> ophan::Result<(SourceMap, Findings)> {
    let (sources, parsed) = parse(name, Form::Predefined, host, loader)?;
    let findings = crate::with_room(|| host.predefine(&parsed, &sources));
    Ok((sources, findings))
}

/// Parses the file `name` and all that it includes, in the dialect of `host`.
pub(crate) fn parse(
    name: &str,
    form: Form,
    host: &Host,
    loader: &mut dyn Loader,
) -> ophan::Result<(SourceMap, Parsed)> {
    let text =
        loader.read(name).map_err(|reason| ophan::Error::Io(format!("cannot read `{name}`: {reason}").into()))?;
    let mut sources = SourceMap::new();
    let root = sources.add(name, text);
    let parsed = ophan_syntax::parse(&mut sources, &[root], &Options { form, ..host.options.syntax.clone() }, loader);
    Ok((sources, parsed))
}

fn reports(diagnostics: &[Diagnostic], sources: &SourceMap) -> Vec<Report> {
    diagnostics.iter().map(|diagnostic| Report::new(diagnostic, sources)).collect()
}
