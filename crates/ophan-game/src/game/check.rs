//! Finds what is wrong with a project's files, without running any of them.

use std::rc::Rc;

use super::Game;
use crate::assets::snapshot::extension;
use crate::scheduler::Owner;
use crate::state::State;
use crate::{LoadError, ModStatus};

impl Game {
    pub(super) fn check(&mut self) -> Result<(), LoadError> {
        let (state, manifest, document) = (self.state.clone(), &self.manifest, &self.document);
        let stage = self.first_stage();
        let find = |path: &str| stage.as_ref().map_or(Some(0), |(_, stage)| stage.find(path));
        let globals = state.cast_globals(document, &manifest.scripts, &state.host.0.game, &find);
        let mut outcomes = vec![globals.map(drop), stage.map(drop)];
        let files = state.files();
        outcomes.extend(files.paths().map(|path| state.check_asset(path)));
        outcomes.push(self.check_scripts(files.paths()));
        outcomes.push(self.find_mods());
        let skipped = self.mods.iter().filter(|it| matches!(it.status(), ModStatus::Skipped(_)));
        outcomes.extend(skipped.map(|it| Err(LoadError::new(format!("the mod {} cannot load", it.id())))));
        LoadError::all(outcomes)
    }

    /// Compiles the scripts that nothing attaches too, since a script may. One that is included need not stand alone.
    pub(super) fn check_scripts<'a>(&self, paths: impl Iterator<Item = &'a str>) -> Result<(), LoadError> {
        let (host, modules) = (self.host(), &self.angelscript.modules);
        let check = |path| match &*extension(path) {
            "as" | "angelscript" if modules.is_included(path) => Ok(()),
            "as" | "angelscript" => modules.load(host, path).map(drop),
            _ => host.compile(path, None, None).map(drop),
        };
        let outcomes: Vec<_> =
            paths.filter(|path| host.language_of(path).is_ok()).map(|path| (path, check(path))).collect();
        LoadError::all(outcomes.into_iter().filter(|(path, _)| !modules.is_included(path)).map(|(_, outcome)| outcome))
    }
}

impl State {
    /// The paths of the game's scenes and prefabs.
    pub(crate) fn scene_files(&self) -> Vec<String> {
        self.files().paths().filter(|path| self.is_scene(path)).map(String::from).collect()
    }

    fn is_scene(&self, path: &str) -> bool {
        let has_entities = |bytes: Rc<[u8]>| bytes.windows(10).any(|text| text == b"[[entity]]");
        extension(path) == "toml" && (path.starts_with("scenes/") || self.files().bytes(path).is_ok_and(has_entities))
    }

    /// Reads the scene, the model or the sound that a path means.
    fn check_asset(&self, path: &str) -> Result<(), LoadError> {
        if self.is_scene(path) {
            self.stage(&self.files().resolve(path).map_err(LoadError::new)?).map(drop)
        } else {
            self.check_media(path).map_err(LoadError::new)
        }
    }

    /// Checks the files of a mod that stand in for the game's, since the game cannot do without them.
    pub(crate) fn check_overlay(&self, owner: &Owner) -> Result<(), LoadError> {
        let (files, folder) = (self.host.files(owner), owner.folder());
        let overlaying = files.paths_under(folder).filter(|path| files.overlays_game(path));
        overlaying.map(|path| &path[folder.len()..]).try_for_each(|path| self.check_asset(path))?;
        files.check_asset_ids(folder)
    }
}
