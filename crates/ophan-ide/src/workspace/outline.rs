//! Parses and declares a module.
//!
//! Most of a large module's text is in bodies that an edit has not touched. Those are blanked before it is parsed again,
//! so that the parser has no tokens to pass over there.

use std::ops::Range;
use std::rc::Rc;

use ophan::Loader;
use ophan_check::Host;
use ophan_check::analysis::Analysis;
use ophan_syntax::ast::{Expr, ExprKind, Item, ItemKind};
use ophan_syntax::{Form, Parsed, SourceMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::agenda::LARGE_MODULE;
use super::files::Includes;
use super::{Module, Project, Workspace, search_path};
use crate::predefined::parse;
use crate::uri::Name;

/// Where bodies are, by file.
pub(super) type Bodies = FxHashMap<Name, Vec<Range<usize>>>;

impl Workspace<'_> {
    pub(super) fn build(&mut self, root: &Name, project: Rc<Project>, previous: Option<&Module>) -> Option<Module> {
        let mut blanks = previous.filter(|it| it.size() > LARGE_MODULE).map(Module::settled_bodies).unwrap_or_default();
        let (mut sources, mut parsed) = self.outline(root, &project, &blanks)?;
        // An edit can make something else of a body, and then its text counts. That may do the same to others.
        if keep_bodies(&mut blanks, &sources, &parsed) {
            (sources, parsed) = self.outline(root, &project, &blanks)?;
            if keep_bodies(&mut blanks, &sources, &parsed) {
                (sources, parsed) = self.outline(root, &project, &Bodies::default())?;
            }
        }
        let (mut host, mut externals) = (project.host.clone(), Vec::new());
        collect_externals(&parsed.ast.items, &mut externals);
        for symbol in externals {
            host = self.share(host, &parsed.ast[symbol], root, &project);
        }
        Some(Module::new(project, Analysis::new(host, parsed, sources), &self.files))
    }

    fn outline(&mut self, root: &Name, project: &Project, blanks: &Bodies) -> Option<(SourceMap, Parsed)> {
        let includes = Includes { files: &mut self.files, search_path: &search_path(root, project) };
        parse(root, Form::Outline, &project.host, &mut Blanking { includes, blanks }).ok()
    }

    /// Declares the other modules that may share `name`, as the host would have before it built `user`.
    fn share(&mut self, mut host: Host, name: &str, user: &Name, project: &Project) -> Host {
        let is_shared = |host: &Host| {
            host.registry.types().any(|(_, def)| def.flags.is_shared && def.name == name)
                || host.registry.functions().any(|(_, def)| def.traits.is_shared && def.name == name)
        };
        let defines = |line: &str| line.contains("shared") && !line.contains("external");
        for root in self.roots_where(user, |text| text.find_word(name).any(|at| defines(text.line(text.line_of(at))))) {
            if root != *user
                && !is_shared(&host)
                && let Some((sources, parsed)) = self.outline(&root, project, &Bodies::default())
            {
                host = Analysis::new(host, parsed, sources).into_host();
            }
        }
        host
    }
}

struct Blanking<'a> {
    includes: Includes<'a>,
    blanks: &'a Bodies,
}

impl Loader for Blanking<'_> {
    fn resolve(&mut self, from: &str, path: &str) -> Result<String, String> {
        self.includes.resolve(from, path)
    }

    /// A body keeps the line of its `}`, whose indentation matters where a brace is missing.
    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        let mut text = self.includes.read(name)?;
        for body in self.blanks.get(name).into_iter().flatten() {
            let inside = text.get_mut(body.start + 1..body.end - 1).unwrap_or_default();
            let last_line = memchr::memrchr(b'\n', inside).filter(|&at| inside[at..].trim_ascii().is_empty());
            let end = last_line.unwrap_or(inside.len());
            inside[..end].fill(b' ');
        }
        Ok(text)
    }
}

/// Drops the blanks that were not parsed as bodies, and returns whether there were any.
fn keep_bodies(blanks: &mut Bodies, sources: &SourceMap, parsed: &Parsed) -> bool {
    if blanks.is_empty() {
        return false;
    }
    // A lambda outside any function is parsed with the outline, so its body is not one that may be blank.
    let body = |expr: &Expr| if let ExprKind::Lambda { body, .. } = expr.kind { Some(body.index()) } else { None };
    let lambdas: FxHashSet<_> = parsed.ast.exprs().iter().filter_map(body).collect();
    let blocks = parsed.ast.stmts().iter().enumerate().filter(|(index, _)| !lambdas.contains(index));
    let blocks: FxHashSet<_> = blocks.map(|(_, it)| (it.span.file, it.span.range())).collect();
    let mut dropped = 0;
    for (id, file) in sources.files() {
        if let Some(bodies) = blanks.get_mut(file.name()) {
            dropped += bodies.extract_if(.., |body| !blocks.contains(&(id, body.clone()))).count();
        }
    }
    dropped > 0
}

fn collect_externals(items: &[Item], names: &mut Vec<ophan_syntax::Symbol>) {
    for item in items {
        match &item.kind {
            ItemKind::Namespace { items, .. } => collect_externals(items, names),
            _ if !item.modifiers.is_external => {}
            ItemKind::Class(class) => names.push(class.name.symbol),
            ItemKind::Enum(syntax) => names.push(syntax.name.symbol),
            ItemKind::Funcdef(signature) => names.push(signature.name.symbol),
            ItemKind::Function(function) => names.push(function.signature.name.symbol),
            _ => {}
        }
    }
}
