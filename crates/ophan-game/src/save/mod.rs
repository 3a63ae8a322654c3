//! Values that outlive a run. The game and each mod have keys of their own.

mod file;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::state::State;
use crate::{Entry, Level, LoadError, Value};

/// For the game, and for each mod.
const MAX_BYTES: usize = 64 << 20;
/// What a value counts for besides its key and its text.
const ENTRY_BYTES: usize = 64;
/// A script may save in every frame, and the disk is slow. The simulation never sees this clock.
const WRITE_INTERVAL: Duration = Duration::from_secs(1);
/// The owner of the game's own keys, where a mod's have its id.
pub(crate) const GAME: &str = "";

/// Where a game's saved values are kept.
#[derive(Default)]
pub(crate) enum SavePlace {
    #[default]
    Nowhere,
    File(PathBuf),
    UserFolder,
}

#[derive(Default)]
pub(crate) struct Save {
    /// By owner. Those of mods that are not loaded are kept too.
    shelves: BTreeMap<String, Shelf>,
    path: Option<PathBuf>,
    is_changed: bool,
    last_attempt: Option<Instant>,
    has_failed: bool,
}

#[derive(Default)]
struct Shelf {
    values: BTreeMap<String, Value>,
    bytes: usize,
}

fn weight(key: &str, value: &Value) -> usize {
    ENTRY_BYTES + key.len() + if let Value::String(text) = value { text.len() } else { 0 }
}

impl Shelf {
    fn new(values: BTreeMap<String, Value>) -> Self {
        Self { bytes: values.iter().map(|(key, value)| weight(key, value)).sum(), values }
    }
}

impl Save {
    /// A file that is not there yet is an empty save. One that cannot be read is an error, so that it is never replaced.
    pub fn open(place: &SavePlace, game_name: &str) -> Result<Self, LoadError> {
        let path = match place {
            SavePlace::Nowhere => return Ok(Self::default()),
            SavePlace::File(path) => path.clone(),
            SavePlace::UserFolder => {
                let folder =
                    dirs::data_dir().ok_or_else(|| LoadError::new("this user has no folder for saved games"))?;
                path_in(&folder, game_name)
            }
        };
        let shelves = file::read(&path)?;
        Ok(Self { shelves, path: Some(path), ..Self::default() })
    }

    pub fn get(&self, owner: &str, key: &str) -> Option<&Value> {
        self.shelves.get(owner)?.values.get(key)
    }

    pub fn set(&mut self, owner: &str, key: &str, value: Value) -> Result<(), String> {
        let is_finite = match value {
            Value::Number(number) => number.is_finite(),
            Value::Vec2(parts) => parts.iter().all(|part| part.is_finite()),
            Value::Vec3(parts) => parts.iter().all(|part| part.is_finite()),
            _ => true,
        };
        if !is_finite {
            return Err(format!("The value for `{key:.60}` is not finite"));
        }
        let shelf = self.shelves.entry(owner.to_owned()).or_default();
        let old = shelf.values.get(key);
        let bytes = shelf.bytes - old.map_or(0, |old| weight(key, old)) + weight(key, &value);
        if bytes > MAX_BYTES.max(shelf.bytes) {
            return Err(format!("The saved values would take more than {} MiB", MAX_BYTES >> 20));
        }
        self.is_changed |= old != Some(&value);
        shelf.bytes = bytes;
        shelf.values.insert(key.to_owned(), value);
        Ok(())
    }

    pub fn remove(&mut self, owner: &str, key: &str) {
        let Some(shelf) = self.shelves.get_mut(owner) else { return };
        if let Some(old) = shelf.values.remove(key) {
            shelf.bytes -= weight(key, &old);
            self.is_changed = true;
        }
    }

    /// Whether the file, if there is one, has all the values.
    pub fn is_written(&self) -> bool {
        !self.has_failed
    }

    /// Writes the file if anything has changed. A failure is reported once, and tried again until a write succeeds.
    fn write(&mut self) -> Option<String> {
        let path = self.path.as_deref().filter(|_| self.is_changed)?;
        let failure = file::write(path, &self.shelves).err();
        let message = failure.map(|error| format!("{}: cannot save to it: {error}", path.display()));
        (self.is_changed, self.last_attempt) = (message.is_some(), Some(Instant::now()));
        let was_reported = std::mem::replace(&mut self.has_failed, message.is_some());
        message.filter(|_| !was_reported)
    }
}

impl Drop for Save {
    /// For a host that drops a game without finishing it.
    fn drop(&mut self) {
        self.write();
    }
}

/// A game's name may hold anything, so it is escaped into the name of one file.
fn path_in(user_folder: &Path, game_name: &str) -> PathBuf {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    user_folder.join("ophan").join(format!("{}.save.toml", utf8_percent_encode(game_name, ESCAPED)))
}

impl State {
    /// Writes the saved values, unless that was done a moment ago.
    pub(crate) fn write_save_when_due(&self) {
        let save = self.save.borrow();
        let is_due = save.is_changed && save.last_attempt.is_none_or(|time| time.elapsed() >= WRITE_INTERVAL);
        drop(save);
        if is_due {
            self.write_save();
        }
    }

    pub(crate) fn write_save(&self) {
        let failure = self.save.borrow_mut().write();
        if let Some(message) = failure {
            self.say(&Entry::new(Level::Error, message));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_lead_out_of_the_folder() {
        let path = path_in(Path::new("data"), "../My game/é");
        assert_eq!(path, Path::new("data/ophan/%2E%2E%2FMy%20game%2F%C3%A9.save.toml"));
    }
}
