//! What a type of node is: its pins, and the code that it stands for.

use std::borrow::Cow;

use crate::library::Settings;
use crate::pin_type::Family;
use crate::{PinType, Problem, Value, names, template};

/// A type of node. A host makes its own with [`pure`](Self::pure) or [`flow`](Self::flow).
///
/// Its code is AngelScript in which `$name` stands for the pin of that name.
#[derive(Clone, Debug)]
pub struct NodeType {
    pub(crate) path: String,
    pub(crate) doc: String,
    pub(crate) color: Option<[f32; 3]>,
    pub(crate) is_custom: bool,
    pub(crate) kind: Kind,
    /// The flow inputs come first.
    pub(crate) inputs: Vec<Pin>,
    pub(crate) outputs: Vec<Pin>,
    /// One for each flow input. An event and a pure node have one too.
    pub(crate) actions: Vec<Action>,
    pub(crate) state: Vec<State>,
    pub(crate) family: Family,
    /// Its outputs can neither fail nor have an effect, so they can be written where they are used.
    pub(crate) is_inline: bool,
    pub(crate) object: Option<Object>,
    pub(crate) settings: Vec<&'static str>,
    /// Makes the type of one node from its settings.
    pub(crate) specialise: Option<Specialise>,
}

pub(crate) type Specialise = fn(NodeType, &Settings<'_>) -> Result<NodeType, Problem>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Event(Trigger),
    Pure,
    Flow,
    /// A flow node if its `In` is wired, and a pure one if not.
    Either,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Trigger {
    Entry,
    /// The method of this name.
    Callback(&'static str),
    /// The typed event of this name.
    Typed(String),
}

/// What does the work of a node that is not only code. Templates know it as `$object`.
#[derive(Clone, Debug)]
pub(crate) enum Object {
    /// An object of a script's class, whose fields are the node's pins.
    Script { module: String, class: String, is_lazy: bool },
    /// An instance of the graph of this name.
    Graph(String),
}

/// An input or an output of a [`NodeType`].
#[derive(Clone, Debug)]
pub struct Pin {
    pub(crate) name: String,
    /// What templates call it.
    pub(crate) key: String,
    pub(crate) ty: PinType,
    pub(crate) fallback: Fallback,
    pub(crate) reading: Reading,
    /// An output's value. Without one, the node's statements assign to it.
    pub(crate) expression: Option<String>,
}

/// How an input's value reaches its node's code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    Plain,
    /// Read once, as a loop starts.
    Held,
    /// Never as a constant zero, which would be the compiler's error and not the running node's.
    Divisor,
}

/// What an input is while it has neither a wire nor a value.
#[derive(Clone, Debug)]
pub(crate) enum Fallback {
    Missing,
    Value(Value),
    Code(String),
    /// Whatever the field of the node's object holds.
    Untouched,
}

/// A field that each node of a type has.
#[derive(Clone, Debug)]
pub(crate) struct State {
    pub key: &'static str,
    pub ty: PinType,
    pub initial: &'static str,
}

/// What a node does when the flow enters it. Each text is a template, and may be empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Action {
    pub shape: Shape,
    /// Runs once, however long the node waits or loops.
    pub start: String,
    /// Runs in each frame that the node waits, or in each turn of its loop.
    pub run: String,
    /// What the node waits for, or each turn of its loop does.
    pub until: String,
    /// The first whose condition holds is taken. If none does, the path ends.
    pub exits: Vec<Exit>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Shape {
    #[default]
    Choice,
    /// Takes every exit in turn.
    Sequence,
    /// Takes the first exit while that one's condition holds, and then the second.
    Loop { step: &'static str },
}

#[derive(Clone, Debug)]
pub(crate) struct Exit {
    pub output: usize,
    pub condition: String,
    pub run: &'static str,
}

impl Pin {
    pub(crate) fn new(name: &str, ty: PinType) -> Self {
        Self {
            name: name.into(),
            key: name.into(),
            ty,
            fallback: Fallback::Missing,
            reading: Reading::Plain,
            expression: None,
        }
    }

    /// Its name in links and values.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it carries.
    pub fn ty(&self) -> &PinType {
        &self.ty
    }

    /// Whether it is a data input that needs a wire or a value.
    pub fn is_required(&self) -> bool {
        !self.is_flow() && matches!(self.fallback, Fallback::Missing)
    }

    /// What an input is without either, as a script would write it. Nothing for its type's zero or its class's choice.
    pub fn default_text(&self) -> Option<Cow<'_, str>> {
        match &self.fallback {
            Fallback::Value(value) if !value.is_null() => Some(value.to_string().into()),
            Fallback::Code(code) => Some(code.into()),
            _ => None,
        }
    }

    pub(crate) fn is_flow(&self) -> bool {
        self.ty == PinType::Execution
    }
}

impl NodeType {
    fn new(path: &str, kind: Kind) -> Self {
        Self {
            path: path.into(),
            doc: String::new(),
            color: None,
            is_custom: false,
            kind,
            inputs: Vec::new(),
            outputs: Vec::new(),
            actions: vec![Action::default()],
            state: Vec::new(),
            family: Family::All,
            is_inline: false,
            object: None,
            settings: Vec::new(),
            specialise: None,
        }
    }

    /// A node that only computes its [`output`](Self::output)s, when another node needs them.
    pub fn pure(path: &str) -> Self {
        Self::new(path, Kind::Pure)
    }

    /// A node on the path of execution, with the flow input `In`. Give it at least one [`exit`](Self::exit).
    pub fn flow(path: &str) -> Self {
        Self { inputs: vec![Pin::new("In", PinType::Execution)], ..Self::new(path, Kind::Flow) }
    }

    pub(crate) fn event(path: &str, trigger: Trigger) -> Self {
        Self::new(path, Kind::Event(trigger)).next()
    }

    /// Describes it, for the palette and the reference.
    #[must_use]
    pub fn doc(self, doc: &str) -> Self {
        Self { doc: doc.into(), ..self }
    }

    /// Gives it a colour of its own, in sRGB from 0 to 1.
    #[must_use]
    pub fn colored(self, color: [f32; 3]) -> Self {
        Self { color: Some(color), ..self }
    }

    /// Adds an input that needs a wire or a value.
    #[must_use]
    pub fn input(self, name: &str, ty: PinType) -> Self {
        self.with_input(Pin::new(name, ty))
    }

    /// Adds an input with a default. Null is its type's zero.
    #[must_use]
    pub fn optional(self, name: &str, ty: PinType, default: impl Into<Value>) -> Self {
        self.with_input(Pin { fallback: Fallback::Value(default.into()), ..Pin::new(name, ty) })
    }

    /// Adds an output whose value is this expression.
    #[must_use]
    pub fn output(self, name: &str, ty: PinType, expression: &str) -> Self {
        self.with_output(Pin { expression: Some(expression.into()), ..Pin::new(name, ty) })
    }

    /// Adds statements, which run before the outputs are computed.
    #[must_use]
    pub fn run(mut self, statements: &str) -> Self {
        let run = &mut self.action().run;
        run.extend((!run.is_empty()).then_some('\n'));
        *run += statements;
        self
    }

    /// Makes a flow node wait, and run again in each frame, until this condition holds.
    #[must_use]
    pub fn until(mut self, condition: &str) -> Self {
        self.action().until = condition.into();
        self
    }

    /// Adds a flow output, which is taken if this condition holds and no earlier one does. An empty one always holds.
    #[must_use]
    pub fn exit(self, name: &str, condition: &str) -> Self {
        self.exit_with(name, condition, "")
    }

    pub(crate) fn exit_with(mut self, name: &str, condition: &str, run: &'static str) -> Self {
        let output = self.outputs.len();
        self.action().exits.push(Exit { output, condition: condition.into(), run });
        self.with_output(Pin { key: String::new(), ..Pin::new(name, PinType::Execution) })
    }

    pub(crate) fn next(self) -> Self {
        self.exit("Next", "")
    }

    pub(crate) fn with_input(mut self, pin: Pin) -> Self {
        self.inputs.push(pin);
        self
    }

    pub(crate) fn with_output(mut self, pin: Pin) -> Self {
        self.outputs.push(pin);
        self
    }

    /// Adds an output that its statements assign to.
    pub(crate) fn assigns(self, name: &str, ty: PinType) -> Self {
        self.with_output(Pin::new(name, ty))
    }

    /// Says how the last input is read.
    pub(crate) fn read(mut self, reading: Reading) -> Self {
        self.inputs.last_mut().expect("an input was added").reading = reading;
        self
    }

    /// Adds a flow input that only runs these statements.
    pub(crate) fn control(mut self, name: &str, statements: &str) -> Self {
        self.inputs.insert(self.actions.len(), Pin::new(name, PinType::Execution));
        self.actions.push(Action { run: statements.into(), ..Action::default() });
        self
    }

    pub(crate) fn start(mut self, statements: &str) -> Self {
        self.action().start = statements.into();
        self
    }

    pub(crate) fn shaped(mut self, shape: Shape) -> Self {
        self.action().shape = shape;
        self
    }

    pub(crate) fn keeps(mut self, key: &'static str, ty: PinType, initial: &'static str) -> Self {
        self.state.push(State { key, ty, initial });
        self
    }

    pub(crate) fn of(self, family: Family) -> Self {
        Self { family, ..self }
    }

    pub(crate) fn inline(self) -> Self {
        Self { is_inline: true, ..self }
    }

    pub(crate) fn configured(self, settings: &[&'static str], specialise: Specialise) -> Self {
        Self { settings: settings.into(), specialise: Some(specialise), ..self }
    }

    fn action(&mut self) -> &mut Action {
        &mut self.actions[0]
    }

    /// Its title as an identifier.
    pub(crate) fn label(&self) -> String {
        names::capitalised(&names::identifier(self.title().split('(').next().unwrap_or_default(), "Node"))
    }

    pub(crate) fn is_generic(&self) -> bool {
        self.inputs.iter().chain(&self.outputs).any(|pin| *pin.ty.innermost() == PinType::Any)
    }

    pub(crate) fn is_lazy(&self) -> bool {
        matches!(self.object, Some(Object::Script { is_lazy: true, .. }))
    }

    pub(crate) fn expressions(&self) -> impl Iterator<Item = &str> {
        self.outputs.iter().filter_map(|pin| pin.expression.as_deref())
    }

    /// The names in its code that a variable must not hide.
    pub(crate) fn free_words(&self) -> impl Iterator<Item = &str> {
        let actions = self.actions.iter().flat_map(|action| {
            let conditions = action.exits.iter().map(|exit| &exit.condition);
            [&action.start, &action.run, &action.until].into_iter().chain(conditions).map(String::as_str)
        });
        let defaults = self.inputs.iter().filter_map(|pin| match &pin.fallback {
            Fallback::Code(code) => Some(code.as_str()),
            _ => None,
        });
        actions.chain(self.expressions()).chain(defaults).flat_map(template::free_words)
    }
}

impl Action {
    pub fn waits(&self) -> bool {
        !self.until.is_empty()
    }
}
