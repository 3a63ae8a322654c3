//! A graph's file as compiled code, and the way back from a line of that code to a node in the file.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use ophan_graph::{Compiled, Graph, NodeId, Origin, Problem, ProblemKind, SourceLines};

use super::palette::Palette;
use crate::{Entry, Level, LoadError};

/// How many problems of one graph are shown.
const MAX_PROBLEMS: usize = 100;

pub(super) struct File {
    pub path: String,
    lines: SourceLines,
}

pub(super) struct Program {
    pub name: String,
    pub node_count: usize,
    pub compiled: Compiled,
    pub file: Rc<File>,
    /// The graphs that it uses as nodes, by name.
    pub subgraphs: BTreeMap<String, Rc<File>>,
}

/// A graph without a name takes that of its file.
pub(super) fn read_graph(path: &str, text: &str) -> Result<(Graph, Rc<File>), LoadError> {
    let mut graph = Graph::from_json(text).map_err(|error| LoadError::new(format!("{path}:{error}")))?;
    if graph.name.is_empty() {
        graph.name = std::path::Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into();
    }
    let file = File { path: path.into(), lines: SourceLines::new(text, &graph) };
    Ok((graph, Rc::new(file)))
}

impl File {
    fn place(&self, node: Option<NodeId>) -> String {
        let (line, column) = self.lines.of(node);
        format!("{}:{line}:{column}", self.path)
    }

    fn entry(&self, problem: &Problem) -> Entry {
        let level = if problem.is_error() { Level::Error } else { Level::Warning };
        Entry::new(level, format!("{}: {problem}", self.place(problem.node())))
    }
}

impl Program {
    pub fn new(
        palette: &Palette,
        path: &str,
        text: &str,
        is_traced: bool,
        warnings: &mut Vec<Entry>,
    ) -> Result<Self, LoadError> {
        let (graph, file) = read_graph(path, text)?;
        LoadError::check(palette.errors.clone())?;
        let analysis = palette.library.analyze(&graph);
        let entries = analysis.problems().iter().take(MAX_PROBLEMS).map(|problem| file.entry(problem));
        let (mut errors, mild): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.level() == Level::Error);
        warnings.extend(mild);
        let is_unknown_graph = |it: &Problem| it.kind() == ProblemKind::UnknownNode && it.message().contains("`Graph/");
        if analysis.errors().any(is_unknown_graph) {
            errors.extend_from_slice(&palette.unread);
        }
        LoadError::check(errors)?;
        let compiled = if is_traced { analysis.compile_traced() } else { analysis.compile() };
        let compiled = compiled.map_err(|problem| LoadError::of(vec![file.entry(&problem)]))?;
        let subgraph = |name: &String| match &palette.graphs[name][..] {
            [first, second, ..] => Err(LoadError::new(format!(
                "{}: `Graph/{name}` could be `{}` or `{}`; give one of them another name",
                file.place(None),
                first.path,
                second.path
            ))),
            files => Ok((name.clone(), files[0].clone())),
        };
        let subgraphs = compiled.subgraphs().iter().map(subgraph).collect::<Result<_, _>>()?;
        Ok(Self { name: graph.name.clone(), node_count: graph.nodes.len(), compiled, file, subgraphs })
    }

    /// The errors that the script compiler has found in the code, such as a function that a mod may not call.
    pub fn explain_all(&self, errors: &[Entry]) -> LoadError {
        LoadError::of(errors.iter().map(|entry| Entry::new(entry.level(), self.explain(entry.text()))).collect())
    }

    /// Rewrites `FILE:LINE:COL: message`, and the stack after it, to name nodes instead of lines of generated code.
    pub fn explain(&self, text: &str) -> String {
        let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
        let Some((file, line, message)) = split_place(first) else { return text.into() };
        let (mut innermost, mut stack) = (self.node_at(file, line), String::new());
        for frame in rest.lines().skip(1) {
            match frame.split_once(" at ").filter(|_| frame.starts_with("in ")).and_then(|it| split_place(it.1)) {
                Some((file, line, _)) if let Some((place, node)) = self.node_at(file, line) => {
                    let _ = write!(stack, "\nin {node} at {place}");
                    innermost.get_or_insert((place, node));
                }
                Some((file, ..)) if self.is_generated(file) => {}
                _ => stack.extend(["\n", frame]),
            }
        }
        match innermost {
            Some((place, node)) if self.is_generated(file) => format!("{place}: {node}{message}{stack}"),
            Some((_, node)) => format!("{}: {node}{message}{stack}", &first[..first.len() - message.len()]),
            None if self.is_generated(file) => format!("{}{message}{stack}", self.file.place(None)),
            None => text.into(),
        }
    }

    /// The base classes of graphs and nodes have names such as `<nodes>`.
    fn is_generated(&self, file: &str) -> bool {
        file == self.file.path || file.starts_with('<')
    }

    /// The place of the node in its file, and its description.
    fn node_at(&self, file: &str, line: u32) -> Option<(String, String)> {
        let Origin { subgraph, node, path, .. } = self.compiled.origin(line).filter(|_| file == self.file.path)?;
        let file = subgraph.as_ref().map_or(&self.file, |name| &self.subgraphs[name]);
        Some((file.place(Some(*node)), format!("node {node} ({path})")))
    }
}

/// The file and the line of a text that starts with `FILE:LINE:COL`, and what follows that.
pub(super) fn split_place(text: &str) -> Option<(&str, u32, &str)> {
    let (place, rest) = text.split_at(text.find(": ").unwrap_or(text.len()));
    let (file, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
    Some((file, line.parse().ok()?, rest))
}
