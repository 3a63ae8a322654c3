//! A graph that is being edited, and what can be done to it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use eframe::egui::{Pos2, Vec2};
use ophan_graph::{Compiled, Graph, Library, Link, Node, NodeId, Problem, Socket, Value};
use rustc_hash::FxHashMap;

use super::cards::{Card, Cards, Side, arrange};

const ENTRY: &str = "Event/Entry";

pub struct Draft {
    graph: Graph,
    library: Rc<Library>,
    pub deck: Cards,
    pub selection: BTreeSet<NodeId>,
    compiled: OnceCell<Result<Compiled, Problem>>,
    is_edited: bool,
}

impl Draft {
    pub fn new(graph: Graph, library: Rc<Library>) -> Self {
        let (deck, selection, compiled) = Default::default();
        let mut draft = Self { graph: Graph::default(), library, deck, selection, compiled, is_edited: false };
        draft.replace(graph);
        draft
    }

    /// Takes over what the file now says.
    pub fn replace(&mut self, mut graph: Graph) {
        arrange(&mut graph);
        (self.graph, self.is_edited) = (graph, false);
        self.analyze();
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn library(&self) -> &Library {
        &self.library
    }

    pub fn use_library(&mut self, library: Rc<Library>) {
        if !Rc::ptr_eq(&library, &self.library) {
            self.library = library;
            self.analyze();
        }
    }

    pub fn compiled(&self) -> &Result<Compiled, Problem> {
        self.compiled.get_or_init(|| self.library.analyze(&self.graph).compile())
    }

    pub fn is_edited(&self) -> bool {
        self.is_edited
    }

    /// The text of the file, if there were edits since this was last asked.
    pub fn take_text(&mut self) -> Option<String> {
        std::mem::take(&mut self.is_edited).then(|| self.graph.to_json())
    }

    fn analyze(&mut self) {
        self.deck = Cards::new(&self.graph, &self.library, &self.deck);
        self.selection.retain(|&id| self.deck.index(id).is_some());
        self.compiled.take();
    }

    pub fn edit<R>(&mut self, change: impl FnOnce(&mut Graph) -> R) -> R {
        let before = self.graph.clone();
        let outcome = change(&mut self.graph);
        if self.graph != before {
            self.is_edited = true;
            self.analyze();
        }
        outcome
    }

    pub fn edit_node(&mut self, id: NodeId, change: impl FnOnce(&mut Node)) {
        self.edit(|graph| graph.node_mut(id).map(change));
    }

    pub fn selected(&self) -> impl Iterator<Item = &Card> {
        self.selection.iter().filter_map(|&id| self.deck.get(id))
    }

    /// This changes nothing that an analysis finds, so a drag costs none.
    pub fn move_selection(&mut self, by: Vec2) {
        for index in Vec::from_iter(self.selection.iter().filter_map(|&id| self.deck.index(id))) {
            self.deck.cards[index].position += by;
            self.graph.nodes[index].position = Some(self.deck.cards[index].position.round().into());
            self.is_edited = true;
        }
    }

    /// Adds a node, and selects it.
    pub fn add(&mut self, path: &str, variable: Option<&str>, at: Pos2) -> NodeId {
        let id = self.edit(|graph| {
            let node = graph.add_node(path);
            node.position = Some(at.round().into());
            node.settings.extend(variable.map(|name| ("variable".into(), name.into())));
            node.id
        });
        self.selection = [id].into();
        id
    }

    /// Gives each input that has neither wire nor value what its field shows.
    pub fn fill_in(&mut self, id: NodeId) {
        let inputs = self.deck.get(id).into_iter().flat_map(|card| &card.ports[Side::Input as usize]);
        let missing = inputs.filter(|port| port.is_required && !port.is_wired && !port.is_generic);
        let zeros = missing.filter_map(|port| Some((port.name.clone(), super::values::zero(&port.ty)?)));
        let zeros: Vec<(String, Value)> = zeros.collect();
        self.edit_node(id, |node| node.values.extend(zeros));
    }

    pub fn connect(&mut self, link: Link) -> Result<(), Problem> {
        let library = self.library.clone();
        self.edit(|graph| graph.connect(&library, link))
    }

    /// Wires a pin to the first of a node's own that suits it.
    pub fn connect_to_any(&mut self, side: Side, socket: &Socket, node: NodeId) {
        let ports = self.deck.get(node).into_iter().flat_map(|card| &card.ports[1 - side as usize]);
        let link = |other| match side {
            Side::Output => Link::new(socket.clone(), other),
            Side::Input => Link::new(other, socket.clone()),
        };
        let links: Vec<_> = ports.map(|port| link(Socket::new(node, &port.name))).collect();
        links.into_iter().any(|link| self.connect(link).is_ok());
    }

    pub fn disconnect(&mut self, side: Side, socket: &Socket) {
        self.edit(|graph| graph.links.retain(|link| socket != if side == Side::Input { &link.to } else { &link.from }));
    }

    pub fn delete_selection(&mut self) {
        let doomed = std::mem::take(&mut self.selection);
        self.edit(|graph| {
            graph.nodes.retain(|node| !doomed.contains(&node.id));
            graph.links.retain(|link| !doomed.contains(&link.from.node) && !doomed.contains(&link.to.node));
        });
    }

    /// The selected nodes, the wires between them and the variables that they use.
    pub fn copy(&self) -> Graph {
        let mut part = self.graph.clone();
        part.comments.clear();
        part.nodes.retain(|node| self.selection.contains(&node.id));
        part.links.retain(|link| self.selection.contains(&link.from.node) && self.selection.contains(&link.to.node));
        let used: Vec<_> = part.nodes.iter().filter_map(|node| node.settings.get("variable")).collect();
        part.variables.retain(|variable| used.iter().any(|name| **name == *variable.name));
        part
    }

    /// Adds another graph's nodes with their top left corner at a point, and selects them.
    pub fn paste(&mut self, mut part: Graph, at: Pos2) {
        arrange(&mut part);
        let has_entry = self.graph.nodes.iter().any(|node| node.path == ENTRY);
        part.nodes.retain(|node| !(has_entry && node.path == ENTRY));
        let position = |node: &Node| Pos2::from(node.position.unwrap_or_default());
        let corner = part.nodes.iter().map(position).reduce(Pos2::min).unwrap_or_default();
        let mut new_ids = FxHashMap::default();
        self.edit(|graph| {
            for mut node in part.nodes {
                let copy = graph.add_node(&node.path);
                new_ids.insert(std::mem::replace(&mut node.id, copy.id), copy.id);
                node.position = Some((at + (position(&node) - corner)).round().into());
                *copy = node;
            }
            let moved = |socket: &Socket| Some(Socket::new(*new_ids.get(&socket.node)?, &socket.pin));
            graph.links.extend(part.links.iter().filter_map(|it| Some(Link::new(moved(&it.from)?, moved(&it.to)?))));
            for variable in part.variables {
                graph.add_variable(variable);
            }
        });
        self.selection = new_ids.into_values().collect();
    }
}
