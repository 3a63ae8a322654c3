//! Finds every use of a name across the modules of a project, and renames it.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use lsp_types::{
    DocumentHighlight, DocumentHighlightParams, PrepareRenameResponse, ReferenceParams, RenameParams,
    TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};
use ophan_check::analysis::Target;
use ophan_syntax::fragment;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Site;
use super::identity::{Key, keys, word};
use crate::uri::{self, Name};
use crate::workspace::{Freshness, Location, Module, Workspace};

struct Use {
    location: Location,
    is_declaration: bool,
    is_import: bool,
    keys: Rc<[Key]>,
}

/// How far a search goes.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    File,
    Project,
}

pub fn references(workspace: &mut Workspace, params: ReferenceParams) -> Option<Vec<lsp_types::Location>> {
    let uses = find(workspace, &params.text_document_position, Reach::Project)?.into_iter();
    let uses = uses.filter(|it| params.context.include_declaration || !it.is_declaration);
    Some(uses.map(|it| workspace.to_lsp(&it.location)).collect())
}

pub fn highlights(workspace: &mut Workspace, params: DocumentHighlightParams) -> Option<Vec<DocumentHighlight>> {
    let uses = find(workspace, &params.text_document_position_params, Reach::File)?;
    let highlight =
        |Use { location, .. }| DocumentHighlight { range: location.text.range(&location.range), kind: None };
    Some(uses.into_iter().map(highlight).collect())
}

/// Where the function is defined that the import at `at` is bound to.
pub(super) fn imported_function(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Option<Location> {
    find(workspace, at, Reach::Project)?.into_iter().find(|it| it.is_declaration && !it.is_import).map(|it| it.location)
}

pub fn prepare_rename(
    workspace: &mut Workspace,
    at: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>, String> {
    let Some(mut site) = Site::new(workspace, &at, Freshness::Fresh) else { return Ok(None) };
    let Some(found) = site.name() else { return Ok(None) };
    let text = site.module.text(site.file);
    let word = word(site.module, &found, text.as_str());
    require_own(word, &keys(site.module, &found, word))?;
    Ok(Some(PrepareRenameResponse::Range(text.range(&(found.range.end - word.len()..found.range.end)))))
}

pub fn rename(workspace: &mut Workspace, params: RenameParams) -> Result<Option<WorkspaceEdit>, String> {
    let (at, new) = (&params.text_document_position, &params.new_name);
    let project = workspace.project(&uri::to_name(&at.text_document.uri));
    if !fragment::is_name(new, &project.host.options.syntax) || matches!(&**new, "this" | "super") {
        return Err(format!("`{new}` cannot be a name"));
    }
    let Some(uses) = find(workspace, at, Reach::Project) else { return Ok(None) };
    #[expect(clippy::mutable_key_type, reason = "the protocol's type, whose keys are never changed")]
    let mut changes = HashMap::<_, Vec<_>>::new();
    for Use { location, keys, .. } in &uses {
        require_own(&location.text.as_str()[location.range.clone()], keys)?;
        let lsp_types::Location { uri, range } = workspace.to_lsp(location);
        changes.entry(uri).or_default().push(TextEdit::new(range, new.clone()));
    }
    if !uses.iter().any(|it| it.is_declaration) {
        return Err("this name is not declared in a script, so it cannot be renamed".into());
    }
    Ok(Some(WorkspaceEdit::new(changes)))
}

fn require_own(word: &str, keys: &[Key]) -> Result<(), String> {
    let is_foreign = keys.iter().any(|key| matches!(key, Key::Host(_)));
    if is_foreign { Err(format!("`{word}` is not the scripts' own name, so it cannot be renamed")) } else { Ok(()) }
}

/// The uses of the name at `at`, in order. Of `get_x`, only the `x` counts.
fn find(workspace: &mut Workspace, at: &TextDocumentPositionParams, reach: Reach) -> Option<Vec<Use>> {
    if reach == Reach::Project {
        workspace.rescan();
    }
    let name = uri::to_name(&at.text_document.uri);
    let mut site = Site::new(workspace, at, Freshness::Fresh)?;
    let (found, text) = (site.name()?, site.module.text(site.file).clone());
    let word = word(site.module, &found, text.as_str());
    let (own_keys, own_root) = (keys(site.module, &found, word), site.module.root().clone());

    let mut uses = Vec::new();
    if matches!(found.target, Target::Local(local) if !local.is_parameter) {
        collect(site.module, site.file, word, std::iter::once(site.offset), &mut uses);
    } else if reach == Reach::File {
        collect(site.module, site.file, word, text.find_word(word), &mut uses);
    } else {
        let mut roots: BTreeSet<_> = workspace.roots_where(&name, |text| text.find_word(word).next().is_some());
        roots.insert(own_root.clone());
        for root in &roots {
            let (Some(module), first) = (workspace.module(root, Freshness::Fresh), uses.len()) else { continue };
            for file in module.files().map(|(file, _)| file).collect::<Vec<_>>() {
                let text = module.text(file).clone();
                collect(module, file, word, text.find_word(word), &mut uses);
            }
            for each in uses[first..].iter_mut().filter(|it| it.is_import) {
                each.keys = each.keys.iter().map(|key| bind(workspace, root, key)).collect();
            }
        }
    }
    let mut uses = connected(own_keys, uses);
    uses.sort_by(|a, b| (&a.location.name, a.location.range.start).cmp(&(&b.location.name, b.location.range.start)));
    uses.dedup_by(|a, b| a.location.name == b.location.name && a.location.range == b.location.range);
    Some(uses)
}

fn bind(workspace: &mut Workspace, root: &Name, key: &Key) -> Key {
    match key {
        Key::Imported(from, signature) if let Some(file) = workspace.imported(root, from) => {
            Key::Exported(file, signature.clone())
        }
        _ => key.clone(),
    }
}

/// The uses that `keys` lead to, through any number of others.
fn connected(keys: Vec<Key>, mut rest: Vec<Use>) -> Vec<Use> {
    let (mut keys, mut uses) = (FxHashSet::from_iter(keys), Vec::new());
    loop {
        let reached: Vec<_> = rest.extract_if(.., |it| it.keys.iter().any(|key| keys.contains(key))).collect();
        if reached.is_empty() {
            return uses;
        }
        keys.extend(reached.iter().flat_map(|it| it.keys.iter().cloned()));
        uses.extend(reached);
    }
}

/// Adds the names that are spelt `word`, in the bodies and declarations around `offsets`.
fn collect(
    module: &mut Module,
    file: ophan_syntax::FileId,
    word: &str,
    offsets: impl Iterator<Item = usize>,
    uses: &mut Vec<Use>,
) {
    let mut ranges: Vec<_> =
        offsets.map(|at| module.body_at(file, at).map_or(at..at, |unit| module.body_range(unit))).collect();
    ranges.dedup();
    let (text, mut known) = (module.text(file).clone(), FxHashMap::default());
    let name = module.analysis.sources().file(file).name().clone();
    for found in ranges.into_iter().flat_map(|range| module.names_in(file, range)).collect::<Vec<_>>() {
        if self::word(module, &found, text.as_str()) != word {
            continue;
        }
        let keys = known
            .entry((found.target.clone(), found.unit))
            .or_insert_with(|| Rc::<[Key]>::from(keys(module, &found, word)));
        let is_import = keys.iter().any(|key| matches!(key, Key::Imported(..)));
        let location =
            Location { name: name.clone(), text: text.clone(), range: found.range.end - word.len()..found.range.end };
        uses.push(Use { location, is_declaration: found.is_declaration, is_import, keys: Rc::clone(keys) });
    }
}
