//! Creates a set of files: all of them, or none.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Each file has its path in `folder`, and its text. None may exist yet.
pub fn create_all<'a>(folder: &Path, files: impl IntoIterator<Item = (&'a str, &'a str)>) -> io::Result<()> {
    let mut made = Made::default();
    files.into_iter().try_for_each(|(path, text)| made.create(&folder.join(path), text)).inspect_err(|_| made.remove())
}

#[derive(Default)]
struct Made {
    files: Vec<PathBuf>,
    /// Each comes after its parent.
    folders: Vec<PathBuf>,
}

impl Made {
    fn create(&mut self, path: &Path, text: &str) -> io::Result<()> {
        let missing = Vec::from_iter(path.ancestors().skip(1).take_while(|folder| !folder.exists()));
        self.folders.extend(missing.into_iter().rev().map(Path::to_owned));
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::create_new(path)?;
        self.files.push(path.into());
        file.write_all(text.as_bytes())
    }

    /// A folder in which something else has appeared stays.
    fn remove(self) {
        self.files.iter().for_each(|file| drop(fs::remove_file(file)));
        self.folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}
