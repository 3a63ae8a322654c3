//! A type of node as a menu, a canvas or a reference shows it.

use std::fmt;

use crate::{NodeType, Pin};

/// The sections of the palette.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum Category {
    Event,
    FlowControl,
    Math,
    Logic,
    String,
    Variable,
    Entity,
    Physics,
    Input,
    Audio,
    Debug,
    /// A project's or a host's own nodes, and graphs.
    Custom,
    /// The other groups of the Script API.
    Other,
}

impl NodeType {
    /// Its place in the menu, which files know it by.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The last part of its path.
    pub fn title(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// What it does.
    pub fn description(&self) -> &str {
        &self.doc
    }

    /// Its section of the palette.
    pub fn category(&self) -> Category {
        match self.path.split('/').next().unwrap_or_default() {
            _ if self.is_custom => Category::Custom,
            "Event" => Category::Event,
            "Flow" => Category::FlowControl,
            "Math" | "Vector" | "Random" | "Quaternion" | "Color" => Category::Math,
            "Logic" => Category::Logic,
            "String" => Category::String,
            "Variable" | "Array" => Category::Variable,
            "Entity" | "Script" => Category::Entity,
            "Physics" => Category::Physics,
            "Input" => Category::Input,
            "Audio" => Category::Audio,
            "Debug" => Category::Debug,
            _ => Category::Other,
        }
    }

    /// The colour of its header: its own, or else its category's.
    pub fn color(&self) -> [f32; 3] {
        self.color.unwrap_or(match self.category() {
            Category::Event => [0.62, 0.16, 0.16],
            Category::FlowControl => [0.36, 0.36, 0.4],
            Category::Math => [0.22, 0.48, 0.24],
            Category::Logic => [0.52, 0.26, 0.2],
            Category::String => [0.54, 0.22, 0.48],
            Category::Variable => [0.16, 0.46, 0.46],
            Category::Entity => [0.16, 0.34, 0.6],
            Category::Physics => [0.6, 0.38, 0.12],
            Category::Input => [0.48, 0.46, 0.14],
            Category::Audio => [0.4, 0.24, 0.6],
            Category::Debug => [0.3, 0.36, 0.24],
            Category::Custom => [0.26, 0.26, 0.52],
            Category::Other => [0.22, 0.36, 0.46],
        })
    }

    /// Its inputs, flow before data. Those that depend on a node's settings are known to its graph's analysis.
    pub fn inputs(&self) -> &[Pin] {
        &self.inputs
    }

    /// Its outputs, likewise.
    pub fn outputs(&self) -> &[Pin] {
        &self.outputs
    }

    /// The keys that its nodes may have among their [`settings`](crate::Node::settings).
    pub fn settings(&self) -> &[&str] {
        &self.settings
    }
}

/// `NAME`, or `NAME: TYPE` with `?` after the name if it is optional.
impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            _ if self.is_flow() => f.write_str(&self.name),
            _ if self.is_required() => write!(f, "{}: {}", self.name, self.ty),
            _ => write!(f, "{}?: {}", self.name, self.ty),
        }
    }
}

/// `PATH {SETTINGS} (INPUTS) -> (OUTPUTS)`
impl fmt::Display for NodeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings =
            if self.settings.is_empty() { String::new() } else { format!(" {{{}}}", self.settings.join(", ")) };
        let [inputs, outputs] =
            [&self.inputs, &self.outputs].map(|pins| Vec::from_iter(pins.iter().map(Pin::to_string)).join(", "));
        write!(f, "{}{settings} ({inputs}) -> ({outputs})", self.path)
    }
}
