//! How `#include` reaches a file. This crate does no I/O: the host's [`Loader`] does.

/// Finds and reads the files that `#include` names.
pub trait Loader {
    /// Returns the name of the file that the file called `from` means by `path`, or why there is none.
    ///
    /// `path` is written with `/`. [`candidates`] lists the usual places to look.
    fn resolve(&mut self, from: &str, path: &str) -> Result<String, String>;

    /// Reads a file whose name [`Self::resolve`] gave.
    fn read(&mut self, name: &str) -> Result<Vec<u8>, String>;

    /// Returns a text that is the same for all names of one file, so that a module reads it once.
    fn identity(&mut self, name: &str) -> String {
        normalise_path(name)
    }
}

/// The loader of a host that offers no files.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoIncludes;

impl Loader for NoIncludes {
    fn resolve(&mut self, _from: &str, path: &str) -> Result<String, String> {
        self.read(path).map(|_| path.to_owned())
    }

    fn read(&mut self, _name: &str) -> Result<Vec<u8>, String> {
        Err("this host offers no files to include".into())
    }
}

/// The names that `path` may mean in the file called `from`, best first.
///
/// The folder of `from` comes before the search path, and in each place the name as written before the name with `.as`.
/// Many games write a leading `/` for the top of their scripts, so only the last resort reads it as the file system's.
pub fn candidates(from: &str, path: &str, search_path: &[impl AsRef<str>]) -> Vec<String> {
    let from = normalise_path(from);
    let beside = from.rfind('/').map_or(".", |slash| &from[..=slash]);
    let mut folders: Vec<&str> = search_path.iter().map(AsRef::as_ref).collect();
    let rooted = path.starts_with('/');
    folders.insert(if rooted { folders.len() } else { 0 }, beside);

    let inside = |folder: &&str| if folder.is_empty() { format!("./{path}") } else { format!("{folder}/{path}") };
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    let mut names = Vec::new();
    for place in folders.iter().map(inside).chain((rooted || has_drive).then(|| path.to_owned())) {
        let name = normalise_path(&place);
        if !names.contains(&name) {
            let extended = (!name.to_ascii_lowercase().ends_with(".as")).then(|| format!("{name}.as"));
            names.extend(std::iter::once(name).chain(extended));
        }
    }
    names
}

/// Writes a path with `/` and with no `.`, and resolves each `..` that has a folder before it.
pub fn normalise_path(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = match path.len() - path.trim_start_matches(['/', '\\']).len() {
        0 => "",
        // A folder on the network, as in `\\server\share`.
        2 if cfg!(windows) => "//",
        _ => "/",
    };
    format!("{root}{}", parts.join("/"))
}
