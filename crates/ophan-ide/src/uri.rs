//! Converts between URIs and the names that files have here: an absolute path with `/`, or any other URI as it is.

use std::path::Path;
use std::sync::Arc;

use lsp_types::Uri;
use ophan_syntax::include::normalise_path;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub type Name = Arc<str>;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');

pub fn to_name(uri: &Uri) -> Name {
    let Some(rest) = uri.as_str().strip_prefix("file:") else { return uri.as_str().into() };
    let rest = rest.strip_prefix("//localhost").unwrap_or(rest);
    name_of_path(Path::new(&*percent_decode_str(rest).decode_utf8_lossy()))
}

pub fn name_of_path(path: &Path) -> Name {
    let name = normalise_path(&path.to_string_lossy());
    // Editors differ in the case of a drive's letter, and put a `/` before it.
    match name.trim_start_matches('/').split_once(':') {
        Some((drive, rest)) if cfg!(windows) && drive.len() == 1 => format!("{}:{rest}", drive.to_uppercase()).into(),
        _ => name.into(),
    }
}

pub fn to_uri(name: &str) -> Uri {
    // On Windows, a name that starts with `//` has a server before its path.
    let start = if name.starts_with("//") { "file://" } else { "file:///" };
    let text = format!("{start}{}", utf8_percent_encode(name.trim_start_matches('/'), ESCAPED));
    text.parse().expect("all that a URI cannot hold is escaped")
}
