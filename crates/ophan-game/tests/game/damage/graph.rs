//! Any text is a graph or an error. A graph survives a save, and one that validates compiles to a script that does.
//!
//! Input that starts with `{` is a file. Any other generates a graph.

use ophan::Source;
use ophan_differential::Choices;
use ophan_game::{Game, Snapshot};
use ophan_graph::{Graph, Library, Link, NodeId, Pin, PinType, Role, Socket, SourceLines, Value, Variable};

const MANIFEST: &str = "version = 1\nstart_scene = 'main'\n[events]\nhit = ['Entity', 'Integer', 'Vec3']\ndone = []";
const SUBGRAPH: &str = r#"{"version": 1, "name": "Pause",
  "variables": [{"name": "for", "type": "float", "role": "input"}, {"name": "n", "type": "int", "role": "output"}],
  "nodes": [{"id": 1, "type": "Event/Entry"}, {"id": 2, "type": "Flow/Delay"}], "links": [["1.Next", "2.In"]]}"#;
const NODES: &str = "using namespace CometEngine; using namespace CometEngine::GraphNode;
    [GraphNodeMenuItem(\"Script/Pay\")] class Pay : FlowNode {
        [Input] int price = 10; [Output] Vector3 at;
        ExecutionResult OnExecute(GraphNode graph) { return ExecutionResult(\"Next\"); } }
    [GraphNodeMenuItem(\"Script/Name\")] class Name : PureNode {
        [Input] array<int> parts; [Output] string name; void Evaluate(GraphNode graph) {} }";

#[rustfmt::skip]
const NAMES: &[&str] = &[
    "count", "high score", "if", "int", "Start", "Update", "dt", "entity", "this", "Log", "Vector3", "array", "é", "1st",
    "", "a\"b\\", "x\n*/", "$a", "result", "index", "step", "Pause", "GetEntity", "opAssign", "get_x", "f64", "Count",
];
#[rustfmt::skip]
const TYPES: &[&str] = &[
    "int", "float", "bool", "string", "uint", "int64", "uint64", "double", "Vector2", "Vector3", "Vector4", "Quaternion",
    "Color", "entity", "array<int>", "array<string>", "array<array<float>>", "array<entity>", "array<script>", "script",
    "RayHit", "PublicValue", "Pay@",
];
const VALUES: &str = r#"[1, 0, -1, 2.5, -2147483648, 4294967295, -9223372036854775808, 18446744073709551615, 1e39,
    1e-50, -0.0, true, "text", "", "\"\\\n\u0000é$a {b}", "Key::Space", "A/B", [], [1, 2], [1, -2, 3.5], [1, 0, 0, 1],
    ["a", "b"], [[1], []], null]"#;
const SETTINGS: &str = r#"{"count": [2, 0, 1, 5], "operator": ["<", "==", "!=", ">="], "event": ["hit", "done"],
    "cases": [[0, 1], [], ["a", "b\""], [-1, 4294967296], [1, 1], [0.5], [true], ["Key::Space", 32]],
    "format": ["{a} and {b}", "", "{a}{a}", "{{}}", "$a {$b} \"{if}\"", "{a b}\n{result}"],
    "arguments": [[], ["int", "Vector3"], ["array<int>", "script", "entity"]],
    "returns": ["bool", "string", "array<float>", "script", "Color"]}"#;

/// A game whose graphs have the whole Script API, and events, a graph and nodes of the project's own.
pub fn game() -> Game {
    let mut files = Snapshot::default();
    for (path, text) in [("ophan.toml", MANIFEST), ("pause.graph", SUBGRAPH), ("nodes.as", NODES)] {
        files.insert(path, text.as_bytes());
    }
    Game::builder().draft(files).unwrap()
}

/// Says whether the graph was valid.
pub fn check(game: &Game, bytes: &[u8]) -> bool {
    let library = game.graph_library();
    let text = if bytes.starts_with(b"{") { String::from_utf8_lossy(bytes).into() } else { generate(&library, bytes) };
    let Ok(graph) = Graph::from_json(&text) else { return false };
    SourceLines::new(&text, &graph);
    let saved = graph.to_json();
    assert_eq!(Graph::from_json(&saved).map(|graph| graph.to_json()).ok().as_ref(), Some(&saved), "{text}");

    let analysis = library.analyze(&graph);
    if analysis.errors().next().is_some() {
        return false;
    }
    let compiled = if bytes.len().is_multiple_of(4) { analysis.compile_traced() } else { analysis.compile() };
    let compiled = compiled.unwrap_or_else(|problem| panic!("\n{saved}\n{problem}"));
    match game.engine().compile(Source::text("graph", compiled.text())) {
        Ok(module) => module.discard().is_ok(),
        Err(error) => panic!("\n{saved}\n{}\n{error}", compiled.text()),
    }
}

fn generate(library: &Library, bytes: &[u8]) -> String {
    let mut choices = Choices::new(bytes);
    let (values, settings) = (VALUES.parse().unwrap(), SETTINGS.parse().unwrap());
    let mut maker = Maker { graph: Graph::new(choices.one_of(NAMES)), library, choices, values, settings };
    maker.graph.add_node(maker.choices.one_of(&["Event/BeginPlay", "Event/Tick", "Event/OnCollision"]));
    for _ in 0..maker.choices.below(5) {
        maker.attempt(Maker::add_variable);
    }
    for _ in 0..(bytes.len() / 12).min(24) {
        maker.attempt(Maker::add_node);
    }
    for _ in 0..maker.choices.below(3) {
        maker.attempt(Maker::add_jump);
    }
    maker.graph.to_json()
}

struct Maker<'a> {
    graph: Graph,
    library: &'a Library,
    choices: Choices<'a>,
    values: Value,
    settings: Value,
}

impl Maker<'_> {
    /// Takes back an edit that leaves the graph wrong.
    fn attempt(&mut self, edit: fn(&mut Self)) {
        let before = self.graph.clone();
        edit(self);
        if self.library.analyze(&self.graph).errors().next().is_some() {
            self.graph = before;
        }
    }

    /// Most often one of the right shape.
    fn value(&mut self, ty: &PinType) -> Value {
        let is_wild = self.choices.one_in(4);
        let fits = |value: &&Value| match ty {
            PinType::Bool => value.is_boolean(),
            PinType::String => value.is_string(),
            PinType::Int | PinType::UInt | PinType::Int64 | PinType::Float | PinType::Entity => value.is_number(),
            PinType::Vector3 | PinType::Color | PinType::Array(_) => value.is_array(),
            _ => true,
        };
        let values: Vec<_> = self.values.as_array().unwrap().iter().filter(|it| is_wild || fits(it)).collect();
        self.choices.one_of(&values).clone()
    }

    fn add_variable(&mut self) {
        let role = self.choices.one_of(&[Role::Private, Role::Public, Role::Input, Role::Output]);
        let mut variable = Variable::new(self.choices.one_of(NAMES), self.choices.one_of(TYPES).parse().unwrap(), role);
        if self.choices.one_in(2) {
            variable.value = self.value(&variable.ty);
        }
        self.graph.add_variable(variable);
    }

    fn add_node(&mut self) {
        let groups =
            ["Flow/", "Flow/", "Variable/", "Math/", "Logic/", "Array/", "Event/", "Script/", "Graph/", "", ""];
        let group = self.choices.one_of(&groups);
        let types: Vec<_> = self.library.types().filter(|ty| ty.path().starts_with(group)).collect();
        let ty = self.choices.one_of(&types);
        let variables: Vec<_> =
            self.graph.variables.iter().map(|it| Value::from(&*it.name)).chain([0.into()]).collect();
        let node = self.graph.add_node(ty.path());
        for &setting in ty.settings() {
            node.set(setting, self.choices.one_of(self.settings[setting].as_array().unwrap_or(&variables)));
        }
        if self.choices.one_in(8) {
            node.comment = self.choices.one_of(NAMES).into();
        }
        let id = node.id;
        let (inputs, outputs) = self.pins();
        let outputs: Vec<_> = outputs.into_iter().filter(|(socket, _)| socket.node != id).collect();
        for (socket, pin) in inputs.into_iter().filter(|(socket, _)| socket.node == id) {
            self.feed(socket, &pin, &outputs);
        }
    }

    fn feed(&mut self, socket: Socket, pin: &Pin, outputs: &[(Socket, PinType)]) {
        let (ty, is_flow) = (pin.ty(), *pin.ty() == PinType::Execution);
        let is_generic = ty.to_string().contains("any");
        let fits = |(from, given): &&(Socket, PinType)| match given {
            PinType::Execution => is_flow && self.graph.links.iter().all(|link| link.from != *from),
            _ => !is_flow && (is_generic || self.library.converts(given, ty)),
        };
        let sources: Vec<_> = outputs.iter().rev().filter(fits).map(|(from, _)| from.clone()).collect();
        if !sources.is_empty() && !self.choices.one_in(if is_flow && socket.pin == "In" { 16 } else { 3 }) {
            let reach = self.choices.one_of(&[2, 4, 100]).min(sources.len());
            self.graph.links.push(Link::new(self.choices.one_of(&sources[..reach]), socket));
        } else if !is_flow && (pin.is_required() || self.choices.one_in(2)) {
            let value = self.value(ty);
            self.graph.node_mut(socket.node).unwrap().set_value(&socket.pin, value);
        }
    }

    /// Leads a path that ended to any node, which makes loops.
    fn add_jump(&mut self) {
        let (mut inputs, outputs) = self.pins();
        inputs.retain(|(_, pin)| *pin.ty() == PinType::Execution);
        if !inputs.is_empty() {
            let (socket, pin) = self.choices.one_of(&inputs);
            self.feed(socket, &pin, &outputs);
        }
    }

    fn pins(&self) -> Pins {
        let (analysis, mut pins) = (self.library.analyze(&self.graph), Pins::default());
        let typed = |id: NodeId| Some((id, analysis.node_type(id)?));
        for (id, ty) in self.graph.nodes.iter().filter_map(|node| typed(node.id)) {
            pins.0.extend(ty.inputs().iter().map(|pin| (Socket::new(id, pin.name()), pin.clone())));
            pins.1.extend(ty.outputs().iter().map(|pin| (Socket::new(id, pin.name()), analysis.pin_type(id, pin))));
        }
        pins
    }
}

/// All inputs, and all outputs with their types.
type Pins = (Vec<(Socket, Pin)>, Vec<(Socket, PinType)>);
