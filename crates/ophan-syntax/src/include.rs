//! How `#include` reaches a file. This crate does no I/O: the host's [`Loader`] does.

/// Finds and reads the files that `#include` names.
pub trait Loader {
    /// Returns the name of the file that the file called `from` means by `path`, or why there is none.
    ///
    /// `path` is written with `/`. A module reads each name once, so one file should always get the same name.
    fn resolve(&mut self, from: &str, path: &str) -> Result<String, String>;

    /// Reads a file whose name [`Self::resolve`] gave.
    fn read(&mut self, name: &str) -> Result<Vec<u8>, String>;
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
