//! A project's files as they were at one moment. A game reads nothing else, so no path can lead out of the project.

mod tree;

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use ophan::Loader;
use ophan_syntax::include::{candidates, normalise_path};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use self::tree::{File, OUTSIDE, Tree};
use crate::LoadError;
use crate::project::Document;

/// The folder of the mods, which are no part of the game's own files.
pub(crate) const MODS: &str = "mods/";
const METADATA: &str = ".rmeta";
pub(crate) const SKIPPED_FOLDERS: &[&str] = &["node_modules", "target", "__MACOSX"];
/// What runs with its owner's permissions, and so is never overlaid.
pub(crate) const CODE: &[&str] = &["as", "angelscript", "lua", "js", "mjs", "graph"];
/// What else a game can use. Any other file is kept only if it is small enough to be something that scripts include.
const DATA: &[&str] = &["toml", "obj", "mtl", "gltf", "glb", "bin", "png", "jpg", "jpeg", "wav", "ogg", "oga", "mp3"];

/// The files of a project, as the game or one mod sees them. A clone shares them.
///
/// Paths are relative to the project, and may have `\` or another letter case.
#[derive(Clone, Default)]
pub struct Snapshot {
    tree: Rc<Tree>,
    /// The folders of the mods that are loaded, in their order, each with its last `/`.
    overlays: Rc<[String]>,
    /// The folder of the mod whose view this is, or nothing for the game's.
    home: Rc<str>,
}

impl Snapshot {
    /// Reads the files under `folder`, except those that are hidden.
    pub fn read(folder: &Path) -> Result<Self, LoadError> {
        Ok(Self { tree: Rc::new(Tree::read(folder, &Tree::default())?), ..Self::default() })
    }

    /// The same view of what the folder holds now. Large files that have not been touched are not read again.
    pub fn refreshed(&self) -> Result<Self, LoadError> {
        Ok(Self { tree: Rc::new(Tree::read(&self.tree.root, &self.tree)?), ..self.clone() })
    }

    /// The project paths of the files that are in only one of the two, or that differ.
    pub(crate) fn differences(&self, other: &Self) -> BTreeSet<String> {
        let (own, others) = (&self.tree.files, &other.tree.files);
        let differing =
            own.iter().filter(|&(path, file)| others.get(path).is_none_or(|other| other.bytes != file.bytes));
        differing.map(|(path, _)| path).chain(others.keys().filter(|path| !own.contains_key(*path))).cloned().collect()
    }

    /// Whether both are views of one reading of the project.
    pub(crate) fn has_files_of(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.tree, &other.tree)
    }

    /// The folder that it was read from.
    pub fn folder(&self) -> &Path {
        &self.tree.root
    }

    /// The project path of the file that `path` means, or why there is none.
    ///
    /// A mod's own folder comes first. Then, for all but scripts, come the loaded mods from the last, and then the game.
    pub fn resolve(&self, path: &str) -> Result<String, String> {
        let own = Some(&*self.home).filter(|home| !home.is_empty());
        let overlays = self.overlays.iter().rev().map(String::as_str).filter(|_| can_overlay(path));
        let names: Vec<_> = own.into_iter().chain(overlays).chain([""]).map(|top| join(top, path)).collect();
        self.first_of(&names).ok_or_else(|| self.why_missing(&names[0]))
    }

    /// The content of a file whose path [`Self::resolve`] gave.
    pub fn bytes(&self, path: &str) -> Result<Rc<[u8]>, String> {
        let file = self.tree.files.get(path).filter(|_| self.can_see(path));
        file.ok_or_else(|| self.why_missing(path))?.bytes.clone()
    }

    /// The paths of the game's files, and those that mods add to them, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let own = self.tree.files.keys().map(String::as_str).filter(|path| !path.starts_with(MODS));
        let added = self.overlays.iter().flat_map(|top| self.paths_under(top).map(|path| &path[top.len()..]));
        own.chain(added.filter(|path| can_overlay(path))).collect::<BTreeSet<_>>().into_iter()
    }

    /// The project paths that start with `prefix`, whoever may see them.
    pub(crate) fn paths_under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let from_first = self.tree.files.range(prefix.to_owned()..).map(|(path, _)| path.as_str());
        from_first.take_while(move |path| path.starts_with(prefix))
    }

    /// The Asset ID of a file: the `id` in the `.rmeta` beside it, or else its project path.
    pub fn asset_id(&self, path: &str) -> Result<String, LoadError> {
        let Some(name) = self.first_of(&[format!("{path}{METADATA}")]) else { return Ok(path.to_owned()) };
        let document = self.document(&name).map_err(|reason| LoadError::new(format!("{name}: {reason}")))?;
        document.with_toml(document.text(), 0, |top| {
            top.allow_top_keys(&["version", "id"])?;
            let field = top.required("id")?;
            let id = Some(field.string()?).filter(|id| !id.is_empty());
            id.map(String::from).ok_or_else(|| field.expected("a string that is not empty"))
        })
    }

    /// Reads the `.rmeta` files of the game, or of the mod in `folder`, no two of which may give one id.
    pub(crate) fn check_asset_ids(&self, folder: &str) -> Result<(), LoadError> {
        let own = self.paths_under(folder).filter(|path| !folder.is_empty() || !path.starts_with(MODS));
        let mut holders = FxHashMap::default();
        LoadError::all(own.filter_map(|path| path.strip_suffix(METADATA)).map(|path| {
            let id = self.asset_id(path)?;
            let taken = |first| LoadError::new(format!("{path}{METADATA}: the id `{id}` is taken by `{first}`"));
            holders.insert(id.clone(), path).map_or(Ok(()), |first| Err(taken(first)))
        }))
    }

    /// A text file, for reading with lines and columns.
    pub(crate) fn document(&self, path: &str) -> Result<Document, String> {
        self.document_at(&self.resolve(path)?)
    }

    /// The same for a path that [`Self::resolve`] gave.
    pub(crate) fn document_at(&self, path: &str) -> Result<Document, String> {
        Ok(Document::new(path, self.bytes(path)?.to_vec()))
    }

    /// The view of the mod in `folder`.
    pub(crate) fn seen_from(&self, folder: &Rc<str>) -> Self {
        Self { home: folder.clone(), ..self.clone() }
    }

    /// Whether the file at a project path is the game's, or one of this view's mod that stands in for one.
    pub(crate) fn overlays_game(&self, path: &str) -> bool {
        let is_overlay = |rest: &str| can_overlay(rest) && self.first_of(&[rest.into()]).is_some();
        self.home.is_empty() || path.strip_prefix(&*self.home).is_some_and(is_overlay)
    }

    /// Lays the assets in these folders over the game's, the last on top.
    pub(crate) fn set_overlays<'a>(&mut self, folders: impl IntoIterator<Item = &'a str>) {
        self.overlays = folders.into_iter().map(String::from).collect();
    }

    /// Adds a file, or replaces one, in this snapshot only.
    pub fn insert(&mut self, path: &str, content: &[u8]) {
        Rc::make_mut(&mut self.tree)
            .files
            .insert(normalise_path(path), File { bytes: Ok(content.into()), stamp: None });
    }

    fn first_of(&self, names: &[String]) -> Option<String> {
        let spelled = |name: &String| match self.tree.files.get_key_value(name) {
            Some((name, _)) => Some(name),
            None => self.tree.spellings.get(&spelling(name)),
        };
        names.iter().filter_map(spelled).find(|name| self.can_see(name)).cloned()
    }

    fn can_see(&self, path: &str) -> bool {
        let is_overlaid = || can_overlay(path) && self.overlays.iter().any(|top| path.starts_with(top));
        !path.starts_with(MODS) || (!self.home.is_empty() && path.starts_with(&*self.home)) || is_overlaid()
    }

    fn why_missing(&self, path: &str) -> String {
        let is_link_outside = |(name, file): (&String, &File)| {
            path.strip_prefix(name).is_some_and(|rest| rest.starts_with('/')) && file.bytes.is_err()
        };
        if path.starts_with(['/', '\\'])
            || path.starts_with("..")
            || path.as_bytes().get(1) == Some(&b':')
            || self.tree.files.range(..path.to_owned()).next_back().is_some_and(is_link_outside)
        {
            OUTSIDE.into()
        } else if !self.can_see(path) {
            if self.home.is_empty() { "it belongs to a mod" } else { "it is outside this mod and the game" }.into()
        } else {
            "there is no such file".into()
        }
    }
}

impl Loader for Snapshot {
    fn resolve(&mut self, from: &str, path: &str) -> Result<String, String> {
        let names = candidates(from, path, &[&*self.home, ""]);
        self.first_of(&names).ok_or_else(|| self.why_missing(&names[0]))
    }

    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        self.bytes(name).map(|bytes| bytes.to_vec())
    }
}

fn join(folder: &str, path: &str) -> String {
    normalise_path(&format!("{folder}{path}"))
}

/// What is the same however a name is written: Windows ignores its case, and macOS stores `é` as `e` and an accent.
pub(crate) fn spelling(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

/// What follows the last dot of a file's name, in lower case.
pub(crate) fn extension(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn can_overlay(path: &str) -> bool {
    let is_manifest = ["ophan.toml", "mod.toml"].contains(&path.rsplit('/').next().unwrap_or(path));
    !is_manifest && DATA.contains(&&*extension(path.strip_suffix(METADATA).unwrap_or(path)))
}
