//! Decides which mods run, and starts and stops them.

use std::rc::Rc;

use super::{Found, Mod, ModStatus, discovery};
use crate::names::did_you_mean;
use crate::project::MANIFEST;
use crate::scheduler::Owner;
use crate::{Entry, Game, Level, LoadError};

impl Game {
    /// The project's mods, in the order in which they load.
    pub fn mods(&self) -> &[Mod] {
        &self.mods
    }

    /// Switches a mod on or off between frames, and with it those that need it. One that was stopped starts afresh.
    pub fn set_mod_enabled(&mut self, id: &str, is_on: bool) -> Result<(), LoadError> {
        let Some(index) = self.mods.iter().rposition(|it| it.id == id) else {
            let advice = did_you_mean(id, self.mods.iter().map(Mod::id));
            return Err(LoadError::new(format!("there is no mod `{id}`{advice}")));
        };
        let Some(found) = &mut self.mods[index].found else { return Err(LoadError::new(self.mods[index].to_string())) };
        found.is_wanted = is_on;
        let owner = found.owner.clone();
        let is_affected = |it: &Rc<Owner>| it.rests_on(&owner);
        if is_on {
            self.restart_mods(is_affected);
        } else {
            self.unload_mods(is_affected, |it| match Rc::ptr_eq(it, &owner) {
                true => ModStatus::Disabled,
                false => ModStatus::Skipped(format!("it needs `{id}`, which is disabled")),
            });
            self.mods[index].status = ModStatus::Disabled;
        }
        match &self.mods[index].status {
            ModStatus::Skipped(_) if is_on => Err(LoadError::new(self.mods[index].to_string())),
            _ => Ok(()),
        }
    }

    /// Finds the mods and compiles those that can load. Nothing of them runs yet.
    pub(crate) fn find_mods(&mut self) -> Result<(), LoadError> {
        self.mods = discovery::discover(self.host(), &self.manifest.mods, &self.document)?;
        if !self.mods.is_empty() {
            // The first module to declare something `shared` gives it its code, which must not be a mod's.
            self.state.scene_files().iter().for_each(|path| drop(self.state.stage(path)));
        }
        let mut is_decided = vec![false; self.mods.len()];
        (0..self.mods.len()).for_each(|index| self.decide_mod(index, &mut is_decided));
        Ok(())
    }

    /// Loads or skips a mod. One that declares a conflict gives way, so it waits to see whether its rival loads.
    fn decide_mod(&mut self, index: usize, is_decided: &mut [bool]) {
        if std::mem::replace(&mut is_decided[index], true) {
            return;
        } else if let ModStatus::Skipped(cause) = &self.mods[index].status {
            return self.host().say(&skipped(&self.mods[index].id, cause));
        }
        let comes_first = |other: &usize| match (&self.mods[index].found, &self.mods[*other].found) {
            (Some(Found { manifest: own, .. }), Some(Found { manifest: other, .. })) => {
                own.dependencies.iter().any(|(id, _)| *id == other.id)
                    || (own.conflicts_with(other) && !other.conflicts_with(own))
            }
            _ => false,
        };
        for other in Vec::from_iter((0..self.mods.len()).filter(comes_first)) {
            self.decide_mod(other, is_decided);
        }
        self.load_mod(index);
    }

    /// Makes the instances of the mods that were found, once the world is there.
    pub(crate) fn start_mods(&mut self) {
        (0..self.mods.len()).for_each(|index| self.start_mod(index));
    }

    /// Loads and starts those of some mods that are wanted and not running.
    pub(crate) fn restart_mods(&mut self, is_affected: impl Fn(&Rc<Owner>) -> bool) {
        for index in 0..self.mods.len() {
            let it = &self.mods[index];
            if it.running().is_none() && it.found.as_ref().is_some_and(|found| is_affected(&found.owner)) {
                self.load_mod(index);
                self.start_mod(index);
            }
        }
    }

    /// Frees all that the mods which were stopped in this frame hold.
    pub(crate) fn unload_stopped_mods(&mut self) {
        self.unload_mods(|owner| owner.is_stopped(), |owner| ModStatus::Stopped(owner.why_stopped()));
    }

    fn load_mod(&mut self, index: usize) {
        let Some(found) = self.mods[index].found.as_ref().filter(|found| found.is_wanted) else { return };
        if let Err(cause) = self.check_company(found) {
            return self.skip_mod(index, cause);
        }
        self.host().admit(&found.owner);
        self.state.forget_files();
        let scripts = self.state.load_globals(&found.document, &found.manifest.scripts, &found.owner);
        let outcome = scripts.and_then(|()| self.state.check_overlay(&found.owner));
        let outcome = outcome.map_err(|error| found.explain(error.to_string()));
        self.mods[index].status = ModStatus::Running;
        if let Err(cause) = outcome {
            self.skip_mod(index, cause);
        }
    }

    fn start_mod(&mut self, index: usize) {
        let Some(found) = self.mods[index].running() else { return };
        let Found { document, manifest, owner, .. } = found;
        let outcome = self.state.start_globals(document, &manifest.scripts, owner);
        match outcome {
            Err(error) if !owner.is_stopped() => self.skip_mod(index, error.to_string()),
            _ => self.unload_stopped_mods(),
        }
    }

    /// Checks that what a mod needs is running, and that nothing it conflicts with is.
    fn check_company(&self, found: &Found) -> Result<(), String> {
        for (id, wanted) in &found.manifest.dependencies {
            let needed = self.mods.iter().filter(|it| it.id == *id).max_by_key(|it| it.found.is_some());
            let needed = needed.ok_or_else(|| format!("it needs the mod `{id}` {wanted}, which is missing"))?;
            match (&needed.status, needed.found.as_ref().map(|it| &it.manifest.version)) {
                (_, Some(version)) if !wanted.matches(version) && *wanted != semver::VersionReq::STAR => {
                    return Err(format!("it needs the mod `{id}` {wanted}, but that is version {version}"));
                }
                (ModStatus::Running, _) => {}
                (ModStatus::Disabled, _) => return Err(format!("it needs the mod `{id}`, which is disabled")),
                _ => return Err(format!("it needs the mod `{id}`, which did not load")),
            }
        }
        let conflicts = |other: &Found| {
            found.manifest.conflicts_with(&other.manifest) || other.manifest.conflicts_with(&found.manifest)
        };
        let rival = self.mods.iter().find(|other| other.running().is_some_and(conflicts));
        rival.map_or(Ok(()), |rival| Err(format!("it conflicts with the mod `{}`", rival.id)))
    }

    /// Takes out a mod that cannot load, with those that need it and have.
    fn skip_mod(&mut self, index: usize, cause: String) {
        let id = self.mods[index].id.clone();
        self.host().say(&skipped(&id, &cause));
        if let Some(owner) = self.mods[index].running().map(|found| found.owner.clone()) {
            let host = self.host().clone();
            self.unload_mods(
                |it| it.rests_on(&owner),
                |it| {
                    let cause = format!("it needs the mod `{id}`, which did not load");
                    if !Rc::ptr_eq(it, &owner) {
                        host.say(&skipped(it.mod_id().unwrap_or_default(), &cause));
                    }
                    ModStatus::Skipped(cause)
                },
            );
        }
        self.mods[index].status = ModStatus::Skipped(cause);
    }

    /// Takes out those running mods that `is_affected` picks, the last first.
    fn unload_mods(&mut self, is_affected: impl Fn(&Rc<Owner>) -> bool, status: impl Fn(&Rc<Owner>) -> ModStatus) {
        for index in (0..self.mods.len()).rev() {
            let Some(owner) = self.mods[index].running().map(|it| it.owner.clone()).filter(&is_affected) else {
                continue;
            };
            self.scheduler.retire_where(|blueprint| Rc::ptr_eq(&blueprint.owner, &owner));
            self.scheduler.drop_instances_where(|blueprint| Rc::ptr_eq(&blueprint.owner, &owner));
            self.host().expel(&owner);
            self.state.random.borrow_mut().forget(&self.mods[index].id);
            self.state.forget_files();
            self.mods[index].status = status(&owner);
        }
    }
}

impl Found {
    /// Adds why the mod lacks a permission that it asks for, if the cause names one.
    fn explain(&self, mut cause: String) -> String {
        let given = self.owner.permissions().unwrap_or_default();
        let asked = self.manifest.permissions.iter().map(|listed| listed.name.to_lowercase());
        let mut withheld = asked.filter(|name| !given.iter().any(|it| it.eq_ignore_ascii_case(name)));
        if let Some(name) = withheld.find(|name| cause.contains(&format!("`{name}`"))) {
            let advice = format!("; `[mods] allow` in {MANIFEST} does not list `{name}`");
            cause.insert_str(cause.find('\n').unwrap_or(cause.len()), &advice);
        }
        cause
    }
}

fn skipped(id: &str, cause: &str) -> Entry {
    Entry::new(Level::Warning, format!("mod {id}: {cause}"))
}
