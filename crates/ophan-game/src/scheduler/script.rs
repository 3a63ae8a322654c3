//! The component that attaches a script.

use std::rc::Rc;
use std::str::FromStr;

use crate::names::{UnknownName, choose};
use crate::{EndAction, Value};

/// The side of a networked game that a script is meant for, or that a game plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Context {
    /// A script that runs everywhere, or a game that runs every script.
    #[default]
    Shared,
    /// The authoritative side.
    Server,
    /// A player's side.
    Client,
}

impl Context {
    /// Whether a game in this context runs what is tagged with `tag`.
    pub fn runs(self, tag: Context) -> bool {
        self == Context::Shared || tag == Context::Shared || self == tag
    }
}

impl FromStr for Context {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let all = [("shared", Context::Shared), ("server", Context::Server), ("client", Context::Client)];
        choose(name, &all).ok_or_else(|| UnknownName("a context is `server`, `client` or `shared`".into()))
    }
}

/// A script to attach: its file, and the settings of one instance.
#[derive(Clone, Debug)]
#[must_use]
pub struct Script {
    pub(crate) file: Rc<str>,
    pub(crate) class: Option<Rc<str>>,
    pub(crate) order: i32,
    pub(crate) context: Context,
    pub(crate) autostart: bool,
    pub(crate) end_action: EndAction,
    pub(crate) properties: Vec<(Rc<str>, Value)>,
}

impl Script {
    /// The script at this path in the project.
    pub fn new(file: &str) -> Self {
        Self {
            file: file.into(),
            class: None,
            order: 0,
            context: Context::Shared,
            autostart: true,
            end_action: EndAction::None,
            properties: Vec::new(),
        }
    }

    /// Names the class, which a file with several needs.
    pub fn class(self, name: &str) -> Self {
        Self { class: Some(name.into()), ..self }
    }

    /// Makes it run before the scripts of its scope that have a higher order. The default is 0.
    pub fn order(self, order: i32) -> Self {
        Self { order, ..self }
    }

    /// Keeps it to one side of a networked game.
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Whether a graph runs from its entry without being started, as it does by default.
    pub fn autostart(self, autostart: bool) -> Self {
        Self { autostart, ..self }
    }

    /// What happens when a graph's run from its entry ends.
    pub fn end_action(self, end_action: EndAction) -> Self {
        Self { end_action, ..self }
    }

    /// Gives a property its first value.
    pub fn property(mut self, name: &str, value: Value) -> Self {
        self.set(name, value);
        self
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.properties.iter().find(|(known, _)| **known == *name).map(|(_, value)| value)
    }

    pub(crate) fn set(&mut self, name: &str, value: Value) {
        match self.properties.iter_mut().find(|(known, _)| **known == *name) {
            Some((_, current)) => *current = value,
            None => self.properties.push((name.into(), value)),
        }
    }
}
