//! Orders things after those that they depend on.

/// Bounds the work for each cycle.
const SEARCHED_EDGES: usize = 64;

pub(super) struct Order {
    /// Every node, each after all that it has an edge to, apart from the closing edges of `cycles`.
    pub nodes: Vec<usize>,
    pub cycles: Vec<Cycle>,
}

/// A node, and a position in its list of edges.
pub(super) type Edge = (usize, usize);

pub(super) struct Cycle {
    /// Without this edge, `nodes` is in order.
    pub closing: Edge,
    /// The edge that was written last, among the cycle's last few.
    pub latest: Edge,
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
                State::Open => {
                    let recent = path.iter().rev().take(SEARCHED_EDGES).map(|&(node, following)| (node, following - 1));
                    let inside =
                        recent.clone().position(|(node, _)| node == next).map_or(SEARCHED_EDGES, |last| last + 1);
                    order.cycles.push(Cycle {
                        closing: (node, position),
                        latest: recent.take(inside).max().unwrap_or((node, position)),
                    });
                }
                State::Done => {}
            }
        }
    }
    order
}
