//! Reads the settings of a node whose pins depend on them.

use crate::analysis::{Unit, Variables};
use crate::problem::did_you_mean;
use crate::{Library, Node, PinType, Problem, ProblemKind, Value, Variable, literal};

/// The most pins that a setting can ask for.
const MAX_PINS: usize = 1000;

/// A node, and what its settings can refer to.
pub(crate) struct Settings<'a> {
    pub node: &'a Node,
    pub library: &'a Library,
    pub variables: &'a Variables<'a>,
    /// The graph that the node stands for, if it does and that does not contain itself.
    pub subgraph: Option<&'a Unit<'a>>,
}

pub(super) fn argument_name(index: usize) -> String {
    format!("arg{index}")
}

pub(super) fn bad(message: impl Into<String>) -> Problem {
    Problem::new(ProblemKind::BadSetting, message)
}

pub(super) fn check_pin_count(count: usize) -> Result<usize, Problem> {
    let refusal = || Problem::new(ProblemKind::TooLarge, format!("a node can have {MAX_PINS} such pins, not {count}"));
    (count <= MAX_PINS).then_some(count).ok_or_else(refusal)
}

impl Settings<'_> {
    pub(super) fn optional_text(&self, key: &str) -> Result<Option<&str>, Problem> {
        let text = |value| Value::as_str(value).ok_or_else(|| bad(format!("`{key}` must be a string")));
        self.node.settings.get(key).map(text).transpose()
    }

    pub(super) fn text(&self, key: &str) -> Result<&str, Problem> {
        self.optional_text(key)?.ok_or_else(|| bad(format!("it needs the key `{key}`")))
    }

    /// The setting `count`.
    pub(super) fn count(&self, default: usize) -> Result<usize, Problem> {
        let count = |value| literal::whole(value)?.try_into().ok();
        let count = self.node.settings.get("count").map_or(Some(default), count);
        check_pin_count(count.ok_or_else(|| bad("`count` must be a whole number that is not negative"))?)
    }

    pub(super) fn list(&self, key: &str) -> Result<&[Value], Problem> {
        match self.node.settings.get(key) {
            None => Ok(&[]),
            Some(Value::Array(items)) => check_pin_count(items.len()).map(|_| items.as_slice()),
            Some(_) => Err(bad(format!("`{key}` must be a list"))),
        }
    }

    /// The type that a value among the settings names.
    pub(super) fn pin_type(&self, name: &Value) -> Result<PinType, Problem> {
        let name = name.as_str().ok_or_else(|| bad(format!("{name} is not the name of a type")))?;
        let ty = name.parse::<PinType>().map_err(|error| bad(error.to_string()))?;
        self.library.check_type(&ty).map(|()| ty).map_err(bad)
    }

    /// What the setting `variable` names, and its field.
    pub(super) fn variable(&self) -> Result<(&Variable, &str), Problem> {
        let name = self.text("variable")?;
        self.variables.find(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.variables.iter().map(|(variable, _)| variable.name.as_str()));
            Problem::new(ProblemKind::UnknownVariable, format!("unknown variable `{name}`{hint}"))
        })
    }

    /// What the setting `event` names, and the types of its arguments.
    pub(super) fn event(&self) -> Result<(&str, &[PinType]), Problem> {
        let (name, events) = (self.text("event")?, &self.library.events);
        let unknown = || bad(format!("unknown event `{name}`{}", did_you_mean(name, events.keys().map(|it| &**it))));
        Ok((name, events.get(name).ok_or_else(unknown)?))
    }
}
