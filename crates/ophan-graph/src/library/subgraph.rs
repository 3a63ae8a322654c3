//! A graph as a node of another: its inputs and outputs are the pins, and its entry runs when the flow enters.

use super::Settings;
use crate::node_type::{Fallback, Object, Pin};
use crate::{Graph, NodeType, Problem, ProblemKind, Role};

pub(super) fn node(graph: &Graph) -> NodeType {
    let doc = graph.comments.first().map_or("Runs this graph from its entry to its end.", |comment| &comment.text);
    let mut node = NodeType::flow(&format!("Graph/{}", graph.name)).doc(doc).next().configured(&[], run);
    node.object = Some(Object::Graph(graph.name.clone()));
    for (index, variable) in graph.variables.iter().enumerate() {
        let pin = Pin { key: format!("v{index}"), ..Pin::new(&variable.name, variable.ty.clone()) };
        node = match variable.role {
            Role::Input => node.with_input(Pin { fallback: Fallback::Value(variable.value.clone()), ..pin }),
            Role::Output => node.with_output(pin),
            Role::Private | Role::Public => node,
        };
    }
    node
}

fn run(node: NodeType, settings: &Settings) -> Result<NodeType, Problem> {
    let unit = settings.subgraph.ok_or_else(|| Problem::new(ProblemKind::Cycle, "this graph would contain itself"))?;
    if let Some(error) = unit.problems.iter().find(|problem| problem.is_error()) {
        // Only the innermost cause is kept, or the message would grow with each graph around it.
        let is_passed_on = error.message().starts_with("the graph `");
        let message = if is_passed_on {
            error.message().into()
        } else {
            format!("the graph `{}` has an error: {error}", unit.graph.name)
        };
        return Err(Problem::new(error.kind(), message));
    }
    let with_role = |role| unit.variables.iter().enumerate().filter(move |(_, (variable, _))| variable.role == role);
    let inputs = with_role(Role::Input).map(|(index, (_, field))| format!("$object.{field} = $v{index};"));
    let outputs = with_role(Role::Output).map(|(index, (_, field))| format!("$v{index} = $object.{field};"));
    let lines: Vec<_> = inputs.chain(["$object.UpdateGraph();".into()]).chain(outputs).collect();
    let node = node.start("$object.StartGraph();").run(&lines.join("\n"));
    Ok(if unit.entry_waits { node.until("!$object.IsRunning()") } else { node })
}
