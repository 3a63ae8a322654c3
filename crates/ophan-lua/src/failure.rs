//! Errors: raising them as Lua's own library does, and reading the place out of one.

use std::fmt::Display;

use mlua::{Error, Lua};

/// Lua's own words, by which a caught error shows that it is one.
pub const OUT_OF_MEMORY: &str = "not enough memory";
/// What Lua puts before an error in the prelude, which has no lines.
pub const NO_PLACE: [&str; 2] = ["?:-1: ", "?:?: "];
/// How many frames of the prelude's can lie between a script and the host.
const MAX_PRELUDE_DEPTH: usize = 8;

/// An error that starts with the place in a script that led here.
#[cold]
pub fn raise(lua: &Lua, message: impl Display) -> Error {
    let place = |level| {
        lua.inspect_stack(level, |frame| Some(format!("{}:{}: ", frame.source().short_src?, frame.current_line()?)))
    };
    let place = (1..=MAX_PRELUDE_DEPTH).map_while(place).flatten().next();
    Error::runtime(format!("{}{message}", place.unwrap_or_default()))
}

/// The text of an error, without what `mlua` has wrapped around it.
pub fn message_of(error: &Error) -> String {
    match error {
        Error::CallbackError { cause, .. } => message_of(cause),
        Error::RuntimeError(message) => message.split("\nstack traceback:").next().unwrap_or_default().into(),
        Error::MemoryError(_) => OUT_OF_MEMORY.into(),
        other => other.to_string(),
    }
}

/// Splits `FILE:LINE: text`, where the file is a script's, into its place and its text.
pub fn split_place(message: &str) -> (Option<&str>, &str) {
    if let Some(text) = NO_PLACE.iter().find_map(|prefix| message.strip_prefix(prefix)) {
        return (None, text);
    }
    let is_place = |place: &str| {
        let parts = place.rsplit_once(':').filter(|_| !place.contains('\n'));
        parts.is_some_and(|(file, line)| file.to_lowercase().ends_with(".lua") && line.parse::<u32>().is_ok())
    };
    message
        .split_once(": ")
        .filter(|(place, _)| is_place(place))
        .map_or((None, message), |(place, text)| (Some(place), text))
}

/// Lua writes a long path as `...` and its end. This puts `path` back, if that is the one which `text` starts with.
pub fn with_whole_path(text: &str, path: &str) -> String {
    let parts = text.strip_prefix("...").and_then(|rest| rest.split_once(':'));
    let parts = parts.filter(|(end, _)| path.ends_with(end.trim_start_matches(char::REPLACEMENT_CHARACTER)));
    parts.map_or_else(|| text.into(), |(_, rest)| format!("{path}:{rest}"))
}
