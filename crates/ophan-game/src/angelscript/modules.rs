//! Compiles each script file to a module of its own, and binds the imports between them.

mod reload;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::rc::Rc;

use ophan::{Error, Import, Loader, Module, Report, Severity, Source};

use crate::assets::snapshot::MODS;
use crate::scheduler::{Failure, Host, Owner};
use crate::{Entry, Level, LoadError, Snapshot};

#[derive(Default)]
pub(crate) struct Modules {
    /// By project path. A failure is kept too, so that asking again costs nothing.
    pub by_path: RefCell<BTreeMap<String, Result<Module, LoadError>>>,
    /// The latest text of each module that is generated.
    generated: RefCell<BTreeMap<String, Rc<str>>>,
    /// Each comes after those that it imports from, unless they import from it too.
    uninitialised: RefCell<Vec<(Module, Rc<Owner>)>>,
    /// The files that some module has included.
    included: RefCell<BTreeSet<String>>,
}

/// Notes the files that a module includes.
struct Includes<'a>(Snapshot, &'a RefCell<BTreeSet<String>>);

impl Loader for Includes<'_> {
    fn resolve(&mut self, from: &str, path: &str) -> Result<String, String> {
        Loader::resolve(&mut self.0, from, path)
    }

    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        self.1.borrow_mut().insert(name.into());
        Loader::read(&mut self.0, name)
    }
}

/// The modules that one file has brought in. They are kept only if all is well with all of them.
struct Batch<'a> {
    host: &'a Host,
    modules: &'a Modules,
    /// Each with those of its imports that are still to be bound.
    open: Vec<(Module, std::vec::IntoIter<Import>)>,
    bound: Vec<Module>,
    errors: Vec<Entry>,
}

impl Modules {
    pub fn get(&self, path: &str) -> Option<Module> {
        self.by_path.borrow().get(path)?.as_ref().ok().cloned()
    }

    /// Those that have compiled, in the order of their paths.
    pub fn all(&self) -> Vec<Module> {
        self.by_path.borrow().values().flatten().cloned().collect()
    }

    pub fn is_included(&self, path: &str) -> bool {
        self.included.borrow().contains(path)
    }

    /// The module of the file at a project path, with its imports bound, and theirs.
    pub fn load(&self, host: &Host, path: &str) -> Result<Module, LoadError> {
        self.load_with(host, path, None)
    }

    /// The same for a module whose text is generated from the file at `path`.
    pub fn load_generated(&self, host: &Host, path: &str, text: &str) -> Result<Module, LoadError> {
        self.generated.borrow_mut().insert(path.into(), text.into());
        self.load_with(host, path, Some(text))
    }

    fn load_with(&self, host: &Host, path: &str, text: Option<&str>) -> Result<Module, LoadError> {
        let mut batch = Batch { host, modules: self, open: Vec::new(), bound: Vec::new(), errors: Vec::new() };
        let module = batch.open(path, text)?;
        batch.bind_imports();
        if let Err(error) = LoadError::check(batch.errors) {
            for module in batch.bound {
                self.by_path.borrow_mut().remove(module.name());
                module.discard()?;
            }
            self.by_path.borrow_mut().insert(path.into(), Err(error.clone()));
            return Err(error);
        }
        self.keep_for_initialisation(host, batch.bound);
        Ok(module)
    }

    fn keep_for_initialisation(&self, host: &Host, modules: Vec<Module>) {
        for module in modules {
            let owner = host.owner_of(module.name());
            host.owes_initialisation(&owner);
            self.uninitialised.borrow_mut().push((module, owner));
        }
    }

    /// Gives their values to the globals of the new modules of `owner`.
    pub fn initialize(&self, owner: &Rc<Owner>) -> Result<(), Failure> {
        let due: Vec<_> = self.uninitialised.borrow_mut().extract_if(.., |it| Rc::ptr_eq(&it.1, owner)).collect();
        // One that fails must not leave the others without their values.
        let outcomes: Vec<_> = due.iter().map(|(module, _)| module.initialize()).collect();
        Ok(outcomes.into_iter().collect::<Result<(), _>>()?)
    }

    pub fn unload(&self, owner: &Rc<Owner>) {
        let Some(rights) = &owner.of_mod else { return };
        let is_its = |path: &str| path.starts_with(&*rights.folder);
        self.uninitialised.borrow_mut().retain(|(module, _)| !is_its(module.name()));
        let own: Vec<_> = self.by_path.borrow_mut().extract_if(.., |path, _| is_its(path)).collect();
        own.into_iter().filter_map(|(_, module)| module.ok()).for_each(|module| drop(module.discard()));
    }
}

impl Batch<'_> {
    /// The module of a file. One that is new is compiled, and left open for its imports to be bound.
    fn open(&mut self, path: &str, text: Option<&str>) -> Result<Module, LoadError> {
        if let Some(known) = self.modules.by_path.borrow().get(path) {
            return known.clone();
        }
        let compiled = compile(self.host, self.modules, path, text);
        self.modules.by_path.borrow_mut().insert(path.into(), compiled.clone());
        let module = compiled?;
        self.open.push((module.clone(), module.imports()?.into_iter()));
        Ok(module)
    }

    fn bind_imports(&mut self) {
        while let Some((importer, imports)) = self.open.last_mut() {
            let Some(import) = imports.next() else {
                self.bound.extend(self.open.pop().map(|(module, _)| module));
                continue;
            };
            let importer = importer.name().to_owned();
            let refusal = |reason: String| {
                let place = import.function().position.as_ref().map_or(importer.clone(), ToString::to_string);
                LoadError::new(format!("{place}: cannot import from `{}`: {reason}", import.module_name()))
            };
            let module = find_import(self.host, &importer, import.module_name())
                .map_err(refusal)
                .and_then(|it| self.open(&it, None));
            if let Err(error) = module.and_then(|module| import.bind(&module).map_err(|it| refusal(it.to_string()))) {
                self.errors.extend_from_slice(error.entries());
            }
        }
    }
}

/// The project path that `import … from written` means. A mod names a mod that it needs as `mods/ID/`.
pub(crate) fn find_import(host: &Host, importer: &str, written: &str) -> Result<String, String> {
    let (owner, written) = (host.owner_of(importer), written.replace('\\', "/"));
    let in_mod = written.strip_prefix(MODS).and_then(|rest| rest.split_once('/'));
    let mut needs = owner.needs().iter();
    if let Some((needed, path)) = in_mod.and_then(|(id, path)| Some((needs.find(|it| it.mod_id() == Some(id))?, path)))
    {
        return host.files(needed).resolve(path);
    }
    let mut files = host.files(&owner);
    let found = files.resolve(&written).or_else(|_| Loader::resolve(&mut files, importer, &written));
    found.map_err(|cause| match (in_mod, owner.mod_id()) {
        (Some((id, _)), Some(own)) if id != own => format!("`{id}` is not among this mod's `dependencies`"),
        _ => cause,
    })
}

/// The file at a project path, or text that stands for it, as its owner may compile it.
pub(crate) fn source(host: &Host, path: &str, text: Option<&str>) -> ophan::Result<Source<'static>> {
    let owner = host.owner_of(path);
    let source = match text {
        Some(text) => Source::text(path, text).loader(host.files(&owner)),
        None => Source::load(path, host.files(&owner))?,
    };
    Ok(match &owner.of_mod {
        Some(rights) => source.sandbox(&rights.sandbox),
        None => source,
    })
}

fn compile(host: &Host, modules: &Modules, path: &str, text: Option<&str>) -> Result<Module, LoadError> {
    let engine = host.engine().map_err(|gone| LoadError::new(gone.to_string()))?;
    let owner = host.owner_of(path);
    let source = source(host, path, text)?.loader(Includes(host.files(&owner), &modules.included));
    let (module, reports) = match engine.compile(source) {
        Ok(module) => (Some(module.clone()), module.warnings().into()),
        Err(Error::Compile(reports)) => (None, reports),
        Err(error) => return Err(error.into()),
    };
    let (errors, warnings): (Vec<_>, _) = reports.iter().map(diagnostic).partition(|it| it.level() == Level::Error);
    // A mod that cannot load has one entry.
    if module.is_some() || owner.of_mod.is_none() {
        warnings.iter().for_each(|warning| host.say_once(warning));
    }
    module.ok_or_else(|| LoadError::of(errors))
}

pub(crate) fn diagnostic(report: &Report) -> Entry {
    let mark = &report.primary;
    let mut text = format!("{}:{}:{}: {}", mark.file, mark.line, mark.column, report.message);
    let details = [&mark.label].into_iter().chain(&report.notes).chain(&report.hint);
    for detail in details.filter(|detail| !detail.is_empty()) {
        let _ = write!(text, "\n{detail}");
    }
    Entry::new(if report.severity == Severity::Error { Level::Error } else { Level::Warning }, text)
}
