//! Orders things after those that they depend on.

pub(super) struct Order {
    /// Every node, each after all that it has an edge to, apart from the edges in `cycles`.
    pub nodes: Vec<usize>,
    /// The edges that close a cycle, as a node and a position in its list.
    pub cycles: Vec<(usize, usize)>,
}

/// A depth-first search with its own stack, since a script decides how long the chains are.
pub(super) fn dependencies_first(edges: &[Vec<usize>]) -> Order {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        Open,
        Done,
    }
    let mut order = Order { nodes: Vec::new(), cycles: Vec::new() };
    let mut states = vec![State::New; edges.len()];
    let mut path = Vec::new();
    for root in 0..edges.len() {
        if states[root] == State::New {
            path.push((root, 0));
        }
        while let Some((node, position)) = path.pop() {
            let Some(&next) = edges[node].get(position) else {
                states[node] = State::Done;
                order.nodes.push(node);
                continue;
            };
            states[node] = State::Open;
            path.push((node, position + 1));
            match states[next] {
                State::New => path.push((next, 0)),
                State::Open => order.cycles.push((node, position)),
                State::Done => {}
            }
        }
    }
    order
}
