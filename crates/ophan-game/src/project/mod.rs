//! A project's files, read and checked. Nothing here runs a script, and nothing writes to the project.

mod attachment;
mod document;
mod manifest;
mod scene;
mod space;

use std::path::Path;

pub(crate) use attachment::{Attachment, Written};
pub(crate) use document::{Document, Field, Table, check_format_version, whole};
pub(crate) use manifest::{Manifest, read_limits};
pub(crate) use scene::{Placement, Scene};

use crate::{LoadError, Snapshot};

pub(crate) const MANIFEST: &str = "ophan.toml";

pub(crate) struct Project {
    pub manifest: Manifest,
    /// The manifest's file.
    pub document: Document,
    pub files: Snapshot,
}

impl Project {
    pub fn read(folder: &Path) -> Result<Self, LoadError> {
        // A folder that is no project may be very large.
        let is_manifest = |entry: std::fs::DirEntry| entry.file_name().eq_ignore_ascii_case(MANIFEST);
        if !folder.read_dir().is_ok_and(|entries| entries.flatten().any(is_manifest)) {
            return Err(unreadable(folder, "there is no such file"));
        }
        Self::of(Snapshot::read(folder)?)
    }

    pub fn of(files: Snapshot) -> Result<Self, LoadError> {
        let document = files.document(MANIFEST).map_err(|reason| unreadable(files.folder(), &reason))?;
        let (manifest, ()) = LoadError::both(Manifest::read(&document), files.check_asset_ids(""))?;
        Ok(Self { manifest, document, files })
    }

    /// One with the default settings and no files.
    pub fn empty() -> Self {
        let document = Document::new(MANIFEST, b"version = 1\nstart_scene = 'main'".into());
        Self { manifest: Manifest::read(&document).expect("it is valid"), document, files: Snapshot::default() }
    }
}

fn unreadable(folder: &Path, reason: &str) -> LoadError {
    LoadError::new(format!("{}: cannot read it: {reason}", folder.join(MANIFEST).display()))
}
