//! Resolves a graph against a library, and finds all that is wrong with it.
//!
//! It goes on after a mistake, since an editor shows graphs that are half done. The compiler trusts what passes.

mod checks;
mod types;
mod unit;
mod variables;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::unit::{End, Resolved, Unit};
pub(crate) use self::variables::Variables;
use crate::names::{self, Names};
use crate::node_type::Object;
use crate::{Compiled, Graph, Library, Link, NodeId, NodeType, Pin, PinType, Problem, ProblemKind, compile, walk};

/// What a [`Library`] makes of a [`Graph`].
pub struct Analysis<'a> {
    pub(crate) library: &'a Library,
    /// The graphs that it uses as nodes, each before its users, and last the graph itself.
    pub(crate) units: Vec<Unit<'a>>,
}

ophan::opaque! { Analysis<'_>; }

impl<'a> Analysis<'a> {
    pub(crate) fn new(library: &'a Library, graph: &'a Graph) -> Self {
        let graphs: Vec<&Graph> = std::iter::once(graph).chain(library.graphs.values().map(|it| &**it)).collect();
        let index_of: FxHashMap<_, _> = library.graphs.keys().map(String::as_str).zip(1..).collect();
        let used = |index: usize| {
            graphs[index].nodes.iter().filter_map(|node| match &library.get(&node.path)?.object {
                Some(Object::Graph(name)) => index_of.get(name.as_str()).copied(),
                _ => None,
            })
        };
        let mut classes = Names::new(&library.reserved);
        let mut names_for = |graph: &Graph| {
            let class = classes.fresh(&names::capitalised(&names::identifier(&graph.name, "Graph")));
            (classes.fresh(&format!("{class}Step")), class)
        };
        let own_names = names_for(graph);
        let (mut units, mut done) = (Vec::<Unit>::new(), FxHashMap::<&str, usize>::default());
        for index in walk::reach([0], used) {
            let (step_type, class) = if index == 0 { own_names.clone() } else { names_for(graphs[index]) };
            let subgraph = |name: &str| done.get(name).map(|&at| &units[at]);
            let unit = Unit::new(library, graphs[index], class, step_type, &subgraph);
            done.insert(&graphs[index].name, units.len());
            units.push(unit);
        }
        Self { library, units }
    }

    pub(crate) fn own(&self) -> &Unit<'a> {
        self.units.last().expect("the graph itself is a unit")
    }

    fn resolved(&self, node: NodeId) -> Option<&Resolved> {
        let own = self.own();
        own.index_of.get(&node).map(|&index| &own.nodes[index]).filter(|node| node.is_known)
    }

    /// The errors, and then the warnings.
    pub fn problems(&self) -> &[Problem] {
        &self.own().problems
    }

    /// Those of one node.
    pub fn problems_of(&self, node: NodeId) -> impl Iterator<Item = &Problem> {
        self.problems().iter().filter(move |problem| problem.node() == Some(node))
    }

    /// Those that keep it from compiling.
    pub fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.problems().iter().filter(|problem| problem.is_error())
    }

    /// The type of a node, with the pins that its settings give it. Nothing if it or they are not known.
    pub fn node_type(&self, node: NodeId) -> Option<&NodeType> {
        self.resolved(node).map(|node| &*node.ty)
    }

    /// What a pin of that type carries at this node, where `Any` is what the node's wires and values have made it.
    pub fn pin_type(&self, node: NodeId, pin: &Pin) -> PinType {
        self.resolved(node)
            .and_then(|node| node.any.as_ref())
            .map_or_else(|| pin.ty.clone(), |any| pin.ty.with_any(any))
    }

    /// Whether [`Graph::connect`] would add this wire, or else why not.
    pub fn can_connect(&self, link: &Link) -> Result<(), Problem> {
        self.links_with(link.clone()).map(drop)
    }

    /// The graph's wires with this one, and without those that it replaces.
    pub(crate) fn links_with(&self, link: Link) -> Result<Vec<Link>, Problem> {
        let own = self.own();
        let (from, _) = own.ends(&link).map_err(|problem| {
            let broken = [link.from.node, link.to.node].into_iter().filter(|&node| self.resolved(node).is_none());
            let cause = || broken.flat_map(|node| self.problems_of(node)).next().cloned();
            problem.or_else(cause).expect("a node without pins has an error")
        })?;
        let is_flow = own.nodes[from.node].ty.outputs[from.pin].is_flow();
        let mut graph = own.graph.clone();
        graph.links.retain(|other| if is_flow { other.from != link.from } else { other.to != link.to });
        graph.links.push(link);
        let known: FxHashSet<_> = self.errors().map(Problem::to_string).collect();
        let is_new = |it: &&Problem| it.kind() != ProblemKind::MissingInput && !known.contains(&it.to_string());
        let refusal = self.library.analyze(&graph).errors().find(is_new).cloned();
        refusal.map_or(Ok(graph.links), Err)
    }

    /// The graph as AngelScript, or its first error.
    ///
    /// # Errors
    /// The first of its [`errors`](Self::errors), or that its code would be too large.
    pub fn compile(&self) -> Result<Compiled, Problem> {
        compile::compile(self, false)
    }

    /// The same with a call of [`Host::trace`](crate::Host::trace) for each node that runs and each value that it gives.
    pub fn compile_traced(&self) -> Result<Compiled, Problem> {
        compile::compile(self, true)
    }
}
