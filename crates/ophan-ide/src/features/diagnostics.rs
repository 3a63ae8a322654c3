//! The compiler's diagnostics in the protocol's terms, and the fixes that they suggest.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, Diagnostic, DiagnosticRelatedInformation,
    DiagnosticSeverity, TextEdit, WorkspaceEdit,
};
use ophan_syntax::{Label, Severity, Span};

use crate::uri::{self, Name};
use crate::workspace::{Freshness, Location, Module, Progress, Workspace};

const MAX_PER_FILE: usize = 1000;

/// A diagnostic, with the current place of each of its labels.
struct Placed {
    diagnostic: ophan_syntax::Diagnostic,
    primary: Location,
    secondary: Vec<(Location, String)>,
}

impl Placed {
    fn new(diagnostic: &ophan_syntax::Diagnostic, locate: impl Fn(Span) -> Option<Location>) -> Option<Self> {
        let place = |label: &Label| Some((locate(label.span)?, label.message.clone()));
        let secondary = diagnostic.secondary.iter().filter_map(place).collect();
        Some(Self { diagnostic: diagnostic.clone(), primary: locate(diagnostic.primary.span)?, secondary })
    }

    fn to_lsp(&self, workspace: &Workspace) -> Diagnostic {
        let ophan_syntax::Diagnostic { severity, message, primary, notes, hint, .. } = &self.diagnostic;
        let lines = [message, &primary.message].into_iter().chain(notes).chain(hint).filter(|line| !line.is_empty());
        let related = self.secondary.iter().map(|(location, message)| DiagnosticRelatedInformation {
            location: workspace.to_lsp(location),
            message: message.clone(),
        });
        Diagnostic {
            range: self.primary.text.range(&self.primary.range),
            severity: Some(match severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Note => DiagnosticSeverity::INFORMATION,
            }),
            source: Some("ophan".into()),
            message: lines.map(String::as_str).collect::<Vec<_>>().join("\n"),
            related_information: Some(related.collect()).filter(|_| !self.secondary.is_empty()),
            ..Diagnostic::default()
        }
    }

    /// The name that the diagnostic suggests, and the word that it would replace.
    fn suggestion(&self) -> Option<(&str, lsp_types::Range)> {
        let name = self.diagnostic.primary.message.strip_prefix("did you mean `")?.strip_suffix("`?")?;
        let Location { text, range, .. } = &self.primary;
        // A mistake in a default argument is reported at the call, where there is nothing to replace.
        self.diagnostic.notes.is_empty().then(|| (name, text.range(&text.word_at(range.end))))
    }
}

/// The modules that the open files are seen in, each by its first file.
pub fn open_modules(workspace: &mut Workspace) -> BTreeSet<Name> {
    let open = workspace.files.open_names();
    open.iter().filter_map(|name| Some(workspace.module_of(name, Freshness::Fresh)?.0.root().clone())).collect()
}

/// What is known to be wrong in the modules of the open files, and in the `as.predefined` files that those use.
pub fn collect(workspace: &mut Workspace) -> BTreeMap<Name, Vec<Diagnostic>> {
    let mut placed = Vec::new();
    for root in open_modules(workspace) {
        placed.extend(workspace.module(&root, Freshness::Fresh).into_iter().flat_map(|module| of_module(module)));
    }
    let mut projects = Vec::new();
    for name in workspace.files.open_names() {
        let project = workspace.project(&name);
        if !projects.iter().any(|known| std::rc::Rc::ptr_eq(known, &project)) {
            placed
                .extend(project.diagnostics.iter().filter_map(|it| Placed::new(it, |span| Some(project.locate(span)))));
            projects.push(project);
        }
    }

    let key = |it: &Placed| (it.primary.name.clone(), it.primary.range.start, it.diagnostic.message.clone());
    placed.sort_by_cached_key(key);
    placed.dedup_by_key(|it| key(it));
    let files = placed.chunk_by(|a, b| a.primary.name == b.primary.name);
    files
        .map(|all| {
            (all[0].primary.name.clone(), all.iter().take(MAX_PER_FILE).map(|it| it.to_lsp(workspace)).collect())
        })
        .collect()
}

fn of_module(module: &Module) -> impl Iterator<Item = Placed> {
    module.findings().flat_map(move |(unit, findings)| {
        findings.diagnostics.iter().filter_map(move |it| Placed::new(it, |span| module.locate(unit, span)))
    })
}

pub fn quick_fixes(workspace: &mut Workspace, params: CodeActionParams) -> Option<Vec<CodeActionOrCommand>> {
    let (uri, name) = (&params.text_document.uri, uri::to_name(&params.text_document.uri));
    let (module, file) = workspace.module_of(&name, Freshness::Fresh)?;
    while module.progress() == Progress::Urgent {
        module.work();
    }
    let asked = module.text(file).offsets(params.range);
    let touches = |Placed { primary, .. }: &Placed| {
        primary.name == name && primary.range.start <= asked.end && asked.start <= primary.range.end
    };
    let placed: Vec<_> = of_module(module).filter(touches).collect();
    let fix = |placed: &Placed| {
        let (name, range) = placed.suggestion()?;
        Some(CodeActionOrCommand::CodeAction(CodeAction {
            title: format!("Change to `{name}`"),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![placed.to_lsp(workspace)]),
            edit: Some(WorkspaceEdit::new(HashMap::from([(uri.clone(), vec![TextEdit::new(range, name.into())])]))),
            is_preferred: Some(true),
            ..CodeAction::default()
        }))
    };
    let mut fixes: Vec<_> = placed.iter().filter_map(fix).collect();
    fixes.dedup();
    Some(fixes)
}
