//! A graph's class: its fields and their names, and the methods that the other parts ask for.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::code::Code;
use super::plan::{Findings, Plan};
use crate::analysis::{End, Unit};
use crate::literal::{self, quote};
use crate::names::{self, Names};
use crate::node_type::Object;
use crate::{Library, PinType, Problem, ProblemKind, Role};

/// Events that wait each have their own copy of the nodes that they share, so a class can outgrow its graph.
const MAX_WRITTEN_NODES: usize = 2_000_000;

/// What a field or a method is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Member {
    Output(End),
    Held(End),
    /// A node's state of this key. That of a node which waits is for one event.
    State {
        node: usize,
        key: &'static str,
        event: Option<usize>,
    },
    Object(usize),
    /// The method that follows the flow from an input.
    Flow(End),
    /// The method that evaluates a pure node.
    Evaluation(usize),
    /// Counts the executions of flow nodes, so that those methods can tell whether their results are fresh.
    Execution,
}

pub(super) struct ClassWriter<'a> {
    library: &'a Library,
    pub unit: &'a Unit<'a>,
    /// The class of each graph that can be a node here.
    classes: &'a FxHashMap<&'a str, &'a str>,
    pub plan: &'a Plan,
    pub is_traced: bool,
    pub names: Names<'a>,
    members: FxHashMap<Member, String>,
    pub fields: Vec<Code>,
    pub methods: Vec<Code>,
    unwritten: VecDeque<Member>,
    /// The values of the enum of steps, by the node and the name that each was asked for with.
    steps: IndexMap<(Option<usize>, String), String, FxBuildHasher>,
    step_names: Names<'a>,
    /// The event whose machine is being written.
    pub machine_event: Option<usize>,
    /// The event and the loops around the code that is being written, whose outputs are local variables there.
    pub scope: Vec<usize>,
    pub findings: Findings,
    pub written_nodes: usize,
}

impl<'a> ClassWriter<'a> {
    pub fn new(
        library: &'a Library,
        unit: &'a Unit<'a>,
        classes: &'a FxHashMap<&'a str, &'a str>,
        plan: &'a Plan,
        is_traced: bool,
    ) -> Self {
        Self {
            library,
            unit,
            classes,
            plan,
            is_traced,
            names: unit.names.clone(),
            members: FxHashMap::default(),
            fields: Vec::new(),
            methods: Vec::new(),
            unwritten: VecDeque::new(),
            steps: IndexMap::default(),
            step_names: Names::new(&library.reserved),
            machine_event: None,
            scope: Vec::new(),
            findings: Findings::default(),
            written_nodes: 0,
        }
    }

    /// A graph that is used as a node has only its entry.
    pub fn write(mut self, is_subgraph: bool) -> Result<(Vec<Code>, Findings), Problem> {
        let unit = self.unit;
        let callbacks = self.events(is_subgraph);
        let mut resolved = Vec::new();
        while let Some(member) = self.unwritten.pop_front().filter(|_| !self.is_too_large()) {
            let (node, body) = match member {
                Member::Flow(input) => (input.node, self.structured(input, 0)),
                Member::Evaluation(node) => (node, self.evaluation(node)),
                Member::Object(node) => {
                    resolved.push(self.resolution(node));
                    continue;
                }
                _ => continue,
            };
            let heading = format!("private void {}()", self.members[&member]);
            self.methods.extend([Code::Blank, Code::Block(heading, body, Some(node))]);
        }
        if self.is_too_large() {
            let message = "too many events share too many nodes that wait; move those to a graph of their own";
            return Err(Problem::new(ProblemKind::TooLarge, message));
        }
        if !resolved.is_empty() {
            let heading = "void ResolveInput(uint node, const string &in pin) override";
            self.methods.extend([Code::Blank, Code::Block(heading.into(), resolved, None)]);
        }

        let mut code = vec![Code::Blank];
        if !self.steps.is_empty() {
            let values = self.steps.values().map(|name| Code::line(format!("{name},"), None)).collect();
            code.extend([Code::Block(format!("enum {}", unit.step_type), values, None), Code::Blank]);
        }
        code.extend(unit.graph.comments.iter().flat_map(|comment| Code::comment(&comment.text, None)));
        let (mut body, renaming) = (self.variables(), self.renaming());
        body.extend((!self.fields.is_empty()).then_some(Code::Blank));
        body.extend([self.fields, callbacks, self.methods, renaming].into_iter().flatten());
        code.push(Code::Block(format!("final class {} : Graphs::Behaviour", unit.class), body, None));
        Ok((code, self.findings))
    }

    pub fn is_too_large(&self) -> bool {
        self.written_nodes > MAX_WRITTEN_NODES
    }

    fn variables(&self) -> Vec<Code> {
        let fields = self.unit.variables.iter().map(|(variable, field)| {
            let value = literal::code(&variable.value, &variable.ty, &self.library.constants).expect("it was checked");
            let role = match variable.role {
                Role::Private => "private ",
                Role::Public => "",
                Role::Input => "[Input] ",
                Role::Output => "[Output] ",
            };
            let entity = if variable.ty == PinType::Entity { "[Entity] " } else { "" };
            Code::line(format!("{entity}{role}{} {field} = {value};", variable.ty.in_script()), None)
        });
        fields.collect()
    }

    /// The method by which a script's node finds the variables that could not keep their names.
    fn renaming(&self) -> Vec<Code> {
        let renamed = self.unit.variables.iter().filter(|(variable, field)| variable.name != *field);
        let answer = |field| vec![Code::line(format!("return {};", quote(field)), None)];
        let mut body: Vec<_> = renamed
            .map(|(it, field)| Code::when(format!("variable == {}", quote(&it.name)), answer(field), None))
            .collect();
        if body.is_empty() || !self.unit.nodes.iter().any(|node| matches!(node.ty.object, Some(Object::Script { .. })))
        {
            return Vec::new();
        }
        body.push(Code::line("return variable;", None));
        vec![Code::Blank, Code::Block("string FieldOf(const string &in variable) const override".into(), body, None)]
    }

    /// A word followed by a node's id.
    pub fn numbered(&self, word: &str, node: usize) -> String {
        let separator = if word.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
        format!("{word}{separator}{}", self.unit.graph.nodes[node].id)
    }

    /// Such as `Delay4`.
    pub fn label(&self, node: usize) -> String {
        self.numbered(&self.unit.nodes[node].ty.label(), node)
    }

    /// A new name for the value of a pin: after the pin, or after the node where that says more.
    pub fn name_for(&mut self, node: usize, pin: &str) -> String {
        let word = if pin == "result" { self.unit.nodes[node].ty.label() } else { names::identifier(pin, "value") };
        self.names.fresh(&self.numbered(&names::uncapitalised(&word), node))
    }

    /// The name of a member, which `declare` gives the first time.
    pub fn member(&mut self, member: Member, declare: impl FnOnce(&mut Self) -> String) -> String {
        if let Some(name) = self.members.get(&member) {
            return name.clone();
        }
        let name = declare(self);
        self.members.insert(member, name.clone());
        name
    }

    /// Declares a private field.
    pub fn field(&mut self, ty: &str, name: String, initial: &str, node: Option<usize>) -> String {
        let initial = if initial.is_empty() { String::new() } else { format!(" = {initial}") };
        self.fields.push(Code::line(format!("private {ty} {name}{initial};"), node));
        name
    }

    /// A field for the value of a node's pin or state.
    pub fn value_field(&mut self, member: Member, node: usize, key: &str, ty: &PinType, initial: &str) -> String {
        self.member(member, |writer| {
            let name = writer.name_for(node, key);
            writer.field(&ty.in_script(), name, initial, Some(node))
        })
    }

    /// A call of a method, which is written later so that no chain of them takes native stack.
    pub fn call(&mut self, member: Member, verb: &str, node: usize) -> Code {
        let name = self.member(member, |writer| {
            writer.unwritten.push_back(member);
            writer.names.fresh(&format!("{verb}{}", writer.label(node)))
        });
        Code::line(format!("{name}();"), Some(node))
    }

    /// The field that holds the object behind a node.
    pub fn object(&mut self, node: usize) -> String {
        self.member(Member::Object(node), |writer| {
            let (resolved, id) = (&writer.unit.nodes[node], writer.unit.graph.nodes[node].id);
            let name = writer.names.fresh(&format!("{}Node", names::uncapitalised(&writer.label(node))));
            match resolved.ty.object.as_ref().expect("only a node with an object names it") {
                Object::Graph(graph) => writer.field(writer.classes[graph.as_str()], name, "", Some(node)),
                Object::Script { module, class, is_lazy } => {
                    writer.unwritten.extend(is_lazy.then_some(Member::Object(node)));
                    let base = if resolved.is_pure { "PureNode" } else { "FlowNode" };
                    let initial =
                        format!("cast<{base}>(Graphs::CreateNode({}, {}, {id}))", quote(module), quote(class));
                    writer.field(&format!("{base}@"), name, &initial, Some(node))
                }
            }
        })
    }

    /// A value of the enum of steps.
    pub fn step(&mut self, node: Option<usize>, wanted: &str) -> String {
        let name = self.steps.entry((node, wanted.into())).or_insert_with(|| self.step_names.fresh(wanted));
        format!("{}::{name}", self.unit.step_type)
    }

    /// In a traced class, tells the host that a node runs, or what one of its outputs is.
    pub fn trace(&self, node: usize, output: Option<(&str, &str)>) -> Option<Code> {
        self.is_traced.then(|| {
            let (graph, id) = (quote(&self.unit.graph.name), self.unit.graph.nodes[node].id);
            let output = output.map(|(pin, value)| format!(", {}, {value}", quote(pin))).unwrap_or_default();
            Code::line(format!("Graphs::Trace(this, {graph}, {id}{output});"), Some(node))
        })
    }
}
