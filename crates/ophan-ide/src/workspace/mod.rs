//! The files that an editor works on, and the modules that they make.
//!
//! A file that another includes is seen within that one's module, as the compiler sees it. A module is built when a
//! request first needs it, and looks at its files for changes whenever it is needed again.

mod agenda;
mod files;
mod module;
mod outline;
mod project;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use ophan_check::analysis::{Mention, Target};
use ophan_syntax::{FileId, Span};
use rustc_hash::FxHashMap;

pub use self::agenda::Progress;
use self::files::Files;
pub use self::files::is_predefined;
pub use self::module::{Found, Freshness, Module};
use self::project::Marker;
pub use self::project::{GameApi, Games, Project, Settings};
use crate::text::Text;
use crate::uri::{self, Name};

/// A stretch of the current text of a file.
#[derive(Clone)]
pub struct Location {
    pub name: Name,
    pub text: Rc<Text>,
    pub range: Range<usize>,
}

pub struct Workspace<'a> {
    pub files: Files,
    pub folders: Vec<Name>,
    settings: Settings,
    games: &'a Games,
    /// By folder.
    markers: FxHashMap<Name, Marker>,
    projects: FxHashMap<Marker, Rc<Project>>,
    /// By the file that each starts at, with the generation of the files that it was built in.
    modules: FxHashMap<Name, (Module, u64)>,
    /// The files that include each file, in one generation of the files.
    includers: (FxHashMap<Name, Vec<Name>>, Option<u64>),
    /// Modules that have been replaced. Freeing a large one takes long enough to wait for a pause.
    retired: Vec<Module>,
    /// What the user should be told, once.
    pub complaints: Vec<String>,
}

impl<'a> Workspace<'a> {
    pub fn new(folders: Vec<Name>, games: &'a Games) -> Self {
        let (files, settings, markers, projects, modules, includers, retired, complaints) = Default::default();
        Self { files, folders, settings, games, markers, projects, modules, includers, retired, complaints }
    }

    /// Relative paths are taken from the first folder of the workspace.
    pub fn configure(&mut self, mut settings: Settings) {
        settings.predefined.take_if(|path| path.as_os_str().is_empty());
        let base = self.folders.first().map_or_else(|| std::env::current_dir().unwrap_or_default(), |it| (**it).into());
        settings.include_paths.iter_mut().chain(&mut settings.predefined).for_each(|path| *path = base.join(&path));
        if settings != self.settings {
            self.settings = settings;
            self.forget();
        }
    }

    /// Drops all that was worked out from the files.
    pub fn forget(&mut self) {
        (self.markers, self.projects, self.modules, self.includers) = Default::default();
    }

    /// Catches up with what other programs have done on disk.
    pub fn rescan(&mut self) {
        self.files.refresh();
        self.markers.clear();
        let markers: Vec<_> = self.files.open_names().iter().map(|name| self.marker(name)).collect();
        let projects = markers.iter().filter_map(Marker::folder).map(uri::name_of_path);
        let folders: BTreeSet<_> = self.folders.iter().cloned().chain(projects).collect();
        let is_outermost = |folder: &&Name| {
            !Path::new(&***folder).ancestors().skip(1).any(|it| folders.contains(&uri::name_of_path(it)))
        };
        folders.iter().filter(is_outermost).for_each(|folder| self.files.search(folder));
    }

    pub fn free_retired(&mut self) {
        self.retired.clear();
    }

    fn marker(&mut self, file: &str) -> Marker {
        let (files, settings) = (&self.files, &self.settings);
        self.markers.entry(folder_of(file)).or_insert_with(|| Marker::of(file, files, settings)).clone()
    }

    pub fn project(&mut self, file: &str) -> Rc<Project> {
        let marker = self.marker(file);
        if let Some(project) = self.projects.get(&marker).filter(|project| project.is_current(&self.files)) {
            return project.clone();
        }
        let project = Rc::new(Project::load(&marker, &mut self.files, &self.settings, self.games));
        self.complaints.extend(project.failure.clone());
        self.projects.insert(marker, project.clone());
        project
    }

    /// The module that a script is seen in, at least as fresh as asked for.
    pub fn module_of(&mut self, file: &Name, freshness: Freshness) -> Option<(&mut Module, FileId)> {
        if is_predefined(file) {
            return None;
        }
        let mut roots = self.roots_of(file);
        roots.sort_by_key(|root| self.files.version(root).is_none());
        // An `#if` may leave the file out of the module that names it.
        let holds_file = |root: &Name| self.module(root, freshness).is_some_and(|module| module.file(file).is_some());
        let root = roots.into_iter().take(1).find(holds_file).unwrap_or_else(|| file.clone());
        let module = self.module(&root, freshness)?;
        let id = module.file(file)?;
        Some((module, id))
    }

    /// The module that starts at `root`, if that can be read. Only a large one is ever less than fresh.
    pub fn module(&mut self, root: &Name, freshness: Freshness) -> Option<&mut Module> {
        let project = self.project(root);
        let is_usable = self.modules.get_mut(root).is_some_and(|(module, generation)| {
            module.follow(&self.files);
            // A file that could not be included may be there now.
            let is_waiting = *generation != self.files.generation() && module.analysis.parsed().has_errors();
            let allowed = if module.size() > agenda::LARGE_MODULE { freshness } else { Freshness::Fresh };
            Rc::ptr_eq(&module.project, &project) && module.freshness() <= allowed && !is_waiting
        });
        if !is_usable {
            let previous = self.modules.remove(root).map(|(module, _)| module);
            let mut module = self.build(root, project, previous.as_ref())?;
            module.plan(previous.as_ref());
            self.retired.extend(previous);
            self.modules.insert(root.clone(), (module, self.files.generation()));
        }
        self.modules.get_mut(root).map(|(module, _)| module)
    }

    /// The modules, in the project of `file`, that have a file with such a text.
    pub fn roots_where(&mut self, file: &str, is_wanted: impl Fn(&Text) -> bool) -> BTreeSet<Name> {
        let names = self.files.scripts().map(|(name, _)| name);
        let names: Vec<_> =
            names.filter(|name| self.files.get(name).is_some_and(|text| is_wanted(text))).cloned().collect();
        let (marker, mut roots) = (self.marker(file), BTreeSet::new());
        names.iter().for_each(|name| roots.extend(self.roots_of(name)));
        roots.retain(|root| self.marker(root) == marker);
        roots
    }

    /// The files that lead to `file` through includes and that nothing includes. Of a cycle, its first name.
    fn roots_of(&mut self, file: &Name) -> Vec<Name> {
        self.index_includes();
        let (includers, mut reached, mut pending) = (&self.includers.0, BTreeSet::from([file]), vec![file]);
        while let Some(next) = pending.pop() {
            pending.extend(includers.get(next).into_iter().flatten().filter(|&includer| reached.insert(includer)));
        }
        let roots: Vec<_> =
            reached.iter().filter(|&&name| !includers.contains_key(name)).map(|&it| it.clone()).collect();
        if roots.is_empty() { reached.into_iter().take(1).cloned().collect() } else { roots }
    }

    fn index_includes(&mut self) {
        if self.includers.1 == Some(self.files.generation()) {
            return;
        }
        let scripts = self.files.scripts().filter(|(_, paths)| !paths.is_empty());
        let mut includers = FxHashMap::<Name, Vec<Name>>::default();
        for (name, paths) in scripts.map(|(name, paths)| (name.clone(), paths.to_vec())).collect::<Vec<_>>() {
            let marker = self.marker(&name);
            let search_path = project::search_path(&marker, &self.settings);
            for included in paths.iter().filter_map(|path| self.files.resolve(&name, path, &search_path).ok()) {
                includers.entry(included.into()).or_default().push(name.clone());
            }
        }
        self.includers = (includers, Some(self.files.generation()));
    }

    /// The file that an `import` in the module at `root` names.
    pub fn imported(&mut self, root: &Name, path: &str) -> Option<Name> {
        let search_path = search_path(root, &self.project(root));
        self.files.resolve(root, &format!("/{}", path.replace('\\', "/")), &search_path).ok().map(Name::from)
    }

    pub fn to_lsp(&self, location: &Location) -> lsp_types::Location {
        lsp_types::Location::new(self.files.uri(&location.name), location.text.range(&location.range))
    }
}

/// As for `ophan check`, the folder of a module's first file ends its search path.
fn search_path(root: &str, project: &Project) -> Vec<Name> {
    project.search_path.iter().cloned().chain([folder_of(root)]).collect()
}

fn folder_of(file: &str) -> Name {
    file.rsplit_once('/').map_or("", |(folder, _)| folder).into()
}

/// Where each target is first declared.
fn declarations(mentions: &[Mention]) -> FxHashMap<Target, Span> {
    mentions.iter().rev().filter(|it| it.is_declaration).map(|it| (it.target.clone(), it.span)).collect()
}
