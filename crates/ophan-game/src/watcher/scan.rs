//! Finds the watched files on disk, and tells whether what is in them has changed.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::assets::snapshot::{SKIPPED_FOLDERS, extension};

/// The coarsest clock of a file system. Within it, two saves can have one time and one length.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);
/// A larger file is known by its time and length alone.
const MAX_READ_BYTES: u64 = 16 << 20;

pub(super) type Listing = BTreeMap<PathBuf, Version>;

#[derive(Clone, Copy)]
pub(super) struct Version {
    /// Its time and length, if a later save is sure to change them.
    stamp: Option<(SystemTime, u64)>,
    pub content: u64,
    pub is_empty: bool,
}

#[derive(Default)]
pub(super) struct Scope {
    /// Each with whether the folders in it count.
    pub directories: Vec<(PathBuf, bool)>,
    /// In lower case, without the dot.
    pub extensions: Vec<String>,
}

impl Scope {
    pub fn covers(&self, path: &Path) -> bool {
        self.extensions.contains(&extension(&path.to_string_lossy()))
    }

    /// Reads only the files that may differ from `earlier`.
    pub fn scan(&self, earlier: &Listing) -> Listing {
        let (mut listing, mut visited) = (Listing::new(), Vec::new());
        let mut pending = self.directories.clone();
        while let Some((directory, is_recursive)) = pending.pop() {
            for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
                let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
                let Some(kind) = entry.file_type().ok().filter(|_| !name.starts_with('.')) else { continue };
                if kind.is_dir() || kind.is_symlink() && path.is_dir() {
                    let is_wanted = is_recursive && !SKIPPED_FOLDERS.contains(&&*name);
                    if is_wanted && (kind.is_dir() || is_new_target(&path, &mut visited)) {
                        pending.push((path, true));
                    }
                } else if self.covers(&path) {
                    listing.extend(Version::read(&path, earlier.get(&path)).map(|version| (path, version)));
                }
            }
        }
        listing
    }
}

/// Links can lead in a circle, so the target of each is entered only once, and never from inside itself.
fn is_new_target(link: &Path, visited: &mut Vec<PathBuf>) -> bool {
    let Ok(target) = link.canonicalize() else { return false };
    let is_inside =
        link.parent().and_then(|parent| parent.canonicalize().ok()).is_none_or(|it| it.starts_with(&target));
    let is_new = !is_inside && !visited.contains(&target);
    visited.push(target);
    is_new
}

impl Version {
    fn read(path: &Path, earlier: Option<&Self>) -> Option<Self> {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let stamp = metadata.modified().ok().map(|time| (time, metadata.len()));
        if stamp.is_some() && earlier.is_some_and(|earlier| earlier.stamp == stamp) {
            return earlier.copied();
        }
        let mut hasher = DefaultHasher::new();
        if metadata.len() > MAX_READ_BYTES {
            stamp.hash(&mut hasher);
        } else {
            // An editor may have it locked, and then it is read next time.
            let Ok(bytes) = fs::read(path) else { return earlier.copied() };
            bytes.hash(&mut hasher);
        }
        let is_settled =
            |(time, _): &(SystemTime, u64)| time.elapsed().unwrap_or_else(|it| it.duration()) > CLOCK_GRAIN;
        Some(Self { stamp: stamp.filter(is_settled), content: hasher.finish(), is_empty: metadata.len() == 0 })
    }
}
