//! The granted folder, and `filesystem`. `cap-std` resolves every path, so no `..` or link leads outside.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cap_std::fs::{Dir, Metadata};

use super::datetime::DateTime;
use super::{BYTES_PER_FUEL, Result};
use crate::{Binder, Call, Error, Exception, HostType};

/// What one request to the operating system costs.
pub const FUEL_PER_REQUEST: usize = 256;

pub struct Folder {
    pub dir: Dir,
    /// Where it is: without links, and as the host named it.
    paths: [PathBuf; 2],
}

impl Folder {
    pub fn open(path: &Path) -> crate::Result<Self> {
        let open = || -> io::Result<Self> {
            let dir = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
            Ok(Self { dir, paths: [path.canonicalize()?, std::path::absolute(path)?] })
        };
        open().map_err(|error| Error::Io(format!("cannot open the folder `{}`: {error}", path.display()).into()))
    }

    /// A script's path, relative to the folder. An absolute one that is elsewhere stays so, and `dir` refuses it.
    pub fn locate(&self, call: &Call, current: &Path, path: &str) -> Result<PathBuf> {
        call.spend(FUEL_PER_REQUEST + path.len() / BYTES_PER_FUEL)?;
        let path = PathBuf::from(path.replace('\\', "/"));
        Ok(match self.paths.iter().find_map(|own| path.strip_prefix(own).ok()) {
            Some(inside) => Path::new(".").join(inside),
            None => current.join(path),
        })
    }
}

struct FileSystem {
    folder: Rc<Folder>,
    current: PathBuf,
}

impl HostType for FileSystem {}

/// How the library reports the outcome of a request.
pub fn status<T>(outcome: io::Result<T>) -> i32 {
    if outcome.is_ok() { 0 } else { -1 }
}

impl FileSystem {
    fn at<R>(&self, call: &Call, path: &str, request: impl FnOnce(&Dir, &Path) -> R) -> Result<R> {
        Ok(request(&self.folder.dir, &self.folder.locate(call, &self.current, path)?))
    }

    fn metadata(&self, call: &Call, path: &str) -> Result<Option<Metadata>> {
        self.at(call, path, |dir, path| dir.metadata(path).ok())
    }

    fn change_path(&mut self, call: &Call, path: &str) -> Result<bool> {
        let found = self.at(call, path, |dir, path| dir.canonicalize(path).ok().filter(|path| dir.is_dir(path)))?;
        Ok(found.map(|path| self.current = path).is_some())
    }

    fn current_path(&self) -> String {
        let path: PathBuf = self.folder.paths[0].join(&self.current).components().collect();
        path.to_string_lossy().replace('\\', "/")
    }

    /// In order, since that of the disk differs between machines.
    fn list<const DIRECTORIES: bool>(&self, call: &Call) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.at(call, ".", |dir, path| dir.read_dir(path))?.into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if self.metadata(call, &name)?.is_some_and(|metadata| metadata.is_dir() == DIRECTORIES) {
                names.push(name);
            }
        }
        names.sort_unstable();
        Ok(names)
    }

    fn copy(&self, call: &Call, from: &str, to: &str) -> Result<i32> {
        let Some(source) = self.metadata(call, from)?.filter(Metadata::is_file) else { return Ok(-1) };
        call.spend(source.len() as usize / BYTES_PER_FUEL)?;
        let to = self.folder.locate(call, &self.current, to)?;
        self.at(call, from, |dir, from| {
            // Copying a file onto itself would empty it, and opening a pipe would wait.
            let is_safe =
                |target: Metadata| target.is_file() && dir.canonicalize(from).ok() != dir.canonicalize(&to).ok();
            if dir.metadata(&to).map_or(true, is_safe) { status(dir.copy(from, dir, &to)) } else { -1 }
        })
    }

    fn rename(&self, call: &Call, from: &str, to: &str) -> Result<i32> {
        let to = self.folder.locate(call, &self.current, to)?;
        self.at(call, from, |dir, from| status(dir.rename(from, dir, to)))
    }

    fn time<const IS_CREATION: bool>(&self, call: &Call, path: &str) -> Result<DateTime> {
        let time = |file: Metadata| file.created().ok().filter(|_| IS_CREATION).or(file.modified().ok());
        let kind = if IS_CREATION { "creation" } else { "modify" };
        let time = self.metadata(call, path)?.and_then(time).map(|time| DateTime::at(time.into_std()));
        time.ok_or_else(|| Exception::new(format!("Failed to get file {kind} date/time")))
    }
}

pub fn bind(b: &mut Binder, folder: Rc<Folder>) {
    type F = FileSystem;
    type Change = fn(&Dir, &Path) -> io::Result<()>;
    let mut t = b.reference_type::<F>("filesystem");
    t.doc("Only where the host grants a folder, in which it starts and stays. An `int` result is 0, or -1 on failure.");
    t.constructor(move || F { folder: folder.clone(), current: ".".into() });
    t.method("changeCurrentPath", F::change_path)
        .params(["path"])
        .doc("Moves this object to a directory, if it exists.");
    t.method("getCurrentPath", F::current_path).doc("The directory that this object's paths start from.");
    t.method("getDirs", F::list::<true>).doc("The names of the directories there, sorted.");
    t.method("getFiles", F::list::<false>).doc("The names of the files there, sorted.");
    t.method("isDir", |f: &F, call: &Call, path: &str| f.at(call, path, |dir, path| dir.is_dir(path))).params(["path"]);
    let is_link = |dir: &Dir, path: &Path| dir.symlink_metadata(path).is_ok_and(|file| file.is_symlink());
    t.method("isLink", move |f: &F, call: &Call, path: &str| f.at(call, path, is_link)).params(["path"]);
    let size =
        |f: &F, call: &Call, path: &str| f.metadata(call, path).map(|file| file.map_or(-1, |it| it.len() as i64));
    t.method("getSize", size).params(["path"]).doc("A file's size in bytes, or -1.");
    let changes: [(_, Change, _); 3] = [
        ("makeDir", |dir, path| dir.create_dir(path), "Creates a directory."),
        ("removeDir", |dir, path| dir.remove_dir(path), "Removes an empty directory."),
        ("deleteFile", |dir, path| dir.remove_file(path), "Removes a file."),
    ];
    for (name, change, doc) in changes {
        let method = move |f: &F, call: &Call, path: &str| f.at(call, path, change).map(status);
        t.method(name, method).params(["path"]).mutating().doc(doc);
    }
    t.method("copyFile", F::copy).params(["from", "to"]).mutating();
    t.method("move", F::rename).params(["from", "to"]).mutating().doc("Moves or renames a file or a directory.");
    t.method("getCreateDateTime", F::time::<true>).params(["path"]);
    t.method("getModifyDateTime", F::time::<false>).params(["path"]);
}
