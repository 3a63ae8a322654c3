//! Turns a valid graph into a class.
//!
//! `class` writes a method for each event. For each of those, `flow` turns the nodes into basic blocks, with `data`
//! computing their inputs, and `structure` turns the blocks into `if` and `while`. A flow that waits, or that no
//! such statements can express, becomes a `machine`: a `switch` over the places at which it can go on.

mod class;
mod code;
mod data;
mod events;
mod flow;
mod loops;
mod machine;
mod plan;
mod structure;

use self::class::ClassWriter;
use self::code::{Code, Listing};
use self::plan::Plan;
use crate::node_type::Object;
use crate::{Analysis, NodeId, Problem, Variable};

/// A graph as the text of a module. Its class is the last there, after those of the graphs that it uses.
#[derive(Clone, Debug)]
pub struct Compiled {
    text: String,
    class: String,
    has_entry: bool,
    fields: Vec<(Variable, String)>,
    modules: Vec<String>,
    subgraphs: Vec<String>,
    origins: Vec<Origin>,
    /// For each line, its index among the origins.
    lines: Vec<Option<usize>>,
}

/// The node that a line of code comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The name of its graph, if that is one which the compiled graph uses as a node.
    pub subgraph: Option<String>,
    /// Its id there.
    pub node: NodeId,
    /// Its type.
    pub path: String,
}

pub(crate) fn compile(analysis: &Analysis, is_traced: bool) -> Result<Compiled, Problem> {
    if let Some(error) = analysis.errors().next() {
        return Err(error.clone());
    }
    let own = analysis.own();
    let objects = analysis.units.iter().flat_map(|unit| &unit.nodes).filter_map(|node| node.ty.object.as_ref());
    let mut modules: Vec<_> = objects
        .filter_map(|it| if let Object::Script { module, .. } = it { Some(module.clone()) } else { None })
        .collect();
    modules.sort();
    modules.dedup();

    let (mut listing, mut origins) = (Listing::default(), Vec::new());
    listing.write(&Code::comment("Generated from a node graph. To change it, edit the graph.", None), 0);
    if !modules.is_empty() {
        listing.write(&[Code::Blank, Code::line("using namespace CometEngine;", None)], 0);
        listing.write(&[Code::line("using namespace CometEngine::GraphNode;", None)], 0);
    }
    let classes = analysis.units.iter().map(|unit| (unit.graph.name.as_str(), unit.class.as_str())).rev().collect();
    for unit in &analysis.units {
        let is_subgraph = !std::ptr::eq(unit, own);
        let mut plan = Plan::new(unit);
        // Writing finds out what must be a field or a machine after all, which is rare, and then starts again.
        let code = loop {
            let (code, findings) =
                ClassWriter::new(analysis.library, unit, &classes, &plan, is_traced).write(is_subgraph)?;
            if !plan.revise(findings) {
                break code;
            }
        };
        listing.write(&code, origins.len());
        let subgraph = is_subgraph.then(|| unit.graph.name.clone());
        origins.extend(unit.graph.nodes.iter().map(|it| Origin {
            subgraph: subgraph.clone(),
            node: it.id,
            path: it.path.clone(),
        }));
    }
    Ok(Compiled {
        text: listing.text,
        class: own.class.clone(),
        has_entry: !own.entries().is_empty(),
        fields: own.variables.iter().map(|(variable, field)| (variable.clone(), field.into())).collect(),
        modules,
        subgraphs: analysis.units.iter().rev().skip(1).map(|unit| unit.graph.name.clone()).collect(),
        origins,
        lines: listing.origins,
    })
}

impl Compiled {
    /// The AngelScript.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The name of the graph's class.
    pub fn class_name(&self) -> &str {
        &self.class
    }

    /// Whether it has an `Event/Entry` for an [`Updater`](crate::Updater) to start.
    pub fn has_entry(&self) -> bool {
        self.has_entry
    }

    /// Each variable, and the name of the field that holds it.
    pub fn variables(&self) -> impl Iterator<Item = (&Variable, &str)> {
        self.fields.iter().map(|(variable, field)| (variable, field.as_str()))
    }

    /// The modules whose classes it uses as nodes. It must be compiled again when one changes.
    pub fn modules(&self) -> &[String] {
        &self.modules
    }

    /// The names of the graphs that it uses as nodes, at any depth. The same goes for them.
    pub fn subgraphs(&self) -> &[String] {
        &self.subgraphs
    }

    /// The node that a line, counted from one, was written for.
    pub fn origin(&self, line: u32) -> Option<&Origin> {
        self.lines.get((line as usize).checked_sub(1)?)?.map(|index| &self.origins[index])
    }
}
