//! Swaps the modules whose files have changed, with all that import from them or share with them.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Instant;

use ophan::{Error, Module, ReloadHost, Severity, Uncaught};
use rustc_hash::FxHashMap;

use super::{Batch, Modules, diagnostic, find_import, source};
use crate::LoadError;
use crate::scheduler::{Blueprint, Failure, Host, InstanceId, Owner, ReloadMode, Reloading, Replacement};

type Paths = BTreeSet<String>;

impl Modules {
    /// Generated text may depend on the other modules, so those go first.
    pub fn reload(&self, reloading: &Reloading) {
        self.by_path.borrow_mut().retain(|_, module| module.is_ok());
        let is_generated = |module: &Module| self.generated.borrow().contains_key(module.name());
        let (generated, written): (Vec<_>, Vec<_>) = self.all().into_iter().partition(is_generated);
        let due = written.iter().filter(|module| reloading.is_due(module.name(), module.files()));
        self.swap_what_can_be(reloading, due.map(|module| module.name().into()).collect());
        let due = generated.iter().map(Module::name).filter(|path| self.generate_again(reloading, path));
        self.swap_what_can_be(reloading, due.map(String::from).collect());
    }

    /// Has the language of a generated module write it anew, and says whether it should be swapped.
    fn generate_again(&self, reloading: &Reloading, path: &str) -> bool {
        let (start, Some(module)) = (Instant::now(), self.get(path)) else { return false };
        let Some(loaded) = reloading.loaded(|it| it == path).pop() else { return false };
        if !reloading.can_reload(path) {
            return false;
        }
        let earlier = self.generated.borrow_mut().remove(path).unwrap_or_default();
        let outcome = reloading.load_again(loaded);
        let text = self.generated.borrow().get(path).cloned();
        let Some(text) = text else {
            self.generated.borrow_mut().insert(path.into(), earlier);
            reloading.conclude(path, outcome.map(drop), start.elapsed());
            return false;
        };
        // Moving a node changes the file, but not the code.
        text != earlier || reloading.is_due(path, module.files().filter(|&file| file != path)) || reloading.is_forced()
    }

    /// Tries them all together, as they may need each other's changes. If that fails, a broken one must not hold
    /// the others back.
    fn swap_what_can_be(&self, reloading: &Reloading, mut due: Paths) {
        let attempt = |paths: &Paths| {
            let start = Instant::now();
            let swapped = self.swap(reloading, paths).map_err(|error| (error, start.elapsed()))?;
            swapped.iter().for_each(|path| reloading.conclude(path, Ok(()), start.elapsed()));
            Ok(swapped)
        };
        if due.len() > 1 && attempt(&due).is_ok() {
            return;
        }
        loop {
            let (count, mut failures) = (due.len(), Vec::new());
            for path in due.clone() {
                match due.contains(&path).then(|| attempt(&Paths::from([path.clone()]))) {
                    Some(Ok(swapped)) => due.retain(|path| !swapped.contains(path)),
                    Some(Err(failure)) => failures.push((path, failure)),
                    None => {}
                }
            }
            if due.len() == count {
                return failures
                    .into_iter()
                    .for_each(|(path, (error, took))| reloading.conclude(&path, Err(error), took));
            }
        }
    }

    /// All or nothing. Gives the paths of all that were swapped.
    fn swap(&self, reloading: &Reloading, changed: &Paths) -> Result<Paths, LoadError> {
        let before = self.by_path.borrow().clone();
        let outcome = self.try_swap(reloading, changed);
        if outcome.is_err() {
            let after = self.by_path.replace(before);
            let added = after.into_iter().filter(|(path, _)| !self.by_path.borrow().contains_key(path));
            let added: Vec<_> = added.filter_map(|(_, module)| module.ok()).collect();
            self.uninitialised.borrow_mut().retain(|(module, _)| added.iter().all(|it| it.name() != module.name()));
            reloading.host.clean_up(&reloading.host.0.game, None, || added.iter().for_each(|it| drop(it.discard())));
        }
        outcome
    }

    fn try_swap(&self, reloading: &Reloading, changed: &Paths) -> Result<Paths, LoadError> {
        let (host, engine) =
            (reloading.host, reloading.host.engine().map_err(|gone| LoadError::new(gone.to_string()))?);
        let source_of =
            |old: &Module| source(host, old.name(), self.generated.borrow().get(old.name()).map(|it| &**it));
        let mut reload = engine.reload(&self.with_importers(host, changed), source_of).map_err(load_error)?;
        let builds: Vec<_> = reload.modules().iter().map(|(_, new)| new.clone()).collect();
        let paths: Paths = builds.iter().map(|module| module.name().into()).collect();
        // One that is still to be initialised has nothing to keep, and the reload gives the new build its values.
        self.uninitialised.borrow_mut().retain(|(module, _)| !paths.contains(module.name()));
        self.bind_builds(host, &builds)?;
        let replacements = reloading.loaded(|path| paths.contains(path)).into_iter().map(|it| reloading.load_again(it));
        let replacements = replacements.collect::<Result<Vec<_>, _>>()?;
        host.initialize()?;

        let mut swap = Swap { reloading, replacements: &replacements, adopted: Vec::new(), failures: Vec::new() };
        match reloading.mode {
            ReloadMode::Reset => reload.forget_state(),
            ReloadMode::Keep => swap.adopt_instances(&mut reload),
        }
        engine.set_budget(host.0.game.fuel());
        let reloaded = reload.apply_with(&mut swap)?;
        if reloading.mode == ReloadMode::Keep {
            reloaded.losses().iter().for_each(|loss| reloading.notice(loss.to_string()));
        }
        swap.failures.iter().for_each(|(owner, failure)| host.blame(owner, failure));
        reloading.install(&replacements, |behaviour, birth, old| behaviour.take_over(birth, old));
        Ok(paths)
    }

    /// These modules, and all that import from them, however indirectly.
    fn with_importers(&self, host: &Host, changed: &Paths) -> Vec<Module> {
        let exporters = |module: &Module| -> Paths {
            let written: Paths = module.imports().into_iter().flatten().map(|it| it.module_name().into()).collect();
            written.iter().filter_map(|from| find_import(host, module.name(), from).ok()).collect()
        };
        let (mut found, mut others) = (Vec::new(), Vec::new());
        for module in self.all() {
            if changed.contains(module.name()) { found.push(module) } else { others.push((exporters(&module), module)) }
        }
        let mut next = 0;
        while let Some(exporter) = found.get(next).map(|module| module.name().to_owned()) {
            found.extend(others.extract_if(.., |(from, _)| from.contains(&exporter)).map(|(_, module)| module));
            next += 1;
        }
        found
    }

    /// Makes the new builds the modules of their paths, and binds their imports, which may bring in more modules.
    fn bind_builds(&self, host: &Host, builds: &[Module]) -> Result<(), LoadError> {
        let mut batch = Batch { host, modules: self, open: Vec::new(), bound: Vec::new(), errors: Vec::new() };
        for module in builds {
            module.warnings().iter().for_each(|warning| host.say_once(&diagnostic(warning)));
            self.by_path.borrow_mut().insert(module.name().into(), Ok(module.clone()));
            batch.open.push((module.clone(), module.imports()?.into_iter()));
        }
        batch.bind_imports();
        LoadError::check(batch.errors)?;
        batch.bound.retain(|module| builds.iter().all(|build| build.name() != module.name()));
        self.keep_for_initialisation(host, batch.bound);
        Ok(())
    }
}

fn load_error(error: Error) -> LoadError {
    let Error::Compile(reports) = error else { return error.into() };
    LoadError::of(reports.iter().filter(|report| report.severity == Severity::Error).map(diagnostic).collect())
}

/// Runs each script of a reload for its instance, and within its owner's limits.
struct Swap<'a> {
    reloading: &'a Reloading<'a>,
    replacements: &'a [Replacement],
    adopted: Vec<InstanceId>,
    failures: Vec<(Rc<Owner>, Failure)>,
}

impl Swap<'_> {
    fn adopt_instances(&mut self, reload: &mut ophan::Reload) {
        let (ids, roster) = (self.reloading.instances(self.replacements), self.reloading.host.0.roster.borrow());
        let successors: FxHashMap<_, _> = self.replacements.iter().map(|(old, new)| (Rc::as_ptr(old), new)).collect();
        for id in ids {
            if let Some(object) = roster[id].instance.as_ref().and_then(|instance| instance.object()) {
                let Blueprint { script, loaded, .. } = &roster[id].blueprint;
                let new = successors[&Rc::as_ptr(loaded)];
                reload.adopt(object, script.properties.iter().map(|(name, _)| new.field_name(name).to_owned()));
                self.adopted.push(id);
            }
        }
    }
}

impl ReloadHost for Swap<'_> {
    fn run(&mut self, module: &Module, adopted: Option<usize>, script: &mut dyn FnMut()) {
        let host = self.reloading.host;
        let of_instance = |id: InstanceId| {
            let roster = host.0.roster.borrow();
            roster.get(id).map(|it| (Rc::clone(&it.blueprint.owner), Some((id, it.blueprint.entity))))
        };
        let found = adopted.and_then(|number| of_instance(self.adopted[number]));
        let (owner, running) = found.unwrap_or_else(|| (host.owner_of(module.name()), None));
        host.clean_up(&owner, running, script);
    }

    fn on_exception(&mut self, module: &Module, uncaught: &Uncaught) {
        let owner = self.reloading.host.owner_of(module.name());
        let failure = owner.judge(Error::Exception(uncaught.clone().into()).into());
        self.failures.push((owner, failure));
    }

    fn before_commit(&mut self) {
        if self.reloading.mode == ReloadMode::Reset {
            self.reloading.end_instances(self.replacements);
        }
        let host = self.reloading.host;
        if let Ok(engine) = host.engine() {
            engine.set_budget(host.0.game.fuel());
        }
    }
}
