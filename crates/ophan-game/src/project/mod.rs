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
use ophan::{DiskLoader, Loader};
pub(crate) use scene::Scene;

use crate::LoadError;

const MANIFEST: &str = "ophan.toml";

pub(crate) struct Project {
    pub manifest: Manifest,
    pub manifest_document: Document,
    pub scene: Scene,
    pub scene_document: Document,
}

impl Project {
    /// Reads the manifest and the scene that it starts with.
    pub fn read(folder: &Path, files: &mut DiskLoader) -> Result<Self, LoadError> {
        let manifest_document = open(files, MANIFEST).map_err(|reason| {
            LoadError::new(format!("{}: cannot read it: {reason}", folder.join(MANIFEST).display()))
        })?;
        let manifest = Manifest::read(&manifest_document)?;

        let path = format!("scenes/{}.toml", manifest.start_scene);
        let scene_document = open(files, &path).map_err(|reason| {
            manifest_document
                .error(manifest.start_scene_offset, format_args!("cannot read the scene `{path}`: {reason}"))
        })?;
        Ok(Self { scene: Scene::read(&scene_document)?, scene_document, manifest, manifest_document })
    }

    /// Lets go of the files, which can be large, and keeps the project's name.
    pub fn into_name(self) -> String {
        self.manifest.name
    }
}

fn open(files: &mut DiskLoader, path: &str) -> Result<Document, String> {
    let name = files.resolve("", path)?;
    Ok(Document::new(&name, files.read(&name)?))
}
