//! Node graphs in a game.

mod nodes;
#[path = "../../../../ophan-graph/tests/graph/notation.rs"]
mod notation;
mod palette;
mod running;

use crate::harness::Project;

impl Project {
    /// Adds a graph in the short [notation](notation::graph). It is named after its file, with a node on each line
    /// from line 7, or one later for each variable.
    fn graph(self, path: &str, variables: &str, nodes: &str, links: &str) -> Self {
        self.file(path, graph_text(variables, nodes, links))
    }
}

fn graph_text(variables: &str, nodes: &str, links: &str) -> String {
    let mut graph = notation::graph(variables, nodes, links);
    graph.name.clear();
    graph.to_json()
}

/// An entity with these attachments, each of which is the inside of an inline table.
fn entity(name: &str, scripts: &[&str]) -> String {
    let scripts: Vec<_> = scripts.iter().map(|script| format!("{{ {script} }}")).collect();
    format!("[[entity]]\nname = '{name}'\nscript = [{}]\n", scripts.join(", "))
}
