//! What the scripts in a folder are checked against: a game's Script API, an `as.predefined` file, or the library.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use ophan::{Dialect, Engine};
use ophan_check::Host;
use ophan_check::analysis::{Findings, Target};
use ophan_syntax::{Diagnostic, SourceMap, Span};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::files::{Files, Includes};
use super::{Location, declarations};
use crate::predefined::{self, predefine};
use crate::text::Text;
use crate::uri::{self, Name};

const MANIFEST: &str = "ophan.toml";

/// Gives the API of the game project in a folder. It must leave standard output alone, as must the engine.
pub type Games = dyn Fn(&Path) -> Result<GameApi, String> + Sync;

/// What a game's scripts can call, and what it calls in them.
pub struct GameApi {
    host: Host,
    callbacks: Vec<String>,
}

impl GameApi {
    /// Each callback is a declaration, such as `void Update(float dt)`.
    pub fn new(engine: &Engine, callbacks: Vec<String>) -> Self {
        Self { host: engine.declarations(), callbacks }
    }
}

/// What `ophan check` takes as flags. A game has a dialect of its own, so only `include_paths` applies there.
#[derive(Clone, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub include_paths: Vec<PathBuf>,
    pub defines: Vec<String>,
    pub options: std::collections::BTreeMap<String, Value>,
    /// For scripts that have no `as.predefined` or `ophan.toml` in a folder above them.
    pub predefined: Option<PathBuf>,
}

impl Settings {
    /// The standard library alone, in the dialect that these settings give.
    fn library(&self) -> ophan::Result<GameApi> {
        let mut dialect = Dialect::default();
        for (name, value) in &self.options {
            dialect.set(name, &value.as_str().map_or_else(|| value.to_string(), String::from))?;
        }
        self.defines.iter().for_each(|word| _ = dialect.define(word));
        // The server holds standard output, which an engine would wait for when it is dropped.
        Engine::builder()
            .dialect(dialect)
            .output(std::io::sink())
            .build()
            .map(|engine| GameApi::new(&engine, Vec::new()))
    }
}

/// The file that makes a folder a project.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Marker {
    Game(Name),
    Predefined(Name),
    None,
}

impl Marker {
    /// The nearest above `file`. A game keeps an `as.predefined` only for other editors.
    pub fn of(file: &str, files: &Files, settings: &Settings) -> Self {
        let marker = |folder: &Path| {
            let find = |name| Some(uri::name_of_path(&folder.join(name))).filter(|name| files.exists(name));
            find(MANIFEST).map(Self::Game).or_else(|| find(predefined::FILE_NAME).map(Self::Predefined))
        };
        let nearest = Path::new(file).ancestors().skip(1).filter(|folder| folder.is_absolute()).find_map(marker);
        let configured = || Some(Self::Predefined(uri::name_of_path(settings.predefined.as_ref()?)));
        nearest.or_else(configured).unwrap_or(Self::None)
    }

    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Game(name) | Self::Predefined(name) => Path::new(&**name).parent(),
            Self::None => None,
        }
    }
}

pub fn search_path(marker: &Marker, settings: &Settings) -> Vec<Name> {
    settings.include_paths.iter().map(PathBuf::as_path).chain(marker.folder()).map(uri::name_of_path).collect()
}

pub struct Project {
    pub host: Host,
    pub callbacks: Vec<String>,
    pub search_path: Vec<Name>,
    /// Why this is only the standard library, if it should have been more.
    pub failure: Option<String>,
    /// The `as.predefined` file and those that it includes, and the mistakes in them.
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    texts: Vec<Rc<Text>>,
    declared: FxHashMap<Target, Span>,
}

impl Project {
    pub fn load(marker: &Marker, files: &mut Files, settings: &Settings, games: &Games) -> Self {
        let api = match (marker, marker.folder()) {
            (Marker::Game(_), Some(folder)) => games(folder),
            _ => settings.library().map_err(|it| it.to_string()),
        };
        let mut failure = api.as_ref().err().cloned();
        let GameApi { mut host, callbacks } =
            api.unwrap_or_else(|_| Settings::default().library().expect("the default settings are valid"));
        // A file is empty before its first word is typed.
        host.options.allow_empty_modules = true;

        let search_path = search_path(marker, settings);
        let (sources, Findings { diagnostics, mentions }) = match marker {
            Marker::Predefined(name) => predefine(&mut host, name, &mut Includes { files, search_path: &search_path })
                .inspect_err(|error| failure = Some(error.to_string()))
                .unwrap_or_default(),
            _ => Default::default(),
        };
        let texts = sources.files().filter_map(|(_, file)| files.get(file.name()).cloned()).collect();
        let declared = declarations(&mentions);
        Self { host, callbacks, search_path, failure, sources, diagnostics, texts, declared }
    }

    pub fn is_current(&self, files: &Files) -> bool {
        let mut pairs = self.sources.files().zip(&self.texts);
        pairs.all(|((_, file), text)| files.get(file.name()).is_some_and(|now| Rc::ptr_eq(now, text)))
    }

    pub fn locate(&self, span: Span) -> Location {
        let name = Arc::clone(self.sources.file(span.file).name());
        Location { name, text: self.texts[span.file.index()].clone(), range: span.range() }
    }

    /// Where the `as.predefined` file declares it.
    pub fn declaration(&self, target: &Target) -> Option<Location> {
        self.declared.get(target).map(|&span| self.locate(span))
    }
}
