//! An error that a script did not catch, in the form that the console has for every language.

use std::fmt::Write;

use ophan::Exception;

use super::Halt;
use crate::scheduler::Failure;

/// Of a message, in characters.
const MAX_LENGTH: usize = 4000;

/// Why a script's code ended early. A place is `FILE:LINE`, with `:COLUMN` where the language knows it.
#[derive(Clone, Debug)]
pub struct Fault {
    message: String,
    place: Option<String>,
    /// The function, if it has a name, and the place.
    stack: Vec<(Option<String>, String)>,
    pub(super) halt: Option<Halt>,
}

impl Fault {
    /// How many frames of a stack are worth finding.
    pub const MAX_FRAMES: usize = 64;

    /// An error that is nowhere yet.
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), place: None, stack: Vec::new(), halt: None }
    }

    /// Says where it is, if that is not its innermost frame.
    #[must_use]
    pub fn at(self, place: String) -> Self {
        Self { place: Some(place), ..self }
    }

    /// Adds the functions that were running and their places, innermost first.
    #[must_use]
    pub fn with_stack(self, stack: impl IntoIterator<Item = (Option<String>, String)>) -> Self {
        Self { stack: stack.into_iter().collect(), ..self }
    }

    /// Blames a limit instead, if one was reached.
    #[must_use]
    pub fn or_halt(self, halt: Option<Halt>) -> Self {
        halt.map_or(self.clone(), |halt| Self { message: halt.to_string(), halt: Some(halt), ..self })
    }

    /// `entry` names the function that the scheduler called, and `file` stands in for a place.
    pub(super) fn into_failure(self, entry: &str, file: &str) -> Failure {
        let place = self.place.as_deref().or(self.stack.first().map(|(_, place)| &**place));
        let place = place.map_or_else(|| format!("{file}:1"), String::from);
        let mut text = format!("{place}: {:.MAX_LENGTH$}", self.message);
        for (index, (function, place)) in self.stack.iter().enumerate() {
            let unnamed = if index + 1 == self.stack.len() { entry } else { "a function" };
            _ = write!(text, "\nin {} at {place}", function.as_deref().unwrap_or(unnamed));
        }
        let failure = Failure::new(text);
        if self.halt.is_some() { failure.breach() } else { failure }
    }
}

impl From<Exception> for Fault {
    fn from(exception: Exception) -> Self {
        Self::new(&exception).or_halt((!exception.is_catchable()).then_some(Halt::Fuel))
    }
}
