//! Reads a project's folder into memory, within limits and without following a link out of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::{CODE, DATA, MODS, SKIPPED_FOLDERS, extension, spelling};
use crate::LoadError;

const MAX_OTHER_FILE_BYTES: u64 = 1 << 20;
const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_TOTAL_BYTES: u64 = 8 << 30;
const MAX_FILES: usize = 500_000;
pub(super) const OUTSIDE: &str = "it is outside the project";

#[derive(Clone, Default)]
pub(super) struct Tree {
    pub root: PathBuf,
    pub files: BTreeMap<String, File>,
    /// The first path with each [`spelling`].
    pub spellings: FxHashMap<String, String>,
    total_bytes: u64,
}

#[derive(Clone)]
pub(super) struct File {
    /// Or why it was not read, which matters only if it is asked for.
    pub bytes: Result<Rc<[u8]>, String>,
    pub stamp: Option<(SystemTime, u64)>,
}

impl Tree {
    pub fn read(folder: &Path, earlier: &Self) -> Result<Self, LoadError> {
        let fail = |reason: String| LoadError::new(format!("{}: cannot read it: {reason}", folder.display()));
        let root = folder.canonicalize().map_err(|error| fail(error.to_string()))?;
        let mut tree = Self { root: root.clone(), ..Self::default() };
        tree.add_folder("", &mut vec![root], earlier).map_err(fail)?;
        tree.spellings = tree.files.keys().rev().map(|path| (spelling(path), path.clone())).collect();
        Ok(tree)
    }

    /// Adds the last of `open`, which are the real paths of the folders that lead here.
    fn add_folder(&mut self, prefix: &str, open: &mut Vec<PathBuf>, earlier: &Self) -> Result<(), String> {
        let entries = match fs::read_dir(&open[open.len() - 1]) {
            Ok(entries) => entries,
            Err(error) if prefix.is_empty() => return Err(error.to_string()),
            Err(_) => return Ok(()),
        };
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let Ok(real) = (if is_link { entry.path().canonicalize() } else { Ok(entry.path()) }) else { continue };
            let Some(metadata) = fs::metadata(&real).ok().filter(|_| !name.starts_with('.')) else { continue };
            let path = format!("{prefix}{name}");
            if is_link && !self.may_link(&path, &real) {
                self.files.insert(path, File { bytes: Err(OUTSIDE.into()), stamp: None });
            } else if metadata.is_file() {
                let file = self.read_file(&real, &metadata, earlier.files.get(&path));
                self.files.insert(path, file);
            } else if metadata.is_dir() && !SKIPPED_FOLDERS.contains(&&*name) && !open.contains(&real) {
                open.push(real);
                self.add_folder(&format!("{path}/"), open, earlier)?;
                open.pop();
            }
            if self.files.len() > MAX_FILES {
                return Err(format!("it has more than {MAX_FILES} files"));
            }
        }
        Ok(())
    }

    /// Whether a link stays in the project, and one inside a mod in that mod.
    fn may_link(&self, path: &str, target: &Path) -> bool {
        let in_mod = path.strip_prefix(MODS).and_then(|rest| rest.split_once('/'));
        let top = in_mod.map_or(Ok(self.root.clone()), |(name, _)| self.root.join(MODS).join(name).canonicalize());
        top.is_ok_and(|top| target.starts_with(top))
    }

    fn read_file(&mut self, path: &Path, metadata: &fs::Metadata, earlier: Option<&File>) -> File {
        let (length, kind) = (metadata.len(), extension(&path.to_string_lossy()));
        let stamp = metadata.modified().ok().map(|time| (time, length));
        let limit =
            if CODE.contains(&&*kind) || DATA.contains(&&*kind) { MAX_FILE_BYTES } else { MAX_OTHER_FILE_BYTES };
        // Two saves of a script can have one time and length, so only what is slow to read is taken on trust.
        let unchanged = earlier.filter(|file| length > MAX_OTHER_FILE_BYTES && stamp.is_some() && file.stamp == stamp);
        let bytes = if length > limit {
            Err(format!("it is larger than {} MiB", limit >> 20))
        } else if self.total_bytes + length > MAX_TOTAL_BYTES {
            Err(format!("the project is larger than {} GiB", MAX_TOTAL_BYTES >> 30))
        } else {
            self.total_bytes += length;
            let known = earlier.and_then(|file| file.bytes.as_ref().ok());
            let shared =
                |bytes: Vec<u8>| known.filter(|known| ***known == *bytes).cloned().unwrap_or_else(|| bytes.into());
            let read = || fs::read(path).map(shared).map_err(|error| error.to_string());
            unchanged.map_or_else(read, |file| file.bytes.clone())
        };
        File { bytes, stamp }
    }
}
