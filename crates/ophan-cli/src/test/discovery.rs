//! Finds the files that have tests, and the tests in a module.

use std::fs;
use std::path::{Path, PathBuf};

use ophan::{DiskLoader, FunctionInfo, Loader, Module, Position};

use super::Failure;
use crate::play::{MANIFEST, project_of};

const EXTENSIONS: [&str; 2] = ["as", "angelscript"];

/// A script that may have tests.
pub struct Suite {
    pub file: PathBuf,
    /// The folder of the game that it belongs to.
    pub project: Option<PathBuf>,
}

impl Suite {
    pub fn name(&self) -> String {
        with_slashes(self.file.strip_prefix(".").unwrap_or(&self.file))
    }

    /// Its path within its project.
    pub fn path_in(&self, project: &Path) -> String {
        let file = self.file.canonicalize().unwrap_or_default();
        with_slashes(file.strip_prefix(project).unwrap_or(&file))
    }

    /// The file that declares a test, however that was reached.
    pub fn identity_of(&self, test: &Test) -> PathBuf {
        let folder = self.project.clone().unwrap_or_default();
        let file = test.position.as_ref().map_or_else(|| self.file.clone(), |position| folder.join(&*position.file));
        file.canonicalize().unwrap_or(file)
    }
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub struct Test {
    /// With its namespace.
    pub name: String,
    pub position: Option<Position>,
    is_callable: bool,
}

impl Test {
    /// A marked function that cannot be run fails, rather than being passed over.
    pub fn check_form(&self) -> Result<(), Failure> {
        let place = self.position.as_ref().map(|position| format!("{position}: ")).unwrap_or_default();
        let refuse = || Failure::new(format!("{place}a test is a global function that takes and returns nothing"));
        self.is_callable.then_some(()).ok_or_else(refuse)
    }
}

/// In the order of their declarations.
pub fn tests_in(module: &Module) -> ophan::Result<Vec<Test>> {
    let (functions, classes) = (module.functions()?, module.classes()?);
    let methods = classes.iter().flat_map(|class| class.methods()).map(|method| (method, false));
    let is_marked = |(function, _): &(&FunctionInfo, _)| {
        function.metadata.iter().any(|text| text.trim().eq_ignore_ascii_case("test"))
    };
    let test = |(function, is_global): (&FunctionInfo, bool)| {
        let (head, _) = function.declaration.split_once('(').unwrap_or_default();
        let (result, name) = head.rsplit_once(' ').unwrap_or_default();
        let is_callable = is_global && result == "void" && function.params.is_empty();
        Test { name: name.into(), position: function.position.clone(), is_callable }
    };
    Ok(functions.iter().map(|function| (function, true)).chain(methods).filter(is_marked).map(test).collect())
}

pub fn suites(paths: &[PathBuf]) -> Result<Vec<Suite>, String> {
    let mut files = Vec::new();
    for path in paths {
        if fs::metadata(path).map_err(|error| cannot_read(path, &error))?.is_dir() {
            search(path, &mut files)?;
        } else if path.ends_with(MANIFEST) {
            search(&Path::new(".").join(path).with_file_name(""), &mut files)?;
        } else {
            files.push(path.clone());
        }
    }
    Ok(files.into_iter().map(|file| Suite { project: project_of(&file), file }).collect())
}

/// Leaves out what is hidden and a game's mods, and follows no link to a folder, which could lead round in a circle.
fn search(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), String> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(|error| cannot_read(folder, &error))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = entry.path();
        let is_script = path.extension().is_some_and(|end| EXTENSIONS.iter().any(|it| end.eq_ignore_ascii_case(it)));
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if entry.file_name() != "mods" || !folder.join(MANIFEST).is_file() {
                search(&path, files)?;
            }
        } else if is_script && path.is_file() && may_have_tests(&path) {
            files.push(path);
        }
    }
    Ok(())
}

/// Other scripts are not compiled, as they may be only parts of modules. One that cannot be read is reported later.
pub fn may_have_tests(file: &Path) -> bool {
    const MARK: &[u8] = b"[test]";
    let Ok(text) = DiskLoader::default().read(&file.to_string_lossy()) else { return true };
    // The zeros are those of UTF-16.
    let is_visible = |byte: &&u8| **byte != 0 && !byte.is_ascii_whitespace();
    memchr::memchr_iter(b'[', &text).any(|at| {
        let mut from_here = text[at..].iter().filter(is_visible);
        let mut before = text[..at].iter().rev().filter(is_visible);
        let is_capital = from_here.clone().nth(1) == Some(&b'T');
        MARK.iter().all(|wanted| from_here.next().is_some_and(|byte| byte.eq_ignore_ascii_case(wanted)))
            && (is_capital || !before.next().is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_'))
    })
}

fn cannot_read(path: &Path, error: &std::io::Error) -> String {
    format!("cannot read `{}`: {error}", path.display())
}
