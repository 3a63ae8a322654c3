//! What an editor asks of a project that it does not play.

use super::{Game, GameBuilder};
use crate::assets::snapshot::{MODS, extension};
use crate::project::{Document, Placement, Project, Scene};
use crate::{Id, LoadError, Snapshot, World};

impl GameBuilder {
    /// A game with the settings of the project in `files`, and no scene or script yet. An editor
    /// [inserts](Snapshot::insert) what it has not saved.
    #[doc(hidden)]
    pub fn draft(self, files: Snapshot) -> Result<Game, LoadError> {
        self.assemble(Project::of(files)?)
    }
}

impl Game {
    /// Fills the world of a [draft](GameBuilder::draft) with just the entities of a scene's text, and returns their
    /// ids in file order. Their scripts are not loaded. If the text is wrong, the world stays as it was.
    #[doc(hidden)]
    pub fn show_scene(&mut self, path: &str, text: &str) -> Result<Vec<Id>, LoadError> {
        let document = Document::new(path, text.into());
        let scene = Scene::read(&document)?;
        let before = self.state.world.replace(World::default());
        scene.spawn(&document, &self.state, Placement::First).inspect_err(|_| *self.state.world.borrow_mut() = before)
    }

    /// Finds what is wrong with one script of a [draft](GameBuilder::draft), and runs none of it. One that others
    /// include is checked as a part of those. Warnings go to the console, and so does what keeps a mod from loading.
    #[doc(hidden)]
    pub fn check_script(&mut self, path: &str) -> Result<(), LoadError> {
        if path.starts_with(MODS) {
            self.find_mods()?;
            if self.host().owner_of(path).mod_id().is_none() {
                return Ok(());
            }
        }
        let (files, name) = (self.state.files(), path.rsplit('/').next().unwrap_or(path));
        let includes_it = |other: &&str| {
            let is_it = |line: &str| line.trim_start().starts_with("#include") && line.contains(name);
            matches!(&*extension(other), "as" | "angelscript")
                && files.bytes(other).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).lines().any(is_it))
        };
        self.check_scripts(files.paths().filter(includes_it).chain([path]))
    }
}
