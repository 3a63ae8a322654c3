//! Writes a file in one step, so that a crash or a full disk leaves either its old contents or its new ones.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Makes the file and its folders if need be. It keeps its permissions, and a link to it stays a link.
pub fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let permissions = fs::metadata(&path).ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    // Unlike a temporary file, one that is made this way has the permissions that new files usually get.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(contents)?;
    permissions.map_or(Ok(()), |permissions| draft.as_file().set_permissions(permissions))?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(io::Error::from)
}
