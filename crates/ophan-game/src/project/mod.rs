//! A project's files, read and checked. Nothing here runs a script, and nothing writes to the project.

mod attachment;
mod document;
mod manifest;
mod scene;

use std::path::Path;

pub use attachment::Context;
pub(crate) use attachment::{Attachment, PublicValue};
pub(crate) use document::{Document, whole};
pub(crate) use manifest::Manifest;
pub(crate) use scene::{Placement, Scene};

use crate::{LoadError, Snapshot};

const MANIFEST: &str = "ophan.toml";

pub(crate) struct Project {
    pub manifest: Manifest,
    pub manifest_document: Document,
    pub scene: Scene,
    pub scene_document: Document,
}

impl Project {
    /// Reads the manifest and the scene that it starts with.
    pub fn read(folder: &Path) -> Result<(Self, Snapshot), LoadError> {
        let files = Snapshot::read(folder)?;
        let manifest_document = files.document(MANIFEST).map_err(|reason| {
            LoadError::new(format!("{}: cannot read it: {reason}", folder.join(MANIFEST).display()))
        })?;
        let manifest = Manifest::read(&manifest_document)?;

        let path = format!("scenes/{}.toml", manifest.start_scene);
        let scene_document = files.document(&path).map_err(|reason| {
            manifest_document
                .error(manifest.start_scene_offset, format_args!("cannot read the scene `{path}`: {reason}"))
        })?;
        Ok((Self { scene: Scene::read(&scene_document)?, scene_document, manifest, manifest_document }, files))
    }

    /// Lets go of the files, which can be large, and keeps the project's name.
    pub fn into_name(self) -> String {
        self.manifest.name
    }
}
