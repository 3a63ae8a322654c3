//! The files that a game plays from, and the models in them.

mod clip;
mod gltf;
mod model;
mod obj;
mod polygon;
pub(crate) mod snapshot;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(crate) use clip::Clip;
pub(crate) use model::Placement;
pub use model::{Material, Mesh, Model, ModelNode, Pose, Texture, Transparency};
pub use snapshot::Snapshot;

use crate::audio::{Sounds, is_sound};
use crate::state::State;
use crate::{Entry, Level};

/// The models that have been read, or why they could not be, by project path.
#[derive(Default)]
pub(crate) struct Models(FxHashMap<String, Result<Rc<Model>, String>>);

/// Whether `path` has the extension of a model.
pub(crate) fn is_model(path: &str) -> bool {
    matches!(&*snapshot::extension(path), "obj" | "gltf" | "glb")
}

impl State {
    /// The model at `path`, which is read only once. An error starts with the file, and its line if there is one.
    pub(crate) fn model(&self, path: &str) -> Result<Rc<Model>, String> {
        let files = self.files();
        let name = files.resolve(path).map_err(|reason| format!("{path}: cannot read it: {reason}"))?;
        if let Some(known) = self.models.borrow().0.get(&name) {
            return known.clone();
        }
        let mut source = Source { files: &files, path, name: &name, missing: Vec::new() };
        let model = source.read().map(Rc::new);
        source.missing.into_iter().for_each(|text| self.host.say_once(&Entry::new(Level::Notice, text)));
        self.models.borrow_mut().0.insert(name, model.clone());
        model
    }

    /// Makes the next use of each model and sound read it again, for when the files have changed.
    pub(crate) fn forget_assets(&self) {
        self.forget_model_bodies();
        self.models.take();
        self.sounds.take();
    }

    /// Reads the file that `path` means, if it is a model or a sound.
    pub(crate) fn check_media(&self, path: &str) -> Result<(), String> {
        let files = self.files();
        match path {
            _ if is_model(path) => self.model(path).map(drop),
            _ if is_sound(path) => Sounds::default().load(&files, &files.resolve(path)?).map(drop),
            _ => Ok(()),
        }
    }
}

/// A model's file, and the way to those that it names.
struct Source<'a> {
    files: &'a Snapshot,
    /// As it was asked for, so that mods overlay the files beside it too.
    path: &'a str,
    /// As it was found.
    name: &'a str,
    /// A remark for each file that the model has done without.
    missing: Vec<String>,
}

impl Source<'_> {
    fn read(&mut self) -> Result<Model, String> {
        let name = self.name;
        if !is_model(name) {
            return Err(format!("{name}: a model must be an `.obj`, `.gltf` or `.glb` file"));
        }
        let bytes = self.files.bytes(name).map_err(|reason| format!("{name}: cannot read it: {reason}"))?;
        let id = self.files.asset_id(name).map_err(|error| error.to_string())?;
        let parts =
            if snapshot::extension(name) == "obj" { obj::read(&bytes, self)? } else { gltf::read(&bytes, self)? };
        Model::new(id, parts).map_err(|cause| format!("{name}: {cause}"))
    }

    /// The project path and the content of a file, given its path from the model's folder.
    fn neighbour(&self, path: &str) -> Result<(String, Rc<[u8]>), String> {
        let is_absolute = path.starts_with(['/', '\\']) || path.contains(':');
        let folder = if is_absolute { "" } else { folder_of(self.path) };
        let found = self.files.resolve(&format!("{folder}{path}"));
        let read = found.and_then(|name| self.files.bytes(&name).map(|bytes| (name, bytes)));
        read.map_err(|reason| format!("cannot read `{path}`: {reason}"))
    }

    /// Models are often passed on without their materials or textures, and are still of use.
    fn tolerate<T>(&mut self, result: Result<T, String>) -> Option<T> {
        result.map_err(|cause| self.missing.push(format!("{}: {cause}; the model is drawn without it", self.name))).ok()
    }
}

/// All up to the file's name, with the last separator.
fn folder_of(path: &str) -> &str {
    path.trim_end_matches(|letter| !matches!(letter, '/' | '\\'))
}
