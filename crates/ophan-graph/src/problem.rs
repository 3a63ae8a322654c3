//! What validation finds.

use std::fmt;

use ophan::internal::spelling;

use crate::{Node, NodeId};

/// A mistake in a graph, or something that may be one. `Display` names the node and the pin before the message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    kind: ProblemKind,
    node: Option<(NodeId, String)>,
    pin: Option<String>,
    message: String,
}

/// The kinds of [`Problem`]. All but the last two are errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// A wire or a value does not suit its pin.
    TypeMismatch,
    /// A value depends on itself, or a graph contains itself.
    Cycle,
    /// An input has no wire, no value and no default.
    MissingInput,
    /// The library has no such type of node, or the graph no node of that id.
    UnknownNode,
    /// The node has no such pin.
    UnknownPin,
    /// The graph has no such variable.
    UnknownVariable,
    /// A node's setting is unknown, missing or wrong.
    BadSetting,
    /// Two nodes have one id, two variables one name, or the graph two entries.
    Duplicate,
    /// A data input or a flow output has more than one wire.
    TooManyWires,
    /// The graph is beyond a limit.
    TooLarge,
    /// A flow output leads nowhere, so its path ends there.
    UnwiredFlow,
    /// No event leads to the node.
    Unreachable,
}

impl Problem {
    pub(crate) fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { kind, node: None, pin: None, message: message.into() }
    }

    pub(crate) fn at(self, node: &Node) -> Self {
        Self { node: Some((node.id, node.path.clone())), ..self }
    }

    pub(crate) fn at_pin(self, node: &Node, pin: &str) -> Self {
        Self { pin: Some(pin.into()), ..self.at(node) }
    }

    /// What kind it is.
    pub fn kind(&self) -> ProblemKind {
        self.kind
    }

    /// Whether it keeps the graph from compiling. If not, it is a warning.
    pub fn is_error(&self) -> bool {
        !matches!(self.kind, ProblemKind::UnwiredFlow | ProblemKind::Unreachable)
    }

    /// The node to mark, if it is about one.
    pub fn node(&self) -> Option<NodeId> {
        self.node.as_ref().map(|(id, _)| *id)
    }

    /// The pin of that node, if it is about one.
    pub fn pin(&self) -> Option<&str> {
        self.pin.as_deref()
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.node, &self.pin) {
            (Some((id, path)), Some(pin)) => write!(f, "node {id} ({path}), pin `{pin}`: ")?,
            (Some((id, path)), None) => write!(f, "node {id} ({path}): ")?,
            (None, _) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

/// The end of a message that suggests the nearest known name, or nothing if none is near.
pub(crate) fn did_you_mean<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    /// Bounds the work for each mistake, however many names a graph has.
    const MOST_COMPARED: usize = 500;
    spelling::did_you_mean(spelling::nearest(given, (given.len() / 3).max(2), known.into_iter().take(MOST_COMPARED)))
}
