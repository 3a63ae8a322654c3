//! The types of node that a graph can use.

mod bindings;
mod events;
mod flow;
mod game;
mod maths;
mod scripts;
mod settings;
mod subgraph;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ophan::Engine;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::bindings::is_script_api;
pub(crate) use self::events::{CALLBACKS, ENTRY};
pub(crate) use self::settings::Settings;
use crate::literal::Constants;
use crate::node_type::{Kind, Trigger};
use crate::problem::did_you_mean;
use crate::{Analysis, Graph, NodeType, PinType, names};

/// The built-in nodes, one for each bound function, and those that a host or a project adds.
#[derive(Clone, Debug)]
pub struct Library {
    types: BTreeMap<String, Rc<NodeType>>,
    pub(crate) graphs: BTreeMap<String, Rc<Graph>>,
    events: BTreeMap<String, Vec<PinType>>,
    structures: BTreeSet<String>,
    /// The bases and interfaces of each script class that a pin can hold.
    supertypes: FxHashMap<String, Vec<String>>,
    pub(crate) constants: Constants,
    /// What generated code may need to name, and so no variable can be called.
    pub(crate) reserved: FxHashSet<String>,
}

impl Library {
    /// The built-in nodes, and a node `Group/Function` for each function that the host has bound to this engine.
    ///
    /// Some built-in nodes call the Script API of a game, and compile only where that is bound.
    pub fn new(engine: &Engine) -> Self {
        let mut library = Self {
            types: BTreeMap::new(),
            graphs: BTreeMap::new(),
            events: BTreeMap::new(),
            structures: BTreeSet::new(),
            supertypes: FxHashMap::default(),
            constants: Constants::new(),
            reserved: names::reserved(),
        };
        library.add_bindings(&engine.bindings());
        let built_in = [events::nodes(), flow::nodes(), maths::nodes(), values::nodes(), game::nodes(&library)];
        built_in.into_iter().flatten().for_each(|ty| library.insert(ty));
        library
    }

    /// Adds a host's own node, in the place of any other with its path.
    pub fn register(&mut self, mut ty: NodeType) {
        ty.is_custom = true;
        self.insert(ty);
    }

    fn insert(&mut self, ty: NodeType) {
        self.reserved.extend(ty.free_words().map(String::from));
        if let Kind::Event(Trigger::Callback(method)) = ty.kind {
            self.reserved.insert(method.into());
            self.reserved.extend(ty.outputs.iter().filter(|pin| !pin.is_flow()).map(|pin| pin.name.clone()));
        }
        self.types.insert(ty.path.clone(), Rc::new(ty));
    }

    /// Lets graphs hear and emit the typed event of this name.
    pub fn add_event(&mut self, name: &str, arguments: Vec<PinType>) {
        self.reserved.extend((0..arguments.len()).map(settings::argument_name));
        self.events.insert(name.into(), arguments);
    }

    /// Lets other graphs use this one as the node `Graph/NAME`, in the place of any other of its name.
    pub fn add_graph(&mut self, graph: Graph) {
        self.register(subgraph::node(&graph));
        self.graphs.insert(graph.name.clone(), Rc::new(graph));
    }

    /// Finds a type by its menu path.
    pub fn get(&self, path: &str) -> Option<&NodeType> {
        self.shared(path).map(Rc::as_ref)
    }

    pub(crate) fn shared(&self, path: &str) -> Option<&Rc<NodeType>> {
        self.types.get(path)
    }

    /// All types, sorted by path.
    pub fn types(&self) -> impl Iterator<Item = &NodeType> {
        self.types.values().map(Rc::as_ref)
    }

    /// Finds the pins of a graph's nodes, and its problems.
    pub fn analyze<'a>(&'a self, graph: &'a Graph) -> Analysis<'a> {
        Analysis::new(self, graph)
    }

    /// Whether a wire can lead from an output of one type to an input of another.
    ///
    /// Numbers convert as in an assignment, an entity to and from its id, a handle to its bases, and all to a string.
    pub fn converts(&self, from: &PinType, to: &PinType) -> bool {
        match (from, to) {
            _ if from == to => true,
            (PinType::Execution, _) | (_, PinType::Execution) => false,
            (PinType::Any, _) | (_, PinType::Any | PinType::String) | (PinType::UInt, PinType::Entity) => true,
            (PinType::Handle(class), PinType::Handle(base)) => {
                class.is_empty() || base.is_empty() || self.supertypes.get(class).is_some_and(|it| it.contains(base))
            }
            (
                _,
                PinType::Bool
                | PinType::Int
                | PinType::Int64
                | PinType::Float
                | PinType::Double
                | PinType::Vector2
                | PinType::Vector3
                | PinType::Entity,
            ) if from.is_public_value() => true,
            _ => (from.is_number() || *from == PinType::Entity) && to.is_number(),
        }
    }

    /// Refuses a type that a variable cannot have.
    pub(crate) fn check_type(&self, ty: &PinType) -> Result<(), String> {
        match ty.innermost() {
            PinType::Execution | PinType::Any => Err(format!("`{ty}` is not the type of a value")),
            PinType::Structure(name) if !self.structures.contains(name) => {
                let known = PinType::names().chain(self.structures.iter().map(String::as_str));
                Err(format!("unknown type `{name}`{}", did_you_mean(name, known)))
            }
            _ => Ok(()),
        }
    }
}
