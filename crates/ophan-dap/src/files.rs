//! Matches the engine's names of sources with the editor's paths, and its lines and columns with the editor's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ophan::Position;
use serde_json::{Value, json};

/// The same for every way to spell the path of one file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct FileKey(PathBuf);

impl FileKey {
    pub fn of(path: &Path) -> Self {
        Self(path.canonicalize().unwrap_or_else(|_| absolute(path)))
    }

    pub fn exists(&self) -> bool {
        self.0.is_file()
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

#[derive(Default)]
pub(crate) struct Files {
    root: PathBuf,
    keys: HashMap<String, FileKey>,
    /// The lines that can be reached, in the latest compilation.
    lines: HashMap<FileKey, Vec<u32>>,
    /// An editor opens a file twice if it is told of it under another path than its own.
    spellings: HashMap<FileKey, PathBuf>,
    /// What the editor's numbers are less than ours, which count from one.
    pub line_shift: u32,
    pub column_shift: u32,
}

impl Files {
    pub fn set_root(&mut self, root: &Path) {
        self.root = absolute(root);
        let mut lines = std::mem::take(&mut self.lines);
        for (name, key) in std::mem::take(&mut self.keys) {
            lines.remove(&key).into_iter().for_each(|lines| self.add(&name, lines));
        }
    }

    pub fn add(&mut self, name: &str, lines: Vec<u32>) {
        let key = FileKey::of(&self.root.join(name));
        self.keys.insert(name.into(), key.clone());
        self.lines.insert(key, lines);
    }

    pub fn key(&self, name: &str) -> Option<&FileKey> {
        self.keys.get(name)
    }

    pub fn key_of_path(&mut self, path: PathBuf) -> FileKey {
        let key = FileKey::of(&path);
        self.spellings.insert(key.clone(), absolute(&path));
        key
    }

    /// `None` if the file has not been compiled.
    pub fn lines(&self, key: &FileKey) -> Option<&[u32]> {
        self.lines.get(key).map(Vec::as_slice)
    }

    /// Adds `source`, `line` and `column` to an object.
    pub fn locate(&self, position: &Position, object: &mut Value) {
        let name = Path::new(&*position.file);
        object["source"] = json!({ "name": name.file_name().unwrap_or(name.as_os_str()).to_string_lossy() });
        if let Some(key) = self.key(&position.file).filter(|key| key.exists()) {
            let path = self.spellings.get(key).cloned().unwrap_or_else(|| absolute(&self.root.join(name)));
            object["source"]["path"] = path.to_string_lossy().into();
        }
        object["line"] = (position.line - self.line_shift).into();
        object["column"] = (position.column - self.column_shift).into();
    }
}
