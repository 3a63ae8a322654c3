//! Says what a graph of whole numbers does, by walking it. It shares nothing with the compiler.

use std::collections::BTreeMap;

use ophan_graph::{Graph, Node, NodeId};

const MAX_STEPS: usize = 1500;

/// What a flow does next.
#[derive(Clone)]
enum Task {
    Enter(NodeId, String),
    Leave(NodeId, String),
    Test(NodeId),
    Increment(NodeId),
}

pub struct Reference<'a> {
    graph: &'a Graph,
    variables: BTreeMap<&'a str, i32>,
    /// What each node remembers, by a name for it.
    memory: BTreeMap<(NodeId, &'a str), i32>,
    /// The pure nodes that this execution has evaluated.
    evaluated: BTreeMap<NodeId, i32>,
    draws: i32,
    frame: u32,
    steps: usize,
    log: Vec<String>,
}

impl<'a> Reference<'a> {
    /// The console, and whether it is all there: an endless loop is cut short.
    pub fn play(graph: &'a Graph, frames: u32) -> (Vec<String>, bool) {
        let (variables, memory, evaluated, log) = Default::default();
        let mut this = Self { graph, variables, memory, evaluated, draws: 0, frame: 1, steps: 0, log };
        let events = graph.nodes.iter().filter(|node| node.path.starts_with("Event/"));
        let mut flows: Vec<_> = events.map(|event| (event, vec![Task::Leave(event.id, "Next".into())])).collect();
        flows
            .iter_mut()
            .filter(|(event, _)| event.path == "Event/BeginPlay")
            .for_each(|(_, tasks)| this.advance(tasks));
        for frame in 1..=frames {
            this.frame = frame;
            for (event, tasks) in &mut flows {
                if event.path == "Event/Tick" && tasks.is_empty() {
                    tasks.push(Task::Leave(event.id, "Next".into()));
                }
                if event.path != "Event/BeginPlay" || frame > 1 {
                    this.advance(tasks);
                }
            }
        }
        (this.log, this.steps < MAX_STEPS)
    }

    fn node(&self, id: NodeId) -> &'a Node {
        self.graph.node(id).unwrap()
    }

    fn advance(&mut self, tasks: &mut Vec<Task>) {
        while self.steps < MAX_STEPS
            && let Some(task) = tasks.pop()
        {
            self.steps += 1;
            self.evaluated.clear();
            if !self.perform(task, tasks) {
                return;
            }
        }
    }

    /// False if the flow must wait.
    fn perform(&mut self, task: Task, tasks: &mut Vec<Task>) -> bool {
        match task {
            Task::Enter(id, pin) => return self.enter(self.node(id), &pin, tasks),
            Task::Leave(id, pin) => {
                let link = self.graph.links.iter().find(|link| link.from.node == id && link.from.pin == pin);
                tasks.extend(link.map(|link| Task::Enter(link.to.node, link.to.pin.clone())));
            }
            Task::Test(id) if self.recall(id, "index") <= self.recall(id, "last") => {
                tasks.extend([Task::Increment(id), Task::Leave(id, "Body".into())]);
            }
            Task::Test(id) => tasks.push(Task::Leave(id, "Completed".into())),
            Task::Increment(id) => {
                self.memory.insert((id, "index"), self.recall(id, "index").wrapping_add(1));
                tasks.push(Task::Test(id));
            }
        }
        true
    }

    fn recall(&self, id: NodeId, name: &str) -> i32 {
        self.memory.get(&(id, name)).copied().unwrap_or(0)
    }

    fn enter(&mut self, node: &'a Node, pin: &str, tasks: &mut Vec<Task>) -> bool {
        let (id, flag) = (node.id, self.recall(node.id, "flag"));
        let leave = |pin: &str| Task::Leave(id, pin.into());
        let again = Task::Enter(id, "In".into());
        let mut set_flag = |value| _ = self.memory.insert((id, "flag"), value);
        match (node.path.as_str(), pin) {
            ("Flow/Gate", "Open") | ("Flow/DoOnce", "Reset") => set_flag(0),
            ("Flow/Gate", "Close") => set_flag(1),
            ("Flow/Gate", "Toggle") => set_flag(1 - flag),
            ("Flow/Gate", _) => tasks.extend((flag == 0).then(|| leave("Next"))),
            ("Flow/DoOnce", _) => {
                set_flag(1);
                tasks.extend((flag == 0).then(|| leave("Next")));
            }
            ("Flow/FlipFlop", _) => {
                set_flag(1 - flag);
                tasks.push(leave(if flag == 0 { "A" } else { "B" }));
            }
            ("Flow/Sequence", _) => tasks.extend(["Then2", "Then1", "Then0"].map(leave)),
            ("Flow/Branch", _) => tasks.push(leave(if self.input(node, "condition") != 0 { "True" } else { "False" })),
            ("Flow/Switch", _) => match self.input(node, "value") {
                case @ 0..=1 => tasks.push(leave(&case.to_string())),
                _ => tasks.push(leave("Default")),
            },
            ("Flow/While", _) if self.input(node, "condition") != 0 => tasks.extend([again, leave("Body")]),
            ("Flow/While", _) => tasks.push(leave("Completed")),
            ("Flow/ForLoop", _) => {
                let (first, last) = (self.input(node, "first"), self.input(node, "last"));
                self.memory.extend([((id, "index"), first), ((id, "last"), last)]);
                tasks.push(Task::Test(id));
            }
            ("Flow/NextFrame", _) => {
                tasks.push(leave("Next"));
                return false;
            }
            ("Flow/WaitUntil", _) if self.input(node, "condition") != 0 => tasks.push(leave("Next")),
            ("Flow/WaitUntil", _) => {
                tasks.push(again);
                return false;
            }
            ("Variable/Set", _) => {
                let value = self.input(node, "value");
                self.variables.insert(node.settings["variable"].as_str().unwrap(), value);
                tasks.push(leave("Next"));
            }
            ("Debug/Print", _) => {
                let value = self.input(node, "text");
                self.log.push(format!("{}: {value}", self.frame));
                tasks.push(leave("Next"));
            }
            (other, _) => panic!("no meaning is given to {other}"),
        }
        true
    }

    fn input(&mut self, node: &Node, pin: &str) -> i32 {
        match self.graph.links.iter().find(|link| link.to.node == node.id && link.to.pin == pin) {
            Some(link) => self.output(self.node(link.from.node)),
            None => node.values[pin].as_i64().unwrap() as i32,
        }
    }

    fn output(&mut self, node: &'a Node) -> i32 {
        if let Some(&value) = self.evaluated.get(&node.id) {
            return value;
        }
        let mut binary = |operator: fn(i32, i32) -> i32| operator(self.input(node, "a"), self.input(node, "b"));
        let value = match node.path.as_str() {
            "Math/Add" => binary(i32::wrapping_add),
            "Math/Subtract" => binary(i32::wrapping_sub),
            "Math/Multiply" => binary(i32::wrapping_mul),
            "Math/Modulo" => binary(|a, b| a % b),
            "Math/Max" => binary(i32::max),
            "Logic/Less" => binary(|a, b| i32::from(a < b)),
            "Logic/OR" => binary(|a, b| a | b),
            "Logic/NOT" => 1 - self.input(node, "value"),
            "Flow/ForLoop" => return self.recall(node.id, "index"),
            "Variable/Get" => self.variables.get(node.settings["variable"].as_str().unwrap()).copied().unwrap_or(0),
            "Core/Draw" => {
                self.draws += 1;
                self.draws
            }
            other => panic!("no meaning is given to {other}"),
        };
        self.evaluated.insert(node.id, value);
        value
    }
}
