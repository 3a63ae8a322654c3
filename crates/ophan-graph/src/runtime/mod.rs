//! What compiled graphs need in their engine: their base classes, and a few functions in the namespace `Graphs`.
//!
//! A node that is a script's class lives in that script's own module, where no other module can name it. A graph
//! reaches it through its shared base class, and its pins by their names.

mod handle;
mod text;
mod values;

use std::rc::Rc;

use ophan::erased::{self, AnyIn, AnyOut, Given, Made, Object};
use ophan::{Binder, Call, Class, Engine, Exception, Instance, ScriptClass, ScriptObject, Source};

pub use self::handle::ScriptHandle;
use self::values::Field;
use crate::NodeId;

pub(crate) const PURE_NODE: &str = "CometEngine::GraphNode::PureNode";
pub(crate) const FLOW_NODE: &str = "CometEngine::GraphNode::FlowNode";
pub(crate) const FLOW_OUTPUTS: &str = "graphFlowOutputs";
pub(crate) const NODES_FILE: &str = "<nodes>";

/// The types that `GraphNode` has a `Get…` and a `Set…` for, where the engine has them.
const VARIABLE_TYPES: [(&str, &str); 11] = [
    ("Bool", "bool"),
    ("Int", "int"),
    ("UInt", "uint"),
    ("Int64", "int64"),
    ("UInt64", "uint64"),
    ("Float", "float"),
    ("String", "string"),
    ("Vector2", "Vector2"),
    ("Vector3", "Vector3"),
    ("Vector4", "Vector4"),
    ("Entity", "uint"),
];

/// What running graphs ask of the program around them. `()` is a host that has no answers.
pub trait Host: 'static {
    /// A class of a module that was given to [`Library::add_script_nodes`](crate::Library::add_script_nodes).
    fn node_class(&self, _module: &str, _class: &str) -> Option<Class> {
        None
    }

    /// The entity of the graph that is running, or 0.
    fn entity(&self) -> u32 {
        0
    }

    /// The flow from the entry of the graph that is running has ended by itself.
    fn finish(&self) {}

    /// A graph that was [compiled with a trace](crate::Analysis::compile_traced) has come this far.
    fn trace(&self, _event: TraceEvent) {}
}

impl Host for () {}

/// A node runs, or has given a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceEvent {
    /// The name of the node's graph.
    pub graph: String,
    /// The node.
    pub node: NodeId,
    /// The name of an output and its value as text, or nothing as the node starts.
    pub output: Option<(String, String)>,
}

/// Starts and stops the flow from the entry of a graph's instance. Its `Update` advances that flow.
#[derive(Clone, Copy, Debug)]
pub struct Updater<'a>(&'a ScriptObject);

impl<'a> Updater<'a> {
    /// The object is of a graph's class; if not, each method fails.
    pub fn new(object: &'a ScriptObject) -> Self {
        Self(object)
    }

    /// Makes the next `Update` begin at the entry, even if a run is under way.
    pub fn start(self) -> ophan::Result<()> {
        self.switch(true)
    }

    /// Abandons the run. Variables keep their values.
    pub fn stop(self) -> ophan::Result<()> {
        self.switch(false)
    }

    /// Whether it was started, and has neither ended nor been stopped.
    pub fn is_running(self) -> ophan::Result<bool> {
        self.0.get("graphIsRunning")
    }

    fn switch(self, is_on: bool) -> ophan::Result<()> {
        ["graphIsRunning", "graphIsStarting"].into_iter().try_for_each(|field| self.0.set(field, is_on))
    }
}

enum GraphClass {}
enum NodeClass {}

impl ScriptClass for GraphClass {
    const NAME: &str = "Graphs::Behaviour";
}

impl ScriptClass for NodeClass {
    const NAME: &str = "CometEngine::GraphNode::ScriptNode";
}

type GraphArgument<'a> = Given<'a, erased::Const<Instance<GraphClass>>>;
type NodeArgument<'a> = Given<'a, Instance<NodeClass>>;

/// Prepares an engine for compiled graphs and for scripts that declare nodes. Bind the maths types first.
pub fn install(engine: &Engine, host: impl Host) -> ophan::Result<()> {
    let host: Rc<dyn Host> = Rc::new(host);
    // Each part names what the one before it declares.
    engine.declare(Source::text("<graph>", include_str!("graph.as")))?;
    engine.bind(|b| b.namespace("Graphs", |b| bind_graphs(b, &host)))?;
    engine.declare(Source::text(NODES_FILE, include_str!("nodes.as").replace("// ACCESSORS", &accessors(engine))))?;
    engine.bind(|b| b.namespace("Graphs", |b| bind_nodes(b, host)))
}

fn accessors(engine: &Engine) -> String {
    let types = VARIABLE_TYPES.iter().filter(|(_, ty)| engine.type_named(ty).is_ok());
    let pair = |(name, ty): &(&str, &str)| {
        format!(
            "{ty} Get{name}(const string &in variable) const {{ \
                {ty} value; Graphs::GetVariable(owner, owner.FieldOf(variable), value); return value; }} \
            void Set{name}(const string &in variable, {ty} value) {{ \
                Graphs::SetVariable(owner, owner.FieldOf(variable), value); }} "
        )
    };
    types.map(pair).collect()
}

fn bind_graphs(b: &mut Binder, host: &Rc<dyn Host>) {
    handle::bind(b);
    let [of_entity, of_finish, of_node, of_output] = std::array::from_fn(|_| host.clone());
    b.function("EntityOf", move |_: GraphArgument| of_entity.entity())
        .params(["graph"])
        .doc("A running graph's entity.");
    b.function("Finish", move |_: GraphArgument| of_finish.finish())
        .params(["graph"])
        .doc("Takes the end action of a running graph.");
    b.function("Text", |call: &Call, _: GraphArgument, value: AnyIn| text::of(call, value.0))
        .params(["graph", "value"])
        .doc("Any value as a wire turns it into a string.");
    b.function("Trace", move |_: GraphArgument, graph: &str, node: u32| {
        of_node.trace(TraceEvent { graph: graph.into(), node, output: None });
    })
    .params(["graph", "name", "node"])
    .doc("Tells an editor that a node runs, or what it gives.");
    b.function("Trace", move |call: &Call, _: GraphArgument, graph: &str, node: u32, pin: &str, value: AnyIn| {
        let output = Some((pin.into(), text::of(call, value.0)?));
        of_output.trace(TraceEvent { graph: graph.into(), node, output });
        Ok::<_, Exception>(())
    })
    .params(["graph", "name", "node", "pin", "value"]);
    b.function("CheckPin", |_: GraphArgument, node: AnyIn, pin: &str| Field::find(node.0, pin, "pin").map(drop))
        .params(["graph", "node", "pin"])
        .doc("Raises an exception unless a node has this pin.");
    b.function("GetVariable", |graph: GraphArgument, name: &str, out: AnyOut| {
        Field::find(graph.0, name, "variable")?.get(out)
    })
    .params(["graph", "field", "value"])
    .doc("Reads a graph's variable.");
    b.function("SetVariable", |graph: GraphArgument, name: &str, value: AnyIn| {
        Field::find(graph.0, name, "variable")?.set(value.0)
    })
    .params(["graph", "field", "value"])
    .doc("Changes a graph's variable.");
}

fn bind_nodes(b: &mut Binder, host: Rc<dyn Host>) {
    b.function("CreateNode", move |call: &Call, module: &str, name: &str, id: u32| {
        let node = create_node(&*host, module, name, id)?;
        erased::Value::from_object(call.result_type(), Some(node)).map(Made::<Instance<NodeClass>>::new)
    })
    .params(["module", "className", "id"])
    .doc("Makes the object behind a node of a graph.");
    b.function("GetPin", |node: NodeArgument, pin: &str, out: AnyOut| Field::find(node.0, pin, "pin")?.get(out))
        .params(["node", "pin", "value"])
        .doc("Reads a node's output.");
    b.function("SetPin", |node: NodeArgument, pin: &str, value: AnyIn| Field::find(node.0, pin, "pin")?.set(value.0))
        .params(["node", "pin", "value"])
        .doc("Gives a node an input.");
}

fn create_node(host: &dyn Host, module: &str, name: &str, id: u32) -> Result<Object, Exception> {
    let is_node = |class: &Class| class.supertypes().iter().any(|base| base == NodeClass::NAME);
    let class = host.node_class(module, name).filter(is_node);
    let node = class.ok_or_else(|| Exception::new(format!("'{module}' has no node '{name}'")))?.create()?;
    node.set("graphNodeId", id)?;
    Ok(node.erased()?)
}
