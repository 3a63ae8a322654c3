//! What the graphs of a running game have done lately.

use std::collections::BTreeMap;

use ophan_graph::{NodeId, TraceEvent};
use rustc_hash::FxHashMap;

/// How many frames a node takes to go dark, so that one which ran once can be seen.
const AFTERGLOW: u64 = 45;

/// The instances of a graph share one trace.
#[derive(Default)]
pub struct Traces {
    /// The frame that the game is in.
    pub frame: u64,
    /// By the path of the graph.
    graphs: FxHashMap<String, FxHashMap<NodeId, NodeTrace>>,
}

#[derive(Default)]
struct NodeTrace {
    frame: u64,
    outputs: BTreeMap<String, String>,
}

/// One graph's part of the [`Traces`].
#[derive(Clone, Copy, Default)]
pub struct Trace<'a> {
    frame: u64,
    nodes: Option<&'a FxHashMap<NodeId, NodeTrace>>,
}

impl Traces {
    pub fn record(&mut self, path: &str, event: &TraceEvent) {
        let node = self.graphs.entry(path.into()).or_default().entry(event.node).or_default();
        node.frame = self.frame;
        node.outputs.extend(event.output.clone());
    }

    pub fn of(&self, path: &str) -> Trace<'_> {
        Trace { frame: self.frame, nodes: self.graphs.get(path) }
    }
}

impl<'a> Trace<'a> {
    /// From 1 for a node that has just run, to 0.
    pub fn glow(self, node: NodeId) -> f32 {
        let age = self.nodes.and_then(|nodes| nodes.get(&node)).map_or(AFTERGLOW, |node| self.frame - node.frame);
        AFTERGLOW.saturating_sub(age) as f32 / AFTERGLOW as f32
    }

    /// What an output gave last.
    pub fn value(self, node: NodeId, pin: &str) -> Option<&'a str> {
        self.nodes?.get(&node)?.outputs.get(pin).map(String::as_str)
    }
}
