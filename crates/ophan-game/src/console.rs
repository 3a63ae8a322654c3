//! What a game has to say.

use std::fmt;

/// How much an [`Entry`] matters, and whom it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Level {
    /// What a script logs or prints.
    Info,
    /// A script's warning, or the compiler's.
    Warning,
    /// A script's error, an exception that stopped an instance, or a reason why a project did not load.
    Error,
    /// A remark of the runtime's own. It is no part of the game's output.
    Notice,
}

/// One entry of the console.
///
/// `Display` gives `[info] text`, with any further lines indented, so that a script's text cannot pass for another entry.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    level: Level,
    text: String,
}

impl Entry {
    /// An entry that says `text`.
    pub fn new(level: Level, text: impl Into<String>) -> Self {
        Self { level, text: text.into() }
    }

    /// How much it matters.
    pub fn level(&self) -> Level {
        self.level
    }

    /// What it says, which may be several lines.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.level {
            Level::Info => "[info] ",
            Level::Warning => "[warn] ",
            Level::Error => "[error] ",
            Level::Notice => "[notice] ",
        })?;
        let text = self.text.trim_end_matches(['\n', '\r']).replace("\r\n", "\n");
        f.write_str(&text.replace(['\n', '\r', '\x0B', '\x0C', '\u{85}', '\u{2028}', '\u{2029}'], "\n    "))
    }
}

/// Why a project did not load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    entries: Vec<Entry>,
}

impl LoadError {
    /// One error, which starts with its file and, where there is one, its line.
    pub fn new(text: impl Into<String>) -> Self {
        Self { entries: vec![Entry::new(Level::Error, text)] }
    }

    pub(crate) fn at(place: Option<&str>, message: impl fmt::Display) -> Self {
        Self::new(place.map_or_else(|| message.to_string(), |place| format!("{place}: {message}")))
    }

    /// Has each of `entries` once, however many modules or attachments have met it.
    pub(crate) fn of(entries: Vec<Entry>) -> Self {
        Self { entries: indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter(entries).into_iter().collect() }
    }

    /// Fails with all that is wrong with any of `outcomes`.
    pub(crate) fn all(outcomes: impl IntoIterator<Item = Result<(), Self>>) -> Result<(), Self> {
        Self::check(outcomes.into_iter().filter_map(Result::err).flat_map(|error| error.entries).collect())
    }

    /// Both results, or all that is wrong with either.
    pub(crate) fn both<A, B>(a: Result<A, Self>, b: Result<B, Self>) -> Result<(A, B), Self> {
        match (a, b) {
            (Err(a), Err(b)) => Err(Self::of([a.entries, b.entries].concat())),
            (a, b) => Ok((a?, b?)),
        }
    }

    /// Fails if there are any `entries`.
    pub(crate) fn check(entries: Vec<Entry>) -> Result<(), Self> {
        if entries.is_empty() { Ok(()) } else { Err(Self::of(entries)) }
    }

    /// The errors, each of which starts with its file and, where there is one, its line.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.entries.iter().map(Entry::text).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for LoadError {}
