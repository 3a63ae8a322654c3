//! The console's commands for graphs.

use std::collections::BTreeMap;

use super::behaviour::{GraphBehaviour, GraphInstance};
use crate::Game;

pub(crate) fn add_commands(game: &mut Game) {
    game.add_command("vs_status", "Counts the graphs, their instances and the types of node", |game, _| {
        let (instances, running) = census(game).values().fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let (graphs, types) = (GraphBehaviour::all(game.host()).len(), game.graph_library().types().count());
        Ok(format!("Graphs: {graphs}, instances: {instances}, running: {running}, node types: {types}"))
    });
    game.add_command("vs_list_graphs", "Lists the graphs that are loaded", |game, _| {
        let (graphs, census) = (GraphBehaviour::all(game.host()), census(game));
        let lines = graphs.iter().map(GraphBehaviour::program).map(|program| {
            let (path, name, nodes) = (&program.file.path, &program.name, program.node_count);
            let (instances, running) = census.get(path).copied().unwrap_or_default();
            format!("\n{path} ({name}): nodes: {nodes}, instances: {instances}, running: {running}")
        });
        Ok(format!("Graphs: {}{}", graphs.len(), lines.collect::<String>()))
    });
    game.add_command(
        "vs_list_nodes",
        "[TEXT]: lists the types of node, or those with this in their path",
        |game, text| {
            let (library, text) = (game.graph_library(), text.to_lowercase());
            let paths = library.types().map(|ty| ty.path()).filter(|path| path.to_lowercase().contains(&text));
            let lines: Vec<_> = paths.map(|path| format!("\n{path}")).collect();
            Ok(format!("Node types: {}{}", lines.len(), lines.concat()))
        },
    );
}

/// How many instances each graph has, by its path, and how many of those are running from their entry.
fn census(game: &Game) -> BTreeMap<String, (usize, usize)> {
    let (roster, mut counts) = (game.host().0.roster.borrow(), BTreeMap::<_, (_, _)>::new());
    for (_, record) in roster.all() {
        if let Some(instance) = record.instance.clone().and_then(GraphInstance::of) {
            let (instances, running) = counts.entry(instance.graph.program().file.path.clone()).or_default();
            *instances += 1;
            *running += usize::from(!record.life.has_failed && instance.updater().is_running().unwrap_or(false));
        }
    }
    counts
}
