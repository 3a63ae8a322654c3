//! Compiles each script file to a module of its own, binds the imports between them, and finds the attached classes.

mod behaviour;
mod callback;
mod properties;

use std::fmt::{Display, Write};
use std::rc::Rc;

pub(crate) use behaviour::Behaviour;
pub(crate) use callback::Callback;
use ophan::{Class, Engine, Error, Import, Loader, Module, Report, Severity, Source};
pub(crate) use properties::Setting;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::console::did_you_mean;
use crate::project::{Attachment, Document};
use crate::state::State;
use crate::{Context, Entry, Level, LoadError, Snapshot};

/// How many errors a project's attachments are reported for. One slip can be repeated in every entity of a scene.
const MAX_ERRORS: usize = 100;

/// An attachment, and the file that it stands in.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub document: &'a Document,
    pub attachment: &'a Attachment,
}

impl Site<'_> {
    fn error(self, message: impl Display) -> LoadError {
        self.document.error(self.attachment.offset, message)
    }
}

/// A file and a class, as an attachment writes them.
type Request<'a> = (&'a str, Option<&'a str>);

pub(crate) struct Scripts<'a> {
    engine: &'a Engine,
    state: &'a State,
    files: Snapshot,
    context: Context,
    /// By project path. `None` if it does not compile.
    modules: FxHashMap<String, Option<Module>>,
    /// Each module comes after those that it imports from, unless they import from it too.
    initialisation_order: Vec<Module>,
    /// `None` if what is wrong has been reported.
    behaviours: FxHashMap<Request<'a>, Option<Rc<Behaviour>>>,
    /// What has been reported, so that a file which many modules include has its say once.
    reported: FxHashSet<Entry>,
    errors: Vec<Entry>,
}

impl<'a> Scripts<'a> {
    pub fn new(engine: &'a Engine, state: &'a State, files: Snapshot, context: Context) -> Self {
        Self {
            engine,
            state,
            files,
            context,
            modules: FxHashMap::default(),
            initialisation_order: Vec::new(),
            behaviours: FxHashMap::default(),
            reported: FxHashSet::default(),
            errors: Vec::new(),
        }
    }

    /// What it takes to make an attachment's instance. `None` if the context skips it, or [`Self::finish`] will fail.
    pub fn prepare(&mut self, site: Site<'a>) -> Option<(Rc<Behaviour>, Vec<Setting>)> {
        if self.errors.len() >= MAX_ERRORS {
            return None;
        }
        let request = (&*site.attachment.file, site.attachment.class.as_deref());
        let behaviour = self.behaviours.get(&request).cloned().unwrap_or_else(|| {
            let found = self.behaviour(site).unwrap_or_else(|error| self.fail(&error));
            self.behaviours.insert(request, found.clone());
            found
        })?;
        let settings = properties::check(site, behaviour.class(), &self.state.world.borrow());
        let settings = settings.map_or_else(|error| self.fail(&error), Some)?;
        (self.context.runs(site.attachment.context) && self.context.runs(behaviour.context()))
            .then_some((behaviour, settings))
    }

    /// Fails with all that was wrong, or else gives the modules' globals their values.
    pub fn finish(self, fuel: u64) -> Result<(), LoadError> {
        LoadError::check(self.errors)?;
        for module in &self.initialisation_order {
            self.engine.set_budget(fuel);
            module.initialize()?;
        }
        Ok(())
    }

    fn report(&mut self, entry: Entry) {
        if !self.reported.insert(entry.clone()) {
            return;
        }
        if entry.level() == Level::Error { self.errors.push(entry) } else { self.state.say(&entry) }
    }

    fn fail<T>(&mut self, error: &LoadError) -> Option<T> {
        error.entries().iter().for_each(|entry| self.report(entry.clone()));
        None
    }

    fn behaviour(&mut self, site: Site) -> Result<Option<Rc<Behaviour>>, LoadError> {
        let file = &site.attachment.file;
        let path = self.files.resolve(file);
        let path = path.map_err(|reason| site.error(format_args!("cannot read the script `{file}`: {reason}")))?;
        if ![".as", ".angelscript"].iter().any(|extension| path.to_ascii_lowercase().ends_with(extension)) {
            let message =
                format!("cannot run `{path}`: this version of Ophan runs only `.as` and `.angelscript` files");
            return Err(site.error(message));
        }
        let Some(module) = self.load_with_imports(&path)? else { return Ok(None) };
        let class = choose_class(&module, site)?;
        let context = self.context;
        Ok(Some(Rc::new(Behaviour::new(path, class, context, |remark| self.report(remark))?)))
    }

    /// The module of a file, with its imports bound, and theirs. `None` if it does not compile.
    fn load_with_imports(&mut self, path: &str) -> Result<Option<Module>, LoadError> {
        let mut open = Vec::new();
        let module = self.load(path, &mut open)?;
        while let Some((importer, imports)) = open.last_mut() {
            let Some(import) = imports.next() else {
                self.initialisation_order.extend(open.pop().map(|(module, _)| module));
                continue;
            };
            let importer = importer.clone();
            if let Err(reason) = self.bind(&importer, &import, &mut open) {
                let place = import.function().position.as_ref().map_or(importer.name().into(), ToString::to_string);
                self.report(Entry::new(
                    Level::Error,
                    format!("{place}: cannot import from `{}`: {reason}", import.from()),
                ));
            }
        }
        Ok(module)
    }

    fn bind(&mut self, importer: &Module, import: &Import, open: &mut Vec<Unbound>) -> Result<(), String> {
        let written = import.from().replace('\\', "/");
        let path =
            self.files.resolve(&written).or_else(|_| Loader::resolve(&mut self.files, importer.name(), &written))?;
        let bound = self.load(&path, open).and_then(|module| module.map_or(Ok(()), |module| import.bind(&module)));
        bound.map_err(|error| error.to_string())
    }

    /// The module of a file. One that is new is compiled, and added to `open` for its imports to be bound.
    fn load(&mut self, path: &str, open: &mut Vec<Unbound>) -> ophan::Result<Option<Module>> {
        if let Some(known) = self.modules.get(path) {
            return Ok(known.clone());
        }
        let (module, reports) = match self.engine.compile(Source::load(path, self.files.clone())?) {
            Ok(module) => (Some(module.clone()), module.warnings().into()),
            Err(Error::Compile(reports)) => (None, reports),
            Err(error) => return Err(error),
        };
        reports.iter().for_each(|report| self.report(diagnostic(report)));
        if let Some(module) = &module {
            open.push((module.clone(), module.imports()?.into_iter()));
        }
        self.modules.insert(path.to_owned(), module.clone());
        Ok(module)
    }
}

/// A module, and those of its imports that are still to be bound.
type Unbound = (Module, std::vec::IntoIter<Import>);

fn choose_class(module: &Module, site: Site) -> Result<Class, LoadError> {
    let (file, mut classes) = (module.name(), module.classes()?);
    if let Some(name) = site.attachment.class.as_deref() {
        let Some(class) = classes.iter().find(|class| class.name() == name) else {
            let advice = did_you_mean(name, classes.iter().map(Class::name));
            return Err(site.error(format_args!("`{file}` has no class `{name}`{advice}")));
        };
        let refusal = || site.error(format_args!("`{name}` is abstract, so it cannot be attached"));
        return if class.is_abstract() { Err(refusal()) } else { Ok(class.clone()) };
    }
    classes.retain(|class| !class.is_abstract());
    // The file's own classes hide those that it includes.
    let is_own = |class: &Class| class.position().is_some_and(|position| *position.file == *file);
    if classes.iter().any(is_own) {
        classes.retain(is_own);
    }
    match classes.as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(site.error(format_args!("`{file}` has no class to attach"))),
        several => {
            let names = several.iter().map(Class::name).collect::<Vec<_>>().join("`, `");
            Err(site.error(format_args!("`{file}` has several classes, so `class` must name one of `{names}`")))
        }
    }
}

fn diagnostic(report: &Report) -> Entry {
    let mark = &report.primary;
    let mut text = format!("{}:{}:{}: {}", mark.file, mark.line, mark.column, report.message);
    for detail in [&mark.label].into_iter().chain(&report.notes).chain(&report.hint).filter(|detail| !detail.is_empty())
    {
        let _ = write!(text, "\n{detail}");
    }
    Entry::new(if report.severity == Severity::Error { Level::Error } else { Level::Warning }, text)
}

/// The console entry for what went wrong in a script. An exception starts with its place, and ends with its stack.
pub(crate) fn describe(error: &Error) -> Entry {
    let Error::Exception(uncaught) = error else { return Entry::new(Level::Error, error.to_string()) };
    let mut text = uncaught.stack().first().map(|frame| format!("{}: ", frame.position)).unwrap_or_default();
    text.push_str(uncaught.message());
    for frame in uncaught.stack() {
        let _ = write!(text, "\nin {} at {}", frame.function, frame.position);
    }
    if uncaught.omitted_frames() > 0 {
        let _ = write!(text, "\nand {} more calls", uncaught.omitted_frames());
    }
    Entry::new(Level::Error, text)
}

impl From<Error> for LoadError {
    fn from(error: Error) -> Self {
        Self::new(describe(&error).text())
    }
}
