//! The checks of a graph's shape: cycles of data, and flows that lead nowhere or that nothing leads to.

use rustc_hash::FxHashSet;

use super::Unit;
use crate::{Problem, ProblemKind, walk};

/// How many nodes of a cycle its message names.
const LONGEST_PATH_SHOWN: usize = 32;

impl Unit<'_> {
    /// A flow node keeps its outputs, so only pure nodes can form a cycle.
    pub(super) fn check_cycles(&mut self) {
        let (nodes, mut cycles, mut blamed) = (&self.nodes, Vec::new(), FxHashSet::default());
        let pure_sources = |node: usize| nodes[node].upstream().filter(|&source| nodes[source].is_pure);
        walk::postorder((0..nodes.len()).filter(|&node| nodes[node].is_pure), pure_sources, |path| {
            cycles.extend(blamed.insert(path[0]).then(|| self.cycle(path)));
        });
        self.problems.extend(cycles);
    }

    /// Each node of the path reads the next, and the last reads the first.
    fn cycle(&self, path: &[usize]) -> Problem {
        let name = |&node: &usize| format!("{} ({})", self.graph.nodes[node].id, self.graph.nodes[node].path);
        let mut steps: Vec<_> =
            path[..1].iter().chain(path[1..].iter().rev()).take(LONGEST_PATH_SHOWN).map(name).collect();
        steps.extend((path.len() > LONGEST_PATH_SHOWN).then(|| format!("{} more", path.len() - LONGEST_PATH_SHOWN)));
        steps.push(name(&path[0]));
        let (first, second) = (&self.nodes[path[0]], path[1 % path.len()]);
        let input = first.sources.iter().position(|source| source.is_some_and(|it| it.node == second)).unwrap_or(0);
        Problem::new(ProblemKind::Cycle, format!("data cycle: {}", steps.join(" -> ")))
            .at_pin(&self.graph.nodes[path[0]], &first.ty.inputs[input].name)
    }

    pub(super) fn check_flow(&mut self) {
        let mut problems = Vec::new();
        for entry in self.entries().into_iter().skip(1) {
            let problem = Problem::new(ProblemKind::Duplicate, "a graph has only one entry");
            problems.push(problem.at(&self.graph.nodes[entry]));
        }
        let running = self.flow_from(self.events()).into_iter().map(|end| end.node);
        let pure_sources = |node: usize| self.nodes[node].upstream().filter(|&source| self.nodes[source].is_pure);
        let reached = FxHashSet::from_iter(walk::reach(running, pure_sources));
        // A wire that could not be followed would make all that lies behind it look unreachable or unwired.
        let is_whole =
            self.problems.iter().all(|it| !matches!(it.kind(), ProblemKind::UnknownNode | ProblemKind::UnknownPin))
                && self.nodes.iter().all(|node| node.is_known);
        let wired: FxHashSet<_> = self.graph.links.iter().map(|link| (link.from.node, &link.from.pin)).collect();
        for (index, (resolved, node)) in self.nodes.iter().zip(&self.graph.nodes).enumerate() {
            let is_idle_call = resolved.is_pure && resolved.exits(0).flatten().next().is_some();
            if is_whole && (is_idle_call || !reached.contains(&index)) {
                problems.push(Problem::new(ProblemKind::Unreachable, "unreachable: no event leads to it").at(node));
            }
            let outputs = resolved.ty.outputs.iter().filter(|pin| pin.is_flow() && !resolved.is_pure);
            for pin in outputs.filter(|pin| !wired.contains(&(node.id, &pin.name))) {
                let problem = Problem::new(ProblemKind::UnwiredFlow, "unwired flow output: the path ends here");
                problems.push(problem.at_pin(node, &pin.name));
            }
        }
        self.problems.extend(problems);
    }
}
