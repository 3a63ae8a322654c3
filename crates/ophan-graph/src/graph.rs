//! The model: what a designer draws and a file holds.
//!
//! Nothing here is checked, so a graph can be half finished, or use nodes that no library has, and lose nothing.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::library::ENTRY;
use crate::{Library, PinType, Problem, Value};

/// Names a node within its graph.
pub type NodeId = u32;

/// Nodes, the wires between them, and the variables that they share.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Graph {
    /// The name of its class, and of its node in other graphs.
    pub name: String,
    /// In the order in which a panel lists them.
    pub variables: Vec<Variable>,
    /// Their order means nothing.
    pub nodes: Vec<Node>,
    /// Nor does theirs.
    pub links: Vec<Link>,
    /// Notes on the canvas.
    pub comments: Vec<Comment>,
}

/// A box on the canvas.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a node, such as {\"id\": 1, \"type\": \"Event/Entry\"}")]
#[non_exhaustive]
pub struct Node {
    /// Unique in its graph. A running graph keeps the node's state across a reload by this.
    #[serde(deserialize_with = "crate::json::whole")]
    pub id: NodeId,
    /// The menu path of its type, such as `Flow/Branch`.
    #[serde(rename = "type")]
    pub path: String,
    /// What its type needs to know to give it pins, such as the `variable` of `Variable/Get`.
    #[serde(flatten)]
    pub settings: BTreeMap<String, Value>,
    /// The values of inputs that have no wire, by pin.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub values: BTreeMap<String, Value>,
    /// A note, which the generated code repeats.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub comment: String,
    /// Where it is on the canvas.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<[f32; 2]>,
}

/// One pin of one node. `Display` gives `NODE.PIN`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Socket {
    /// The node.
    pub node: NodeId,
    /// The pin's name.
    pub pin: String,
}

/// A wire from an output to an input.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Link {
    /// The output.
    pub from: Socket,
    /// The input.
    pub to: Socket,
}

/// A value that lasts as long as the graph's instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a variable, such as {\"name\": \"speed\", \"type\": \"float\"}")]
#[non_exhaustive]
pub struct Variable {
    /// Any text.
    pub name: String,
    /// What it holds.
    #[serde(rename = "type")]
    pub ty: PinType,
    /// What it starts as. Null is its type's zero.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub value: Value,
    /// Who else sees it.
    #[serde(default)]
    pub role: Role,
}

/// Who can reach a [`Variable`] from outside its graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// Nobody.
    #[default]
    Private,
    /// It is a property of the attachment.
    Public,
    /// It is a property, and whatever runs the graph sets it.
    Input,
    /// Whatever runs the graph reads it.
    Output,
}

/// A note on the canvas.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a comment, such as {\"text\": \"Opens the door\"}")]
#[non_exhaustive]
pub struct Comment {
    /// Any text.
    pub text: String,
    /// Its top left corner.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<[f32; 2]>,
    /// Its width and height, if it frames some nodes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<[f32; 2]>,
}

impl Graph {
    /// A graph with only its `Event/Entry`, which is node 1.
    pub fn new(name: &str) -> Self {
        let mut graph = Self { name: name.into(), ..Self::default() };
        graph.add_node(ENTRY);
        graph
    }

    /// Adds a node of the type at this menu path, with an id above all others.
    pub fn add_node(&mut self, path: &str) -> &mut Node {
        let highest = self.nodes.iter().map(|node| node.id).max().unwrap_or(0);
        let lowest_free = || (1..).find(|&id| self.node(id).is_none()).unwrap_or_default();
        let id = highest.checked_add(1).unwrap_or_else(lowest_free);
        self.nodes.push_mut(Node::new(id, path))
    }

    /// Finds a node.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }

    /// Finds a node, to change it.
    pub fn node_mut(&mut self, id: NodeId) -> Option<&mut Node> {
        self.nodes.iter_mut().find(|node| node.id == id)
    }

    /// Removes a node and its wires.
    pub fn remove_node(&mut self, id: NodeId) -> Option<Node> {
        self.links.retain(|link| link.from.node != id && link.to.node != id);
        let index = self.nodes.iter().position(|node| node.id == id)?;
        Some(self.nodes.remove(index))
    }

    /// Adds a wire, if [`Analysis::can_connect`](crate::Analysis::can_connect) allows it. A data input and a flow
    /// output take one wire each, so it replaces any that is there.
    pub fn connect(&mut self, library: &Library, link: Link) -> Result<(), Problem> {
        self.links = library.analyze(self).links_with(link)?;
        Ok(())
    }

    /// Removes a wire, and says whether it was there.
    pub fn disconnect(&mut self, link: &Link) -> bool {
        self.links.extract_if(.., |other| other == link).count() > 0
    }

    /// Finds a variable.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// Adds a variable, unless its name is taken. Says whether it did.
    pub fn add_variable(&mut self, variable: Variable) -> bool {
        let is_new = self.variable(&variable.name).is_none();
        self.variables.extend(is_new.then_some(variable));
        is_new
    }

    /// Renames a variable, in its nodes too, if it exists and the new name is free. Says whether it did.
    pub fn rename_variable(&mut self, name: &str, new_name: &str) -> bool {
        let is_free = self.variable(new_name).is_none();
        let Some(variable) = self.variables.iter_mut().find(|it| it.name == name && is_free) else { return false };
        variable.name = new_name.into();
        let uses = self.nodes.iter_mut().filter_map(|node| node.settings.get_mut("variable"));
        uses.filter(|used| **used == name).for_each(|used| *used = new_name.into());
        true
    }

    /// Removes a variable. Its nodes stay, as errors, so that their wires are not lost.
    pub fn remove_variable(&mut self, name: &str) -> Option<Variable> {
        let index = self.variables.iter().position(|variable| variable.name == name)?;
        Some(self.variables.remove(index))
    }
}

impl Node {
    /// A node of the type at this menu path.
    pub fn new(id: NodeId, path: &str) -> Self {
        let (settings, values) = Default::default();
        Self { id, path: path.into(), settings, values, comment: String::new(), position: None }
    }

    /// Gives an input the value that it has while it is not wired.
    pub fn set_value(&mut self, pin: &str, value: impl Into<Value>) -> &mut Self {
        self.values.insert(pin.into(), value.into());
        self
    }

    /// Changes one of its [`settings`](Self::settings).
    pub fn set(&mut self, setting: &str, value: impl Into<Value>) -> &mut Self {
        self.settings.insert(setting.into(), value.into());
        self
    }
}

impl Socket {
    /// That pin of that node.
    pub fn new(node: NodeId, pin: &str) -> Self {
        Self { node, pin: pin.into() }
    }
}

impl fmt::Display for Socket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.node, self.pin)
    }
}

impl Link {
    /// A wire from an output to an input.
    pub fn new(from: Socket, to: Socket) -> Self {
        Self { from, to }
    }
}

impl Variable {
    /// One that starts as its type's zero.
    pub fn new(name: &str, ty: PinType, role: Role) -> Self {
        Self { name: name.into(), ty, value: Value::Null, role }
    }
}

impl Comment {
    /// One that has no place yet.
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), position: None, size: None }
    }
}
