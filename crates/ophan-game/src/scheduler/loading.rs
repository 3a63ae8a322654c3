//! Gets from a [`Script`] to a behaviour: finds its language, and loads its file once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Behaviour, Failure, Host, Language, Owner, Request, Script};
use crate::LoadError;
use crate::assets::snapshot::extension;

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
        if let Some(rights) = &owner.of_mod {
            rights.is_stopped.set(false);
            rights.breach.take();
        }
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
            // Its garbage must not outlast it, or that would count against its next start.
            self.0.engine.upgrade().inspect(|engine| engine.collect_garbage());
        });
        // Nor may its next start revive the objects that others still hold.
        owner.of_mod.iter().for_each(|rights| rights.sandbox.end_term());
    }
}
