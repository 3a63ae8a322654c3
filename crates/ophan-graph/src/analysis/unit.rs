//! One graph, with its nodes' types looked up and its wires turned into indices.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Variables;
use crate::library::Settings;
use crate::names::Names;
use crate::node_type::{Kind, Object, Trigger};
use crate::problem::did_you_mean;
use crate::{Graph, Library, Link, Node, NodeId, NodeType, Pin, PinType, Problem, ProblemKind, Socket, walk};

const MAX_NODES: usize = 200_000;
/// Looking for a near name takes a while, and nobody reads more hints than this.
const MAX_HINTS: usize = 100;

/// One end of a wire: the index of a node, and that of an input or an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct End {
    pub node: usize,
    pub pin: usize,
}

pub(crate) struct Resolved {
    pub ty: Rc<NodeType>,
    /// If not, its type has no pins, and its wires are passed over.
    pub is_known: bool,
    pub is_pure: bool,
    /// What its `Any` pins are, if anything says.
    pub any: Option<PinType>,
    /// For each data input, the output that it is wired to.
    pub sources: Vec<Option<End>>,
    /// For each data input without a wire, its value as code.
    pub constants: Vec<Option<String>>,
    /// For each output, an input that it is wired to. A flow output has no other.
    pub targets: Vec<Option<End>>,
}

pub(crate) struct Unit<'a> {
    pub graph: &'a Graph,
    pub class: String,
    /// The enum of the places at which its flows wait.
    pub step_type: String,
    pub variables: Variables<'a>,
    /// The names that its class has used so far.
    pub names: Names<'a>,
    /// In the order of the graph's.
    pub nodes: Vec<Resolved>,
    pub index_of: FxHashMap<NodeId, usize>,
    pub problems: Vec<Problem>,
    /// Whether a run from its entry can take more than one frame.
    pub entry_waits: bool,
}

type Subgraphs<'s, 'a> = &'s dyn Fn(&str) -> Option<&'s Unit<'a>>;

impl Resolved {
    fn new(ty: Option<Rc<NodeType>>) -> Self {
        let is_known = ty.is_some();
        let ty = ty.unwrap_or_else(|| Rc::new(NodeType::pure("")));
        Self {
            is_known,
            is_pure: matches!(ty.kind, Kind::Pure | Kind::Either),
            any: None,
            sources: vec![None; ty.inputs.len()],
            constants: vec![None; ty.inputs.len()],
            targets: vec![None; ty.outputs.len()],
            ty,
        }
    }

    pub fn type_of(&self, pin: &Pin) -> PinType {
        pin.ty.with_any(&self.any_or_fallback())
    }

    pub fn any_or_fallback(&self) -> PinType {
        self.any.clone().unwrap_or_else(|| self.ty.family.fallback())
    }

    pub fn trigger(&self) -> Option<&Trigger> {
        if let Kind::Event(trigger) = &self.ty.kind { Some(trigger) } else { None }
    }

    /// The nodes that its data inputs are wired to.
    pub fn upstream(&self) -> impl Iterator<Item = usize> {
        self.sources.iter().flatten().map(|source| source.node)
    }

    /// Where each exit of one of its flow inputs leads.
    pub fn exits(&self, input: usize) -> impl Iterator<Item = Option<End>> {
        self.ty.actions[input].exits.iter().map(|exit| self.targets[exit.output])
    }
}

impl<'a> Unit<'a> {
    pub fn new(
        library: &'a Library,
        graph: &'a Graph,
        class: String,
        step_type: String,
        subgraphs: Subgraphs<'_, 'a>,
    ) -> Self {
        let (mut names, mut problems) = (Names::new(&library.reserved), Vec::new());
        names.fresh(&class);
        names.fresh(&step_type);
        let variables = Variables::new(&graph.variables, &mut names, library, &mut problems);
        let mut unit = Self {
            graph,
            class,
            step_type,
            variables,
            names,
            nodes: Vec::new(),
            index_of: FxHashMap::default(),
            problems,
            entry_waits: false,
        };
        if graph.nodes.len() > MAX_NODES {
            unit.problems.push(Problem::new(ProblemKind::TooLarge, format!("a graph can have {MAX_NODES} nodes")));
            return unit;
        }
        for node in &graph.nodes {
            unit.add_node(library, node, subgraphs);
        }
        unit.add_links();
        unit.check_cycles();
        unit.resolve_types(library);
        unit.check_flow();
        unit.entry_waits = unit.entries().first().is_some_and(|&entry| unit.waits_after(entry));
        unit.problems.sort_by_key(|problem| (!problem.is_error(), problem.node()));
        unit
    }

    fn add_node(&mut self, library: &Library, node: &Node, subgraphs: Subgraphs<'_, 'a>) {
        let ty = if *self.index_of.entry(node.id).or_insert(self.nodes.len()) == self.nodes.len() {
            self.type_of(library, node, subgraphs)
        } else {
            Err(Problem::new(ProblemKind::Duplicate, format!("duplicate id: another node has the id {}", node.id)))
        };
        let ty = ty.map_err(|problem| self.problems.push(problem.at(node))).ok();
        self.nodes.push(Resolved::new(ty));
    }

    fn type_of(&self, library: &Library, node: &Node, subgraphs: Subgraphs<'_, 'a>) -> Result<Rc<NodeType>, Problem> {
        let ty = library.shared(&node.path).ok_or_else(|| {
            let hint = self.type_hint(&node.path, library);
            Problem::new(ProblemKind::UnknownNode, format!("unknown node type `{}`{hint}", node.path))
        })?;
        if let Some(key) = node.settings.keys().find(|key| !ty.settings.contains(&key.as_str())) {
            let hint = match ty.inputs.iter().any(|pin| pin.name == *key) {
                true => "; the value of an input belongs in `values`".into(),
                false => {
                    self.hint(key, ["values", "position", "comment"].into_iter().chain(ty.settings.iter().copied()))
                }
            };
            return Err(Problem::new(ProblemKind::BadSetting, format!("unknown key `{key}`{hint}")));
        }
        let Some(specialise) = ty.specialise else { return Ok(ty.clone()) };
        let subgraph = if let Some(Object::Graph(name)) = &ty.object { subgraphs(name) } else { None };
        specialise(NodeType::clone(ty), &Settings { node, library, variables: &self.variables, subgraph }).map(Rc::new)
    }

    fn hint<'n>(&self, given: &str, known: impl IntoIterator<Item = &'n str>) -> String {
        if self.problems.len() < MAX_HINTS { did_you_mean(given, known) } else { String::new() }
    }

    /// A type is also known by its title alone, and an event by the name of its callback.
    fn type_hint(&self, given: &str, library: &Library) -> String {
        let title = given.rsplit('/').next().unwrap_or(given).trim();
        let is_meant = |ty: &&NodeType| {
            ty.title().eq_ignore_ascii_case(title)
                || matches!(ty.kind, Kind::Event(Trigger::Callback(method)) if method.eq_ignore_ascii_case(title))
        };
        match library.types().take_while(|_| self.problems.len() < MAX_HINTS).find(is_meant) {
            Some(ty) => format!("; did you mean `{}`?", ty.path()),
            None => self.hint(given, library.types().map(NodeType::path)),
        }
    }

    /// The output and the input that a wire joins. There is no problem if a node's own error explains the failure.
    pub fn ends(&self, link: &Link) -> Result<(End, End), Option<Problem>> {
        let (from, to) = (self.end(link, &link.from, true)?, self.end(link, &link.to, false)?);
        let (output, input) = (&self.nodes[from.node].ty.outputs[from.pin], &self.nodes[to.node].ty.inputs[to.pin]);
        if output.is_flow() == input.is_flow() {
            return Ok((from, to));
        }
        let message = format!("type mismatch: a wire from `{}` cannot join a flow pin and a data pin", link.from);
        Err(Some(Problem::new(ProblemKind::TypeMismatch, message).at_pin(&self.graph.nodes[to.node], &input.name)))
    }

    fn end(&self, link: &Link, socket: &Socket, is_output: bool) -> Result<End, Option<Problem>> {
        let Some(&node) = self.index_of.get(&socket.node) else {
            let message = format!("the link from `{}` to `{}` names unknown node {}", link.from, link.to, socket.node);
            return Err(Some(Problem::new(ProblemKind::UnknownNode, message)));
        };
        let Resolved { ty, is_known, .. } = &self.nodes[node];
        let pins = if is_output { &ty.outputs } else { &ty.inputs };
        let pin = pins.iter().position(|pin| pin.name == socket.pin);
        pin.map(|pin| End { node, pin }).ok_or_else(|| is_known.then(|| self.unknown_pin(node, &socket.pin, is_output)))
    }

    pub(super) fn unknown_pin(&self, node: usize, name: &str, is_output: bool) -> Problem {
        let NodeType { inputs, outputs, .. } = &*self.nodes[node].ty;
        let (side, pins, others) = if is_output { ("output", outputs, inputs) } else { ("input", inputs, outputs) };
        let hint = match others.iter().any(|pin| pin.name == name) {
            true => "; a link leads from an output to an input".into(),
            false => self.hint(name, pins.iter().map(Pin::name)),
        };
        let message = format!("unknown pin: the node has no such {side}{hint}");
        Problem::new(ProblemKind::UnknownPin, message).at_pin(&self.graph.nodes[node], name)
    }

    fn add_links(&mut self) {
        // A merge of two edits can repeat a line, which is still one wire.
        let mut seen = FxHashSet::default();
        for link in self.graph.links.iter().filter(|&link| seen.insert(link)) {
            let problem = match self.ends(link) {
                Ok((from, to)) => self.add_link(link, from, to),
                Err(problem) => problem,
            };
            self.problems.extend(problem);
        }
    }

    fn add_link(&mut self, link: &Link, from: End, to: End) -> Option<Problem> {
        let is_flow = self.nodes[to.node].ty.inputs[to.pin].is_flow();
        let other_target = self.nodes[from.node].targets[from.pin].replace(to);
        let (message, node, socket) = if is_flow {
            self.nodes[to.node].is_pure = false;
            other_target?;
            ("two wires leave this flow output; use `Flow/Sequence` to order them", from.node, &link.from)
        } else {
            self.nodes[to.node].sources[to.pin].replace(from)?;
            ("two wires lead into this data input", to.node, &link.to)
        };
        Some(Problem::new(ProblemKind::TooManyWires, message).at_pin(&self.graph.nodes[node], &socket.pin))
    }

    /// The indices of its event nodes, in the order of their ids.
    pub fn events(&self) -> Vec<usize> {
        let mut events: Vec<_> = (0..self.nodes.len()).filter(|&node| self.nodes[node].trigger().is_some()).collect();
        events.sort_by_key(|&node| self.graph.nodes[node].id);
        events
    }

    pub fn entries(&self) -> Vec<usize> {
        self.events().into_iter().filter(|&node| self.nodes[node].trigger() == Some(&Trigger::Entry)).collect()
    }

    /// The nodes that the flow from these events can enter, and by which of their inputs.
    pub fn flow_from(&self, events: impl IntoIterator<Item = usize>) -> Vec<End> {
        let count = self.nodes.len();
        let end = |vertex: usize| End { node: vertex % count, pin: vertex / count };
        let next =
            |vertex| self.nodes[end(vertex).node].exits(end(vertex).pin).flatten().map(|to| to.pin * count + to.node);
        walk::reach(events, next).into_iter().map(end).collect()
    }

    pub fn waits_after(&self, event: usize) -> bool {
        self.flow_from([event]).iter().any(|end| self.nodes[end.node].ty.actions[end.pin].waits())
    }
}
