//! Finds the files that scripts include on disk.
//!
//! Scripts written on Windows spell a name in any letter case, so a name that does not exist as written is looked for
//! again without regard to case.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use ophan_syntax::include::{candidates, normalise_path};
use ophan_syntax::{Loader, MAX_SOURCE_BYTES};

/// A [`Loader`] for files on disk. It looks beside the including file, and then along its search path.
#[derive(Clone, Debug, Default)]
pub struct DiskLoader {
    /// If there is one, names are relative to this folder and cannot leave it.
    root: Option<PathBuf>,
    search_path: Vec<String>,
}

impl DiskLoader {
    /// A loader whose names are relative to `root`, which is also searched. No `..` or link leads out of it.
    pub fn within(root: impl Into<PathBuf>) -> Self {
        Self { root: Some(root.into()), search_path: vec![String::new()] }
    }

    /// Adds a folder to the end of the search path.
    #[must_use]
    pub fn search(mut self, folder: impl AsRef<Path>) -> Self {
        self.search_path.push(folder.as_ref().to_string_lossy().into_owned());
        self
    }

    fn on_disk(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.as_deref().unwrap_or(Path::new(".")).join(name)
    }

    fn is_allowed(&self, name: &str) -> bool {
        let Some(root) = &self.root else { return true };
        let is_plain = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        // What does not exist leads nowhere.
        let leads_inside = |path: PathBuf| root.canonicalize().is_ok_and(|root| path.starts_with(root));
        is_plain && self.on_disk(name).canonicalize().map_or(true, leads_inside)
    }

    /// The file that is called `name` in some letter case, as the disk spells it.
    fn respell(&self, name: &str) -> Option<String> {
        let mut found = PathBuf::new();
        for part in Path::new(name).components() {
            if self.on_disk(found.join(part)).exists() {
                found.push(part);
                continue;
            }
            let wanted = part.as_os_str().to_str()?.to_lowercase();
            let entries = fs::read_dir(self.on_disk(&found)).ok()?.flatten().map(|entry| entry.file_name());
            found.push(entries.filter(|entry| entry.to_string_lossy().to_lowercase() == wanted).min()?);
        }
        Some(normalise_path(found.to_str()?))
    }
}

impl Loader for DiskLoader {
    fn resolve(&mut self, from: &str, path: &str) -> Result<String, String> {
        let names = candidates(from, path, &self.search_path);
        let exists = |name: &String| self.is_allowed(name) && self.on_disk(name).is_file();
        let allowed = || names.iter().filter(|name| self.is_allowed(name));
        let found = allowed()
            .find(|name| exists(name))
            .cloned()
            .or_else(|| allowed().filter_map(|name| self.respell(name)).find(exists));
        found.ok_or_else(|| if self.is_allowed(&names[0]) { "there is no such file" } else { OUTSIDE }.into())
    }

    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        if !self.is_allowed(name) {
            return Err(OUTSIDE.into());
        }
        let mut bytes = Vec::new();
        let limit = MAX_SOURCE_BYTES as u64 + 1;
        let outcome = File::open(self.on_disk(name)).and_then(|file| file.take(limit).read_to_end(&mut bytes));
        match outcome {
            Ok(length) if length > MAX_SOURCE_BYTES => Err(format!("it is larger than {} MiB", MAX_SOURCE_BYTES >> 20)),
            Ok(_) => Ok(bytes),
            Err(error) => Err(error.to_string()),
        }
    }

    fn identity(&mut self, name: &str) -> String {
        self.on_disk(name).canonicalize().map_or_else(|_| normalise_path(name), |path| path.to_string_lossy().into())
    }
}

const OUTSIDE: &str = "it is outside the project";

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(names: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for name in names {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, name).unwrap();
        }
        folder
    }

    #[test]
    fn a_file_is_found_in_another_case_or_along_the_search_path() {
        let folder = folder_with(&["Game/Parts/Door.as", "common/util.as"]);
        let mut loader = DiskLoader::within(folder.path()).search("common");
        assert_eq!(loader.resolve("Game/main.as", "parts/DOOR").unwrap(), "Game/Parts/Door.as");
        assert_eq!(loader.resolve("Game/main.as", "/util.as").unwrap(), "common/util.as");
        assert_eq!(loader.resolve("Game/main.as", "Parts").unwrap_err(), "there is no such file");
        assert_eq!(loader.identity("Game/../common/util.as"), loader.identity("./common/util.as"));
    }

    #[test]
    fn nothing_outside_the_root_is_reached() {
        let folder = folder_with(&["project/main.as", "other.as"]);
        let mut loader = DiskLoader::within(folder.path().join("project"));
        assert_eq!(loader.resolve("main.as", "../other.as").unwrap_err(), OUTSIDE);
        assert!(loader.resolve("main.as", folder.path().join("other.as").to_str().unwrap()).is_err());
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink("../other.as", folder.path().join("project/link.as")).unwrap();
            assert_eq!(loader.resolve("main.as", "link.as").unwrap_err(), OUTSIDE);
        }
    }
}
