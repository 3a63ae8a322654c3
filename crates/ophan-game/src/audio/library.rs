//! Finds a project's sounds by name, and decodes each once.

use std::collections::BTreeMap;
use std::path::Path;

use kira::sound::static_sound::StaticSoundData;
use rustc_hash::FxHashMap;

use super::decode::decode;
use crate::Snapshot;
use crate::assets::snapshot::{extension, spelling};
use crate::names::did_you_mean;

#[derive(Default)]
pub(crate) struct Sounds {
    /// The paths that have each file stem, in lower case. It is made when first needed.
    by_stem: Option<BTreeMap<String, Vec<String>>>,
    /// Or why it could not be, by project path.
    decoded: FxHashMap<String, Result<StaticSoundData, String>>,
}

/// Whether `path` has the extension of a sound.
pub(crate) fn is_sound(path: &str) -> bool {
    matches!(&*extension(path), "wav" | "ogg" | "oga" | "mp3")
}

fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

impl Sounds {
    /// The project path of the sound with this name, which is its path or else its file stem.
    pub fn find(&mut self, files: &Snapshot, name: &str) -> Result<String, String> {
        let by_stem = self.by_stem.get_or_insert_with(|| {
            let mut by_stem = BTreeMap::<_, Vec<_>>::new();
            for path in files.paths().filter(|path| is_sound(path)) {
                by_stem.entry(spelling(stem(path))).or_default().push(path.to_owned());
            }
            by_stem
        });
        let namesakes = |name: &str| by_stem.get(&spelling(name)).map_or(&[][..], Vec::as_slice);
        let advice = || match namesakes(stem(name)) {
            [path, ..] => format!("; did you mean `{path}`?"),
            [] => did_you_mean(stem(name), by_stem.values().flatten().map(|path| stem(path))),
        };
        if is_sound(name) {
            return files.resolve(name).map_err(|reason| format!("{name:.200}: cannot read it: {reason}{}", advice()));
        }
        let mut paths: Vec<_> = namesakes(name).iter().map(String::as_str).collect();
        if paths.iter().any(|path| stem(path) == name) {
            paths.retain(|path| stem(path) == name);
        }
        match paths[..] {
            [path] => files.resolve(path),
            [] => Err(format!("There is no WAV, Ogg or MP3 sound `{name:.200}`{}", advice())),
            [first, second, ..] => Err(format!("The sound `{name}` may be `{first}` or `{second}`; give its path")),
        }
    }

    /// The samples of the sound at a path that [`Self::find`] gave. A clone shares them.
    pub fn load(&mut self, files: &Snapshot, path: &str) -> Result<StaticSoundData, String> {
        let read = || {
            let bytes = files.bytes(path).map_err(|reason| format!("cannot read it: {reason}"));
            bytes.and_then(|bytes| decode(&bytes)).map_err(|cause| format!("{path}: {cause}"))
        };
        self.decoded.entry(path.to_owned()).or_insert_with(read).clone()
    }
}
