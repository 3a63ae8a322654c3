//! The text of each file: the editor's while it is open, and otherwise the disk's.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;

use lsp_types::Uri;
use ophan::{DiskLoader, Loader};
use ophan_syntax::include::candidates;
use ophan_syntax::source::{normalise, to_text};

use crate::text::Text;
use crate::uri::{self, Name};

/// How many files and folders a search of the workspace looks at.
const MAX_ENTRIES: usize = 200_000;
const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", "target"];

#[derive(Default)]
pub struct Files {
    known: BTreeMap<Name, File>,
    /// Counts the changes to which files there are, and to which include which.
    generation: u64,
}

struct File {
    text: Rc<Text>,
    /// The paths after `#include`, whether or not `#if` leaves them in.
    includes: Vec<String>,
    origin: Origin,
}

enum Origin {
    Editor { uri: Uri, version: i32 },
    Disk(Stamp),
}

type Stamp = Option<(SystemTime, u64)>;

impl Files {
    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn get(&self, name: &str) -> Option<&Rc<Text>> {
        self.known.get(name).map(|file| &file.text)
    }

    /// Reads the file if it is not known yet.
    pub fn load(&mut self, name: &str) -> Result<Rc<Text>, String> {
        if !self.known.contains_key(name) {
            self.read(name.into())?;
        }
        Ok(self.known[name].text.clone())
    }

    pub fn exists(&self, name: &str) -> bool {
        self.known.contains_key(name) || Path::new(name).is_file()
    }

    /// Each script, with the paths that it includes.
    pub fn scripts(&self) -> impl Iterator<Item = (&Name, &[String])> {
        self.known.iter().filter(|(name, _)| !is_predefined(name)).map(|(name, file)| (name, &file.includes[..]))
    }

    pub fn open_names(&self) -> Vec<Name> {
        self.known.keys().filter(|name| self.version(name).is_some()).cloned().collect()
    }

    /// Only an open file has one.
    pub fn version(&self, name: &str) -> Option<i32> {
        if let Origin::Editor { version, .. } = self.known.get(name)?.origin { Some(version) } else { None }
    }

    /// As the editor spells it, if it has the file open.
    pub fn uri(&self, name: &str) -> Uri {
        match self.known.get(name) {
            Some(File { origin: Origin::Editor { uri, .. }, .. }) => uri.clone(),
            _ => uri::to_uri(name),
        }
    }

    pub fn edit(&mut self, uri: Uri, version: i32, text: Rc<Text>) {
        self.put(uri::to_name(&uri), text, Origin::Editor { uri, version });
    }

    /// Goes back to what the disk has.
    pub fn close(&mut self, name: &Name) {
        if self.read(name.clone()).is_err() && self.known.remove(name).is_some() {
            self.generation += 1;
        }
    }

    /// Reads again the files that another program has changed.
    pub fn refresh(&mut self) {
        let is_changed = |(name, file): &(&Name, &File)| matches!(file.origin, Origin::Disk(old) if old != stamp(name));
        let changed: Vec<_> = self.known.iter().filter(is_changed).map(|(name, _)| name.clone()).collect();
        changed.iter().for_each(|name| self.close(name));
    }

    /// Finds the scripts under `folder`. Hidden folders and links to folders are left out.
    pub fn search(&mut self, folder: &str) {
        let (mut folders, mut entries) = (vec![Path::new(folder).to_owned()], 0..MAX_ENTRIES);
        while let Some(folder) = folders.pop() {
            for (entry, _) in fs::read_dir(folder).into_iter().flatten().flatten().zip(&mut entries) {
                let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.extend((!name.starts_with('.') && !SKIPPED_FOLDERS.contains(&&*name)).then_some(path));
                } else if is_script(&name) && path.is_file() {
                    // A file that cannot be read is reported where it is included.
                    drop(self.load(&uri::name_of_path(&path)));
                }
            }
        }
    }

    fn read(&mut self, name: Name) -> Result<(), String> {
        let (stamp, bytes) = (stamp(&name), DiskLoader::default().read(&name)?);
        self.put(name, Rc::new(Text::new(to_text(&normalise(bytes)))), Origin::Disk(stamp));
        Ok(())
    }

    /// A text that has not changed keeps its identity, which is how a module knows.
    fn put(&mut self, name: Name, text: Rc<Text>, origin: Origin) {
        let (old, includes) = (self.known.get(&name), includes(&text));
        self.generation += u64::from(old.is_none_or(|old| old.includes != includes));
        let text = old.map(|old| old.text.clone()).filter(|old| old.as_str() == text.as_str()).unwrap_or(text);
        self.known.insert(name, File { text, includes, origin });
    }

    /// The file that `path` means in the file `from`. One that has never been saved counts.
    pub fn resolve(&self, from: &str, path: &str, search_path: &[Name]) -> Result<String, String> {
        let known = candidates(from, path, search_path).into_iter().find(|name| self.exists(name));
        let on_disk =
            || search_path.iter().fold(DiskLoader::default(), |all, it| all.search(&**it)).resolve(from, path);
        known.map_or_else(on_disk, Ok)
    }
}

/// How the parser reaches these files.
pub struct Includes<'a> {
    pub files: &'a mut Files,
    pub search_path: &'a [Name],
}

impl Loader for Includes<'_> {
    fn resolve(&mut self, from: &str, path: &str) -> Result<String, String> {
        self.files.resolve(from, path, self.search_path)
    }

    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        self.files.load(name).map(|text| text.to_source())
    }
}

pub fn is_predefined(name: &str) -> bool {
    name.ends_with(".predefined")
}

fn is_script(name: &str) -> bool {
    let extension = Path::new(name).extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("as") || extension.eq_ignore_ascii_case("angelscript")
}

fn stamp(name: &str) -> Stamp {
    let metadata = fs::metadata(name).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

fn includes(text: &Text) -> Vec<String> {
    let path = |hash: usize| {
        let line = text.line_of(hash);
        let before = &text.as_str()[text.line_start(line)..hash];
        let after =
            before.trim_end().trim_end_matches('\u{feff}').is_empty().then(|| &text.line(line)[before.len() + 1..])?;
        let quoted = after.trim_start().strip_prefix("include")?;
        Some(quoted.split(['"', '\'']).nth(1)?.replace('\\', "/"))
    };
    memchr::memchr_iter(b'#', text.as_str().as_bytes()).filter_map(path).collect()
}
