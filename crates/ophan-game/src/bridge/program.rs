//! A behaviour's file, and the files that it loads.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use ophan::Loader;

use crate::Snapshot;
use crate::assets::snapshot::extension;

/// The files of one behaviour, as they were when it was loaded. It reaches no others.
pub struct Program {
    path: Rc<str>,
    files: Snapshot,
    sources: RefCell<BTreeMap<Rc<str>, Rc<str>>>,
}

impl Program {
    pub(super) fn new(path: &str, files: Snapshot) -> Self {
        Self { path: path.into(), files, sources: RefCell::default() }
    }

    /// The project path of the file that is attached.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The project path of the first of `names` that is a file with one of these extensions, or why there is none.
    /// Each is looked for beside `from`, then at the top of the mod, and then at the top of the project.
    pub fn find(&self, from: &str, names: &[String], extensions: &[&str]) -> Result<String, String> {
        let mut first_reason = None;
        for name in names {
            match Loader::resolve(&mut self.files.clone(), from, name) {
                Ok(path) if extensions.contains(&&*extension(&path)) => return Ok(path),
                Ok(path) => first_reason = Some(format!("`{path}` is in another language")),
                Err(reason) => first_reason = first_reason.or(Some(reason)),
            }
        }
        Err(first_reason.unwrap_or_default())
    }

    /// The text at a project path, whatever its encoding. A first line that starts with `#!` is left empty.
    pub fn source(&self, path: &str) -> Result<Rc<str>, String> {
        if let Some(known) = self.sources.borrow().get(path) {
            return Ok(known.clone());
        }
        let document = self.files.document_at(path).map_err(|reason| format!("{path}: cannot read it: {reason}"))?;
        let text = document.text();
        let source: Rc<str> =
            text.strip_prefix("#!").map_or(text, |rest| rest.trim_start_matches(|c| c != '\n')).into();
        self.sources.borrow_mut().insert(path.into(), source.clone());
        Ok(source)
    }

    /// The files that have been read.
    pub(super) fn paths(&self) -> Vec<Rc<str>> {
        self.sources.borrow().keys().cloned().collect()
    }
}
