//! Reloads a game's scripts from its folder: on request, or when the watcher has seen a save.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Instant;

use super::Game;
use crate::assets::snapshot::{CODE, extension};
use crate::project::MANIFEST;
use crate::scheduler::Owner;
use crate::{Entry, Level, RecompileResult, Watcher};

impl Game {
    /// Reads the project again, and reloads each script that has changed, with those that depend on it. Scenes and
    /// assets that are loaded from now on come from the new files too.
    ///
    /// A script that fails is reported on the console, and runs on as it was. That is no failure of the game's.
    pub fn reload(&mut self) -> Vec<RecompileResult> {
        self.reload_project(false)
    }

    /// The same for all scripts, changed or not.
    pub fn reload_all(&mut self) -> Vec<RecompileResult> {
        self.reload_project(true)
    }

    /// What watches the project's scripts, and counts their reloads.
    pub fn watcher(&self) -> &Watcher {
        &self.watcher
    }

    /// The watcher, to start or stop it, or to set its debounce or its error callback. While it runs, each frame
    /// polls it and reloads what was saved.
    pub fn watcher_mut(&mut self) -> &mut Watcher {
        &mut self.watcher
    }

    pub(super) fn set_up_reloading(&mut self, is_watching: bool) {
        self.watcher.add_directory(self.state.files().folder(), true);
        self.watch_all_sources();
        if is_watching {
            self.watcher.start();
        }
        self.add_command("script_reload_all", "Reloads all scripts, changed or not", |game, _| {
            let results = game.reload_all();
            let failures = results.iter().filter(|result| !result.is_success()).count();
            Ok(format!("Reloaded {} scripts, {failures} failed", results.len() - failures))
        });
        self.add_command("script_reload_status", "Shows the watcher's state and its recent errors", |game, _| {
            Ok(game.watcher.to_string())
        });
    }

    /// A script may include a file of any name.
    pub(super) fn watch_all_sources(&mut self) {
        let mut extensions: BTreeSet<_> = CODE.iter().map(|&it| it.to_owned()).collect();
        for language in &self.host().0.library.borrow().languages {
            extensions.extend(language.extensions().iter().map(|&it| it.to_owned()));
        }
        self.angelscript.modules.all().iter().for_each(|module| extensions.extend(module.files().map(extension)));
        self.watcher.set_extensions(extensions);
    }

    pub(super) fn poll_watcher(&mut self) {
        if !self.watcher.take_changes().is_empty() {
            self.reload();
        }
    }

    fn reload_project(&mut self, is_forced: bool) -> Vec<RecompileResult> {
        let (start, earlier) = (Instant::now(), self.state.files());
        let results = match earlier.refreshed() {
            Ok(files) => {
                let changed = files.differences(&earlier);
                if changed.contains(MANIFEST) {
                    let text = format!("{MANIFEST} has changed; that takes effect when the game is next started");
                    self.host().say(&Entry::new(Level::Notice, text));
                }
                if changed.iter().any(|path| !CODE.contains(&&*extension(path))) {
                    self.state.forget_assets();
                }
                let results = match is_forced {
                    true => self.scheduler.reload_all(files, self.manifest.reload),
                    false => self.scheduler.reload(files, self.manifest.reload),
                };
                // A prefab has its properties as the old scripts took them.
                let _prefabs = std::mem::take(&mut self.state.scenes.borrow_mut().prefabs);
                let has_changed = |it: &Rc<Owner>| changed.iter().any(|path| path.starts_with(it.folder()));
                self.restart_mods(|owner| owner.needs().iter().chain([owner]).any(has_changed));
                results
            }
            Err(error) => {
                error.entries().iter().for_each(|entry| self.host().say(entry));
                vec![RecompileResult::failure(earlier.folder(), error).timed(start.elapsed())]
            }
        };
        results.iter().for_each(|result| self.watcher.record(result));
        self.watch_all_sources();
        results
    }
}
