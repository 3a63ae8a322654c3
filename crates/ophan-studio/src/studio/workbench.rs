//! What the project's scripts would be if all were saved now: their problems, their properties and their nodes.
//!
//! It asks a game that has the unsaved texts among its files, and that never plays a frame.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use ophan_game::{Entry, Game, LoadError, NO_ENTITY, Script, Snapshot};
use ophan_graph::Library;

use crate::studio::files::MANIFEST;
use crate::studio::place::Place;
use crate::studio::scene::Property;

pub struct Workbench {
    on_disk: Snapshot,
    files: Snapshot,
    findings: Findings,
}

/// Each is worked out when it is first asked for.
#[derive(Default)]
struct Findings {
    library: Option<Rc<Library>>,
    problems: BTreeMap<String, Vec<Entry>>,
    /// By file and class.
    properties: BTreeMap<(String, String), Result<Vec<Property>, String>>,
}

impl Workbench {
    pub fn new(folder: &Path) -> Result<Self, LoadError> {
        let on_disk = Snapshot::read(folder)?;
        Ok(Self { files: on_disk.clone(), on_disk, findings: Findings::default() })
    }

    /// It takes effect with the next [`Self::overlay`].
    pub fn read_again(&mut self) -> Result<(), LoadError> {
        self.on_disk.refreshed().map(|files| self.on_disk = files)
    }

    /// Takes these texts in the place of their files.
    pub fn overlay<'a>(&mut self, texts: impl Iterator<Item = (&'a str, &'a str)>) {
        (self.files, self.findings) = (self.on_disk.clone(), Findings::default());
        texts.for_each(|(path, text)| self.files.insert(path, text.as_bytes()));
    }

    /// A game with an empty world, whose console goes nowhere. A mistake in the manifest does not stand in its way.
    pub fn game(&self) -> Result<Game, LoadError> {
        let draft = |files| super::builder().console(|_| {}).draft(files);
        draft(self.files.clone()).or_else(|_| {
            let mut files = self.files.clone();
            files.insert(MANIFEST, b"version = 1\nstart_scene = 'main'");
            draft(files)
        })
    }

    pub fn library(&mut self) -> Result<Rc<Library>, LoadError> {
        let library = self.findings.library.take().map_or_else(|| self.game().map(|it| it.graph_library()), Ok)?;
        Ok(self.findings.library.insert(library).clone())
    }

    /// The errors and warnings of a file, and the errors of those that it needs.
    pub fn problems(&mut self, path: &str) -> &[Entry] {
        self.findings.problems.entry(path.into()).or_insert_with(|| {
            let said = Rc::new(RefCell::new(Vec::new()));
            let console = said.clone();
            let builder = super::builder().console(move |entry| console.borrow_mut().push(entry.clone()));
            let error = builder.draft(self.files.clone()).and_then(|mut game| game.check_script(path)).err();
            let is_here = |entry: &Entry| Place::of(entry.text()).is_some_and(|place| place.path == path);
            error.iter().flat_map(LoadError::entries).cloned().chain(said.take().into_iter().filter(is_here)).collect()
        })
    }

    /// The properties that a script declares, with the values that a new instance has.
    pub fn properties(&mut self, file: &str, class: &str) -> &Result<Vec<Property>, String> {
        let key = (file.to_owned(), class.to_owned());
        if !self.findings.properties.contains_key(&key) {
            let script = if class.is_empty() { Script::new(file) } else { Script::new(file).class(class) };
            let declared = self.game().and_then(|mut game| {
                game.attach(NO_ENTITY, script)?;
                Ok(crate::studio::scene::live::attachments(&game, NO_ENTITY).pop().map(|it| it.properties))
            });
            self.findings
                .properties
                .insert(key.clone(), declared.map(Option::unwrap_or_default).map_err(|it| it.to_string()));
        }
        &self.findings.properties[&key]
    }
}
