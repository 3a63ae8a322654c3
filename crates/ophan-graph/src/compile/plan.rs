//! What is decided about a whole graph before any of it is written.
//!
//! An edge of the flow is a *call* if the flow comes back from it, as from a loop's body, and a *jump* if not.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{End, Unit};
use crate::node_type::Shape;
use crate::walk;

/// A calculation that several nodes need is repeated for each of them up to this many nodes, and is a method beyond.
const LARGEST_REPEATED: usize = 48;

pub(super) struct Plan {
    /// The flow inputs that an event leads to, and the events themselves.
    vertex_of: FxHashMap<End, usize>,
    predecessors: Vec<Vec<usize>>,
    component: Vec<Option<usize>>,
    /// By component: whether more than one event or call leads into it.
    is_shared: Vec<bool>,
    needs_machine: Vec<bool>,
    /// By node: whether it is a pure one that a method evaluates when asked.
    is_on_demand: Vec<bool>,
    /// The outputs of events and loops that are read where a local variable would not be seen.
    escaping: FxHashSet<End>,
}

/// What writing a class has shown that its plan lacks.
#[derive(Default)]
pub(super) struct Findings {
    pub escaping: Vec<End>,
    /// Where the flows start that have no structured form.
    pub irreducible: Vec<End>,
}

#[derive(Clone, Copy, PartialEq)]
enum Users {
    None,
    One(usize),
    Many,
}

impl Users {
    fn add(&mut self, other: Self) {
        *self = match (*self, other) {
            (Self::None, users) | (users, Self::None) => users,
            (ours, theirs) if ours == theirs => ours,
            _ => Self::Many,
        };
    }
}

/// Where each wired exit of a flow input leads, and whether it is a call.
fn edges(unit: &Unit, from: End) -> Vec<(End, bool)> {
    let node = &unit.nodes[from.node];
    let wired: Vec<_> = node.exits(from.pin).enumerate().filter_map(|(exit, to)| Some((exit, to?))).collect();
    let is_call = |exit| match node.ty.actions[from.pin].shape {
        Shape::Choice => false,
        Shape::Sequence => wired.last().is_some_and(|&(last, _)| exit != last),
        Shape::Loop { .. } => exit == 0,
    };
    wired.iter().map(|&(exit, to)| (to, is_call(exit))).collect()
}

impl Plan {
    pub fn new(unit: &Unit) -> Self {
        // In reverse postorder, so that the first member of a component comes after those of all that lead to it.
        let inputs: Vec<_> = unit.flow_from(unit.events()).into_iter().rev().collect();
        let vertex_of: FxHashMap<_, _> = inputs.iter().copied().zip(0..).collect();
        let edges: Vec<Vec<_>> = inputs
            .iter()
            .map(|&from| edges(unit, from).iter().map(|(to, is_call)| (vertex_of[to], *is_call)).collect())
            .collect();
        let pairs = edges.iter().enumerate().flat_map(|(from, edges)| edges.iter().map(move |&(to, _)| (from, to)));
        let predecessors = walk::predecessors(inputs.len(), pairs);
        let component = walk::components(&Vec::from_iter(0..inputs.len()), &predecessors);
        let mut plan = Self {
            is_shared: shared_components(&edges, &component),
            needs_machine: vec![false; inputs.len()],
            is_on_demand: on_demand(unit, &inputs),
            escaping: FxHashSet::default(),
            vertex_of,
            predecessors,
            component,
        };
        let waits = |vertex: usize| unit.nodes[inputs[vertex].node].ty.actions[inputs[vertex].pin].waits();
        let reenters = |from: usize| {
            edges[from].iter().any(|&(to, is_call)| is_call && plan.component[to] == plan.component[from])
        };
        let heavy: Vec<_> = (0..inputs.len()).filter(|&vertex| waits(vertex) || reenters(vertex)).collect();
        plan.require_machine(heavy);
        plan
    }

    fn require_machine(&mut self, vertices: Vec<usize>) {
        for vertex in walk::reach(vertices, |vertex| self.predecessors[vertex].iter().copied()) {
            self.needs_machine[vertex] = true;
        }
    }

    /// Says whether the class must be written again.
    pub fn revise(&mut self, findings: Findings) -> bool {
        let is_wrong = !findings.escaping.is_empty() || !findings.irreducible.is_empty();
        self.escaping.extend(findings.escaping);
        self.require_machine(findings.irreducible.iter().map(|end| self.vertex_of[end]).collect());
        is_wrong
    }

    /// Whether the flow from here can wait, come back to a call that is under way, or has no structured form.
    pub fn needs_machine(&self, input: End) -> bool {
        self.needs_machine[self.vertex_of[&input]]
    }

    /// Whether this edge enters a flow that others enter too, which is then written once, as a method.
    pub fn enters_method(&self, from: End, to: End) -> bool {
        let [source, target] = [from, to].map(|end| self.component[self.vertex_of[&end]]);
        source != target && target.is_some_and(|it| self.is_shared[it]) && !self.needs_machine(to)
    }

    pub fn is_on_demand(&self, node: usize) -> bool {
        self.is_on_demand[node]
    }

    pub fn escapes(&self, output: End) -> bool {
        self.escaping.contains(&output)
    }
}

fn shared_components(edges: &[Vec<(usize, bool)>], component: &[Option<usize>]) -> Vec<bool> {
    let mut vertices: Vec<_> = component.iter().flatten().copied().zip(0..).collect();
    vertices.sort_unstable();
    let (mut users, mut calls) = (vec![Users::None; edges.len()], edges.len()..);
    for (own, vertex) in vertices {
        let owner = if let Users::One(owner) = users[own] { owner } else { own };
        for &(to, is_call) in &edges[vertex] {
            if let Some(target) = component[to].filter(|&target| target != own) {
                users[target].add(Users::One(if is_call { calls.next().unwrap_or(owner) } else { owner }));
            }
        }
    }
    users.into_iter().map(|users| users == Users::Many).collect()
}

/// The pure nodes that a lazy node may or may not ask for, and those that would be written out too often.
fn on_demand(unit: &Unit, inputs: &[End]) -> Vec<bool> {
    let nodes = &unit.nodes;
    let pure_sources = |node: usize| nodes[node].upstream().filter(|&source| nodes[source].is_pure);
    let order = walk::reach(inputs.iter().map(|input| input.node), pure_sources);
    let mut sizes = vec![0usize; nodes.len()];
    for &node in &order {
        sizes[node] = pure_sources(node).fold(1, |size, source| sizes[source].saturating_add(size));
    }
    let (mut users, mut is_on_demand) = (vec![Users::None; nodes.len()], vec![false; nodes.len()]);
    for &node in order.iter().rev() {
        let is_pure = nodes[node].is_pure;
        is_on_demand[node] |= is_pure && users[node] == Users::Many && sizes[node] > LARGEST_REPEATED;
        let user = if is_pure { users[node] } else { Users::One(node) };
        for source in pure_sources(node) {
            users[source].add(user);
            is_on_demand[source] |= is_on_demand[node] || nodes[node].ty.is_lazy();
        }
    }
    is_on_demand
}
