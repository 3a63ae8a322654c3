//! Reads and writes the project's folder. A write replaces a file whole or not at all.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ophan_game::internal::replace_file;

use super::METADATA;

const MAX_TEXT_BYTES: u64 = 64 << 20;
/// A game does not read these either.
const SKIPPED_FOLDERS: &[&str] = &["node_modules", "target", "__MACOSX"];
const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// Each file's time and length, by its project path.
pub type Listing = BTreeMap<String, (Option<SystemTime>, u64)>;

#[derive(Clone)]
pub struct Folder(PathBuf);

/// A file's text with plain line ends, and what it takes to write it back as it was.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Contents {
    pub text: String,
    has_byte_order_mark: bool,
    has_carriage_returns: bool,
}

impl Contents {
    /// Other text in the same encoding.
    pub fn with_text(&self, text: String) -> Self {
        Self { text, ..*self }
    }

    fn decode(bytes: Vec<u8>) -> io::Result<Self> {
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let text = text.ok_or_else(|| io::Error::other("it is not UTF-8 text"))?;
        Ok(Self {
            has_byte_order_mark: text.starts_with(BYTE_ORDER_MARK),
            has_carriage_returns: text.contains("\r\n"),
            text: text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text).replace("\r\n", "\n"),
        })
    }

    fn encode(&self) -> String {
        let mark = if self.has_byte_order_mark { BYTE_ORDER_MARK } else { "" };
        mark.to_owned() + &self.text.replace('\n', if self.has_carriage_returns { "\r\n" } else { "\n" })
    }
}

impl Folder {
    pub fn new(root: PathBuf) -> Self {
        Self(root)
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    /// The files that are not hidden. Links to folders are not followed.
    pub fn list(&self) -> Listing {
        let (mut listing, mut folders) = (Listing::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(self.0.join(&folder)).into_iter().flatten().flatten() {
                let Some(name) = entry.file_name().into_string().ok().filter(|it| !it.starts_with('.')) else {
                    continue;
                };
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.extend((!SKIPPED_FOLDERS.contains(&&*name)).then(|| format!("{folder}{name}/")));
                } else if let Some(metadata) = fs::metadata(entry.path()).ok().filter(fs::Metadata::is_file) {
                    listing.insert(format!("{folder}{name}"), (metadata.modified().ok(), metadata.len()));
                }
            }
        }
        listing
    }

    /// `None` if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<Contents>, String> {
        let file = self.0.join(path);
        let read = || match fs::metadata(&file)?.len() {
            ..=MAX_TEXT_BYTES => Contents::decode(fs::read(&file)?),
            _ => Err(io::Error::other(format!("it is larger than {} MiB", MAX_TEXT_BYTES >> 20))),
        };
        match read() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            outcome => outcome.map(Some).map_err(|error| format!("{path}: cannot read it: {error}")),
        }
    }

    pub fn write(&self, path: &str, contents: &Contents) -> Result<(), String> {
        replace_file(&self.0.join(path), contents.encode().as_bytes())
            .map_err(|error| format!("{path}: cannot save it: {error}"))
    }

    /// Writes a file that does not exist yet.
    pub fn create(&self, path: &str, text: String) -> Result<(), String> {
        self.require_free(path, "")?;
        self.write(path, &Contents::default().with_text(text))
    }

    /// Moves a file and its metadata, or neither.
    pub fn rename(&self, from: &str, to: &str) -> Result<(), String> {
        let (from_metadata, to_metadata) = (format!("{from}{METADATA}"), format!("{to}{METADATA}"));
        self.require_free(to, from)?;
        self.require_free(&to_metadata, &from_metadata)?;
        let rename = |from: &str, to: &str| {
            let target = self.0.join(to);
            fs::create_dir_all(target.parent().unwrap_or(&self.0))
                .and_then(|()| fs::rename(self.0.join(from), target))
                .map_err(|error| format!("Cannot rename `{from}`: {error}"))
        };
        rename(from, to)?;
        if self.0.join(&from_metadata).exists() {
            rename(&from_metadata, &to_metadata).inspect_err(|_| drop(rename(to, from)))?;
        }
        Ok(())
    }

    /// Checks that a new file can have this path on every system, once the file at `leaving` is gone.
    fn require_free(&self, path: &str, leaving: &str) -> Result<(), String> {
        let is_odd = |character: char| character.is_control() || r#"<>:"'\|?*"#.contains(character);
        if let Some(character) = path.chars().find(|&character| is_odd(character)) {
            return Err(format!("A file's name cannot contain `{}`", character.escape_debug()));
        }
        if path.split('/').any(|step| step.is_empty() || step.starts_with('.') || SKIPPED_FOLDERS.contains(&step)) {
            return Err(format!("`{path}` would be hidden or outside the project"));
        }
        let lower = path.to_lowercase();
        match self.list().into_keys().find(|other| other != leaving && other.to_lowercase() == lower) {
            Some(other) => Err(format!("`{other}` exists already")),
            None => Ok(()),
        }
    }
}
