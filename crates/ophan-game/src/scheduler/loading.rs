//! Gets from a [`Script`] to an instance: finds its language, loads its file once, and has it made.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use ophan::Exception;
use rustc_hash::FxHashMap;

use super::roster::{Blueprint, Scope};
use super::{Behaviour, Birth, Failure, Host, InstanceId, Language, Owner, Request, Script};
use crate::LoadError;
use crate::assets::snapshot::extension;
use crate::world::{Id, NO_ENTITY};

/// Instances are not all on the script heap, so its cap does not hold them back.
const MAX_INSTANCES: usize = 4_000_000;
/// What a script that attaches another is charged for it.
const INSTANCE_BYTES: usize = 256;

/// One class of one file.
pub(crate) struct Loaded {
    /// Its project path.
    pub path: Rc<str>,
    pub class: Option<Rc<str>>,
    pub asset_id: Rc<str>,
    /// Whose file it is.
    pub owner: Rc<Owner>,
    /// A reload replaces it.
    pub behaviour: RefCell<Rc<dyn Behaviour>>,
}

impl Loaded {
    pub fn behaviour(&self) -> Rc<dyn Behaviour> {
        self.behaviour.borrow().clone()
    }
}

type Name = (Rc<str>, Option<Rc<str>>);

#[derive(Default)]
pub(crate) struct Library {
    pub languages: Vec<Rc<dyn Language>>,
    /// The mods that are loaded.
    pub mods: Vec<Rc<Owner>>,
    /// By project path and class.
    pub loaded: FxHashMap<Name, Rc<Loaded>>,
    /// By the rank of whoever asked, and the file and the class as they wrote them.
    pub requests: FxHashMap<(u32, Name), Rc<Loaded>>,
    pub outdated: super::reload::Outdated,
    /// Those whose files were loaded since the languages were last initialised, by rank.
    pub uninitialised: BTreeMap<u32, Rc<Owner>>,
}

impl Host {
    /// Whose file this project path is.
    pub(crate) fn owner_of(&self, path: &str) -> Rc<Owner> {
        let library = self.0.library.borrow();
        let has_it = |owner: &&Rc<Owner>| owner.of_mod.as_ref().is_some_and(|it| path.starts_with(&*it.folder));
        library.mods.iter().find(has_it).unwrap_or(&self.0.game).clone()
    }

    pub(crate) fn language_of(&self, path: &str) -> Result<Rc<dyn Language>, String> {
        let (library, wanted) = (self.0.library.borrow(), extension(path));
        library.languages.iter().rfind(|it| it.extensions().contains(&&*wanted)).cloned().ok_or_else(|| {
            let known: Vec<_> = library.languages.iter().flat_map(|language| language.extensions()).copied().collect();
            format!("cannot run `{path}`: a script's name ends in `.{}`", known.join("`, `."))
        })
    }

    /// Compiles the file of `script`, as `asker` names it, unless that was done. `site` is where it is attached.
    pub(crate) fn load(
        &self,
        script: &Script,
        asker: &Owner,
        site: impl FnOnce() -> Option<String>,
    ) -> Result<Rc<Loaded>, LoadError> {
        let asked = (asker.rank(), (script.file.clone(), script.class.clone()));
        if let Some(loaded) = self.0.library.borrow().requests.get(&asked) {
            return Ok(loaded.clone());
        }
        let (site, file) = (site(), &script.file);
        let unreadable =
            |reason| LoadError::at(site.as_deref(), format_args!("cannot read the script `{file}`: {reason}"));
        let name = (self.files(asker).resolve(file).map_err(unreadable)?.into(), script.class.clone());
        let known = self.0.library.borrow().loaded.get(&name).cloned();
        let loaded = known.map_or_else(|| self.load_new(name, site), Ok)?;
        self.0.library.borrow_mut().requests.insert(asked, loaded.clone());
        Ok(loaded)
    }

    fn load_new(&self, (path, class): Name, site: Option<String>) -> Result<Rc<Loaded>, LoadError> {
        let owner = self.owner_of(&path);
        let behaviour = RefCell::new(self.compile(&path, class.as_deref(), site)?);
        let asset_id = self.files(&owner).asset_id(&path)?.into();
        let loaded = Rc::new(Loaded { path: path.clone(), class: class.clone(), asset_id, owner, behaviour });
        self.0.library.borrow_mut().loaded.insert((path, class), loaded.clone());
        Ok(loaded)
    }

    /// Has the file at a project path loaded by its language.
    pub(crate) fn compile(
        &self,
        path: &str,
        class: Option<&str>,
        site: Option<String>,
    ) -> Result<Rc<dyn Behaviour>, LoadError> {
        let owner = self.owner_of(path);
        let request = Request { host: self, owner: &owner, files: self.files(&owner), path, class, site };
        let behaviour = self.language_of(path).map_err(|message| request.error(message))?.load(&request)?;
        self.owes_initialisation(&owner);
        Ok(behaviour)
    }

    pub(crate) fn owes_initialisation(&self, owner: &Rc<Owner>) {
        self.0.library.borrow_mut().uninitialised.insert(owner.rank(), owner.clone());
    }

    /// Lets the languages prepare what they have loaded, such as by giving globals their values. A mod for which that
    /// fails is stopped.
    pub(crate) fn initialize(&self) -> Result<(), Failure> {
        while let Some((_, owner)) = { self.0.library.borrow_mut().uninitialised.pop_first() } {
            match self.initialize_owner(&owner) {
                Err(failure) if owner.of_mod.is_some() => self.stop_mod(&owner, &failure),
                outcome => outcome?,
            }
        }
        Ok(())
    }

    /// The same for one owner, and those before it. Here a mod is stopped only for a breach of its limits.
    pub(crate) fn initialize_up_to(&self, owner: &Rc<Owner>) -> Result<(), Failure> {
        let later = self.0.library.borrow_mut().uninitialised.split_off(&owner.rank());
        let outcome = self.initialize().and_then(|()| self.initialize_owner(owner));
        self.0.library.borrow_mut().uninitialised.extend(later.into_iter().filter(|&(rank, _)| rank != owner.rank()));
        outcome.inspect_err(|failure| {
            if failure.is_breach() {
                self.stop_mod(owner, failure)
            }
        })
    }

    fn initialize_owner(&self, owner: &Rc<Owner>) -> Result<(), Failure> {
        let languages = self.0.library.borrow().languages.clone();
        self.run_as(owner, None, || languages.iter().try_for_each(|language| language.initialize(self, owner)))
    }

    /// Lets a mod's files be loaded, and lays its assets over those before it.
    pub(crate) fn admit(&self, owner: &Rc<Owner>) {
        owner.of_mod.iter().for_each(|rights| rights.is_stopped.set(false));
        let mods = &mut self.0.library.borrow_mut().mods;
        mods.push(owner.clone());
        mods.sort_by_key(|it| it.rank());
        self.0.files.borrow_mut().set_overlays(mods.iter().map(|it| it.folder()));
    }

    /// Undoes that, once its instances are gone, and frees all that it has loaded.
    pub(crate) fn expel(&self, owner: &Rc<Owner>) {
        owner.of_mod.iter().for_each(|rights| rights.is_stopped.set(true));
        let mut library = self.0.library.borrow_mut();
        library.mods.retain(|it| !Rc::ptr_eq(it, owner));
        library.uninitialised.remove(&owner.rank());
        library.requests.retain(|_, loaded| !Rc::ptr_eq(&loaded.owner, owner));
        let loaded: Vec<_> = library.loaded.extract_if(|_, loaded| Rc::ptr_eq(&loaded.owner, owner)).collect();
        self.0.files.borrow_mut().set_overlays(library.mods.iter().map(|it| it.folder()));
        let languages = library.languages.clone();
        drop(library);
        self.clean_up(owner, None, || {
            drop(loaded);
            languages.iter().for_each(|language| language.unload(owner));
        });
    }

    /// Plans an instance whose properties fit, unless this context skips it. A script of the game's that a mod
    /// attaches runs as that mod's, or the mod could have it do what the mod may not.
    pub(crate) fn plan(
        &self,
        scope: Scope,
        entity: Id,
        script: Script,
        loaded: Rc<Loaded>,
        sponsor: &Rc<Owner>,
    ) -> Option<Blueprint> {
        let runs = self.context().runs(script.context) && self.context().runs(loaded.behaviour().context());
        let owner = if loaded.owner.of_mod.is_some() { &loaded.owner } else { sponsor }.clone();
        runs.then_some(Blueprint { scope, entity, script, loaded, owner })
    }

    /// Attaches a script to an entity, or as a global script to entity 0. Its instance is made at once, and gets
    /// `OnEnable` and `Start` when new instances next do. There is none if the game's context skips it.
    pub fn attach(&self, entity: Id, mut script: Script) -> Result<Option<InstanceId>, LoadError> {
        let sponsor = self.running_owner();
        let loaded = self.load(&script, &sponsor, || None)?;
        for (name, value) in &mut script.properties {
            *value = loaded.behaviour().fit(name, value).map_err(LoadError::new)?;
        }
        self.initialize()?;
        let scope = if entity == NO_ENTITY { Scope::Global } else { Scope::Component };
        let made = self.instantiate(Vec::from_iter(self.plan(scope, entity, script, loaded, &sponsor)));
        Ok(made.map_err(|exception| LoadError::new(exception.to_string()))?.pop())
    }

    /// Makes instances, in the order in which they will run. One whose constructor fails is contained like any other.
    /// This fails only for a script that has asked for more than it may have.
    pub(crate) fn instantiate(&self, mut blueprints: Vec<Blueprint>) -> Result<Vec<InstanceId>, Exception> {
        if self.0.roster.borrow().len() + blueprints.len() > MAX_INSTANCES {
            return Err(Exception::new(format!("There cannot be more than {MAX_INSTANCES} script instances")));
        }
        blueprints.retain(|blueprint| !blueprint.owner.is_stopped());
        blueprints.sort_by(Blueprint::compare);
        let mut made = Vec::with_capacity(blueprints.len());
        for blueprint in blueprints {
            let charge = self.is_busy().then(|| self.meter().charge(INSTANCE_BYTES)).transpose()?;
            let id = self.0.roster.borrow_mut().add(blueprint, charge);
            self.0.agenda.newcomers.borrow_mut().push(id);
            made.push(id);
            match self.construct(id) {
                Ok(()) => {}
                // The budget that ran out is the caller's, and so is the error.
                Err(_) if self.is_busy() && self.meter().fuel_left() == 0 => {
                    self.0.roster.borrow_mut().update(id, |life| life.has_failed = true);
                    self.meter().spend(1)?;
                }
                // A mod whose own scripts cannot be made has not loaded.
                Err(failure) if !failure.is_breach() && !self.is_busy() && self.is_script_of_mod(id) => {
                    return Err(Exception::new(failure.to_string()));
                }
                Err(failure) => self.fail(id, &failure),
            }
        }
        Ok(made)
    }

    fn is_script_of_mod(&self, id: InstanceId) -> bool {
        self.0
            .roster
            .borrow()
            .get(id)
            .is_some_and(|it| it.blueprint.scope == Scope::Global && it.blueprint.owner.of_mod.is_some())
    }

    /// Gives a record a new instance, whose fields have the attachment's values.
    pub(crate) fn construct(&self, id: InstanceId) -> Result<(), Failure> {
        let Blueprint { entity, script, loaded, owner, .. } = self.0.roster.borrow()[id].blueprint.clone();
        self.run_as(&owner, Some((id, entity)), || {
            let behaviour = loaded.behaviour();
            let instance = behaviour.create(&Birth { id, entity, script: &script })?;
            for (name, value) in script.properties.iter().filter(|(name, _)| behaviour.fields().contains(name)) {
                instance.set_field(name, value)?;
            }
            let _earlier = self.0.roster.borrow_mut().set_instance(id, Some(instance));
            Ok(())
        })
    }
}
