//! The project that is open: its files, their editors, and keeping both in step with the disk.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use ophan_game::LoadError;

use crate::studio::editor::{Editor, Model};
use crate::studio::files::{Document, Folder, Kind, Listing, MANIFEST, Renaming, folder_of, stem};
use crate::studio::widgets::unused_name;
use crate::studio::workbench::Workbench;

pub struct Project {
    pub folder: Folder,
    pub listing: Listing,
    /// By path.
    pub editors: BTreeMap<String, Editor>,
    pub bench: Workbench,
    /// The revision of each document as the workbench has it.
    overlaid: Option<BTreeMap<String, u64>>,
}

impl Project {
    pub fn open(root: &Path) -> Result<Self, LoadError> {
        let is_manifest = |entry: std::fs::DirEntry| entry.file_name().eq_ignore_ascii_case(MANIFEST);
        if !root.read_dir().is_ok_and(|entries| entries.flatten().any(is_manifest)) {
            let root = root.display();
            return Err(LoadError::new(format!("{root}: there is no {MANIFEST} here; `ophan new` makes a project")));
        }
        let (folder, bench) = (Folder::new(root.into()), Workbench::new(root)?);
        Ok(Self { listing: folder.list(), folder, editors: BTreeMap::new(), bench, overlaid: None })
    }

    /// The path of the scene that the game starts in, or else of any.
    pub fn first_scene(&self) -> Option<String> {
        let manifest = self.folder.read(MANIFEST).ok().flatten();
        let manifest = manifest.and_then(|contents| contents.text.parse::<toml_edit::DocumentMut>().ok());
        let name = manifest.as_ref().and_then(|top| top.get("start_scene")?.as_str()).unwrap_or_default();
        let is_it =
            |path: &&String| [format!("scenes/{name}.toml"), format!("scenes/{name}"), name.into()].contains(path);
        let mut scenes = self.listing.keys().filter(|path| Kind::of(path) == Kind::Scene);
        scenes.clone().find(is_it).or_else(|| scenes.find(|path| path.starts_with("scenes/"))).cloned()
    }

    /// Opens the file if it is not open.
    pub fn editor(&mut self, path: &str) -> Result<&mut Editor, String> {
        if !self.editors.contains_key(path) {
            if !self.listing.contains_key(path) {
                return Err(format!("{path}: the project has no such file"));
            }
            self.editors.insert(path.into(), Editor::new(Document::open(&self.folder, path)?));
        }
        let editor = self.editors.get_mut(path).expect("it is open");
        editor.refresh(&mut self.bench);
        Ok(editor)
    }

    pub fn unsaved(&self) -> impl Iterator<Item = &str> {
        self.editors.iter().filter(|(_, editor)| editor.is_unsaved()).map(|(path, _)| path.as_str())
    }

    pub fn commit(&mut self) {
        self.editors.values_mut().for_each(Editor::commit);
    }

    /// Brings the workbench and the models up to date with the texts. A graph has no use for its own edits there, so
    /// those of the one `in_hand` can wait.
    pub fn refresh(&mut self, in_hand: Option<&str>) {
        let scripts = self.editors.values().map(|it| &it.document).filter(|it| it.kind() != Kind::Scene);
        let is_news = |document: &Document, overlaid: &BTreeMap<String, u64>| {
            let can_wait = document.kind() == Kind::Graph && in_hand == Some(document.path());
            !can_wait && overlaid.get(document.path()).unwrap_or(&1) != &document.revision()
        };
        if self.overlaid.as_ref().is_none_or(|overlaid| scripts.clone().any(|it| is_news(it, overlaid))) {
            self.bench.overlay(scripts.clone().filter(|it| it.is_unsaved()).map(|it| (it.path(), it.text())));
            self.overlaid = Some(scripts.map(|it| (it.path().into(), it.revision())).collect());
        }
        self.editors.values_mut().for_each(|editor| editor.refresh(&mut self.bench));
    }

    /// Drops an editor, and any unsaved work in it.
    pub fn close(&mut self, path: &str) {
        self.editors.remove(path);
        self.overlaid = None;
    }

    /// Looks for files that have changed on disk, and says whether any had.
    pub fn scan(&mut self) -> Result<bool, String> {
        let before = std::mem::replace(&mut self.listing, self.folder.list());
        if before == self.listing {
            return Ok(false);
        }
        let has_changed = |path: &String| before.get(path) != self.listing.get(path);
        let has_new_assets =
            before.keys().chain(self.listing.keys()).any(|it| !Kind::of(it).is_source() && has_changed(it));
        for (path, editor) in &mut self.editors {
            editor.commit();
            if has_changed(path) {
                editor.document.compare_with_disk(&self.folder);
            }
            if matches!(editor.model, Model::Broken(_)) || (has_new_assets && editor.document.kind() == Kind::Scene) {
                editor.outdate();
            }
        }
        self.overlaid = None;
        self.bench.read_again().map(|()| true).map_err(|error| error.to_string())
    }

    /// Saves all of the chosen documents that it can, and gives the reasons for the rest.
    pub fn save(&mut self, is_chosen: impl Fn(&Document) -> bool) -> Result<(), String> {
        self.commit();
        let chosen = self.editors.values_mut().map(|it| &mut it.document).filter(|it| it.is_unsaved() && is_chosen(it));
        let mut reasons: Vec<_> = chosen.filter_map(|document| document.save(&self.folder).err()).collect();
        reasons.extend(self.scan().err());
        if reasons.is_empty() { Ok(()) } else { Err(reasons.join("\n")) }
    }

    /// Writes a document to a new file beside its own, and returns the path of that.
    pub fn save_copy(&self, document: &Document) -> Result<String, String> {
        let (path, listing) = (document.path(), self.folder.list());
        let (folder, extension) = (folder_of(path), &path[folder_of(path).len() + stem(path).len()..]);
        let path_for = |name: &str| format!("{folder}{name}{extension}");
        let name = unused_name(&format!("{} copy", stem(path)), " ", |name| listing.contains_key(&path_for(name)));
        self.folder.create(&path_for(&name), document.text().into()).map(|()| path_for(&name))
    }

    /// Copies all unsaved work to new files, and says where on standard error. Returns whether it could.
    pub fn leave_copies(&self) -> bool {
        let unsaved = self.editors.values().map(|editor| &editor.document).filter(|document| document.is_unsaved());
        let copies = Vec::from_iter(unsaved.map(|document| self.save_copy(document)));
        for copy in copies.iter().flatten() {
            let _ = writeln!(io::stderr(), "unsaved work is in {}", self.folder.root().join(copy).display());
        }
        copies.iter().all(Result::is_ok)
    }

    /// Moves a file and its metadata, and mends what refers to it. Returns why any file could not be mended.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<Vec<String>, String> {
        self.scan()?;
        self.commit();
        self.folder.rename(from, to)?;
        let paths: rustc_hash::FxHashSet<_> = self.listing.keys().map(|path| path.to_lowercase()).collect();
        let renaming = Renaming { from, to, existed: &|path| paths.contains(&path.to_lowercase()) };
        let mend = |path: &String| {
            let Some(before) = self.folder.read(renaming.moved(path))? else { return Ok(()) };
            let after = before.with_text(renaming.rewrite(path, &before.text));
            if after == before { Ok(()) } else { self.folder.write(renaming.moved(path), &after) }
        };
        let sources = self.listing.keys().filter(|path| Kind::of(path).is_source());
        let failures = sources.filter_map(|path| mend(path).err()).collect();
        for (path, mut editor) in std::mem::take(&mut self.editors) {
            editor.document.follow(renaming.moved(&path).into(), |text| renaming.rewrite(&path, text));
            editor.document.compare_with_disk(&self.folder);
            self.editors.insert(renaming.moved(&path).into(), editor);
        }
        self.scan().map(|_| failures)
    }
}

impl Drop for Project {
    /// If the studio itself fails, unsaved work is left beside its files.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.leave_copies();
        }
    }
}
