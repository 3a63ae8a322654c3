//! What has happened to a file, and what came of compiling it again.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::scan::Listing;

/// What has happened to a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind {
    /// Its content is different. It may have been replaced, as some editors do.
    Modified,
    /// It is new.
    Created,
    /// It has gone.
    Deleted,
    /// It is new, and has the content of this one, which has gone.
    Renamed(PathBuf),
}

/// A change that a [`Watcher`](super::Watcher) has seen.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileChange {
    /// The file, under the directory as that was given.
    pub path: PathBuf,
    /// What has happened to it.
    pub kind: ChangeKind,
}

/// In the order of their paths.
pub(super) fn changes_between(old: &Listing, new: &Listing) -> Vec<FileChange> {
    let mut gone = FxHashMap::<_, Vec<_>>::default();
    for (path, version) in old.iter().rev().filter(|(path, _)| !new.contains_key(*path)) {
        gone.entry(version.content).or_default().push(path.clone());
    }
    let mut changes = Vec::new();
    for (path, version) in new {
        let kind = match old.get(path) {
            Some(old) if old.content == version.content => continue,
            Some(_) => ChangeKind::Modified,
            None => gone.get_mut(&version.content).and_then(Vec::pop).map_or(ChangeKind::Created, ChangeKind::Renamed),
        };
        changes.push(FileChange { path: path.clone(), kind });
    }
    changes.extend(gone.into_values().flatten().map(|path| FileChange { path, kind: ChangeKind::Deleted }));
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes
}

/// What came of compiling a file again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecompileResult {
    path: PathBuf,
    error: Option<(String, Option<u32>)>,
    compile_time: Option<Duration>,
}

impl RecompileResult {
    /// The file's new code is running.
    pub fn success(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), error: None, compile_time: None }
    }

    /// The old code runs on. If `message` starts with `FILE:LINE:`, that is the line of the error.
    pub fn failure(path: impl Into<PathBuf>, message: impl ToString) -> Self {
        let message = message.to_string();
        let place = message.split_once(": ").map_or("", |(place, _)| place);
        let line = place.split(':').skip(1).find_map(|number| number.parse().ok());
        Self { error: Some((message, line)), ..Self::success(path) }
    }

    /// Says how long it took. A watcher times its recompile callback by itself.
    #[must_use]
    pub fn timed(self, compile_time: Duration) -> Self {
        Self { compile_time: self.compile_time.or(Some(compile_time)), ..self }
    }

    /// Whether the new code is running.
    pub fn is_success(&self) -> bool {
        self.error.is_none()
    }

    /// The file that was compiled. An error may be in one that it includes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Why it failed.
    pub fn error_message(&self) -> Option<&str> {
        self.error.as_ref().map(|(message, _)| &**message)
    }

    /// The line of the first error, counted from one.
    pub fn error_line(&self) -> Option<u32> {
        self.error.as_ref()?.1
    }

    /// How long compiling and swapping took. Files that were swapped together have the time of all.
    pub fn compile_time(&self) -> Duration {
        self.compile_time.unwrap_or_default()
    }
}
