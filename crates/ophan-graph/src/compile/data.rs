//! Computes a node's inputs, and fills them into its code.
//!
//! Each execution of a flow node evaluates the pure nodes behind it once. One that cannot fail and is used once is
//! written where it is used; any other gets a local variable, and so a line that an exception can name it by.

use rustc_hash::FxHashMap;

use super::class::{ClassWriter, Member};
use super::code::Code;
use crate::analysis::End;
use crate::literal::quote;
use crate::node_type::{Kind, Object, Reading, Shape};
use crate::template::{self, is_trivial};
use crate::{PinType, walk};

const LONGEST_INLINE: usize = 60;

/// The expression for each pin of a node that has one so far.
pub(super) struct Pins {
    node: usize,
    inputs: Vec<Option<String>>,
    outputs: Vec<Option<String>>,
}

/// One execution: the expression of each output that it has evaluated, and how often each is written.
#[derive(Default)]
struct Pull {
    values: FxHashMap<End, String>,
    uses: FxHashMap<End, usize>,
}

impl ClassWriter<'_> {
    /// Evaluates the inputs that these templates of a flow node use.
    pub fn pull(&mut self, node: usize, templates: &[&str], code: &mut Vec<Code>) -> Pins {
        let mut counts = self.count_inputs(node, templates.iter().copied());
        for (count, pin) in counts.iter_mut().zip(&self.unit.nodes[node].ty.inputs) {
            *count *= usize::from(pin.reading != Reading::Held);
        }
        self.pull_counted(node, &counts, code)
    }

    /// The same for the start of a loop, which also stores the inputs that the loop holds.
    pub fn pull_at_start(&mut self, node: usize, start: &str, code: &mut Vec<Code>) -> Pins {
        let inputs = &self.unit.nodes[node].ty.inputs;
        let held: Vec<_> = (0..inputs.len()).filter(|&pin| inputs[pin].reading == Reading::Held).collect();
        let mut counts = self.count_inputs(node, [start]);
        held.iter().for_each(|&pin| counts[pin] = 1);
        let mut pins = self.pull_counted(node, &counts, code);
        for pin in held {
            let (place, value) = (self.held(End { node, pin }), pins.inputs[pin].take());
            code.extend(
                value.filter(|value| *value != place).map(|it| Code::line(format!("{place} = {it};"), Some(node))),
            );
        }
        pins
    }

    /// Where a held input is. A plain number needs no place.
    fn held(&mut self, input: End) -> String {
        let node = &self.unit.nodes[input.node];
        let pin = &node.ty.inputs[input.pin];
        let constant = node.constants[input.pin].clone().filter(|constant| is_trivial(constant));
        constant.unwrap_or_else(|| self.value_field(Member::Held(input), input.node, &pin.name, &node.type_of(pin), ""))
    }

    /// How often each input is written. A script's node is given each one whenever it runs, unless it is lazy.
    fn count_inputs<'t>(&self, node: usize, templates: impl IntoIterator<Item = &'t str>) -> Vec<usize> {
        let ty = &self.unit.nodes[node].ty;
        let mut counts = vec![0; ty.inputs.len()];
        for template in templates {
            if matches!(ty.object, Some(Object::Script { .. })) && template == ty.actions[0].run {
                let sources = &self.unit.nodes[node].sources;
                return sources.iter().map(|source| usize::from(source.is_none() || !ty.is_lazy())).collect();
            }
            for key in template::keys(template) {
                ty.inputs.iter().position(|pin| pin.key == key).into_iter().for_each(|pin| counts[pin] += 1);
            }
        }
        counts
    }

    fn count_pure_inputs(&self, node: usize) -> Vec<usize> {
        let ty = &self.unit.nodes[node].ty;
        self.count_inputs(node, ty.expressions().chain([ty.actions[0].run.as_str()]))
    }

    /// The outputs that the counted inputs of a node are wired to.
    fn sources(&self, node: usize, counts: &[usize]) -> Vec<(End, usize)> {
        let wires = self.unit.nodes[node].sources.iter().zip(counts);
        wires.filter_map(|(source, &count)| source.filter(|_| count > 0).map(|it| (it, count))).collect()
    }

    fn pull_counted(&mut self, node: usize, counts: &[usize], code: &mut Vec<Code>) -> Pins {
        let (unit, mut pull) = (self.unit, Pull::default());
        let mut needs = |node, counts: &[usize]| {
            let sources = self.sources(node, counts);
            sources.iter().for_each(|&(source, count)| *pull.uses.entry(source).or_default() += count);
            Vec::from_iter(sources.iter().map(|(source, _)| source.node).filter(|&it| unit.nodes[it].is_pure))
        };
        let order = walk::reach(needs(node, counts), |node| match self.plan.is_on_demand(node) {
            true => Vec::new(),
            false => needs(node, &self.count_pure_inputs(node)),
        });
        self.written_nodes += 1 + order.len();
        if order.iter().chain([&node]).any(|&it| self.plan.is_on_demand(it) || unit.nodes[it].ty.is_lazy()) {
            code.push(Code::line(format!("{}++;", self.execution()), Some(node)));
        }
        for pure in order {
            if self.plan.is_on_demand(pure) {
                code.push(self.call(Member::Evaluation(pure), "Evaluate", pure));
            } else {
                self.evaluate_locally(pure, &mut pull, code);
            }
        }
        self.gather(node, counts, &pull, code)
    }

    fn execution(&mut self) -> String {
        self.member(Member::Execution, |writer| {
            let name = writer.names.fresh("execution");
            writer.field("uint64", name, "0", None)
        })
    }

    /// The expressions for the counted inputs, whose sources have been evaluated. A script's node is given them.
    fn gather(&mut self, node: usize, counts: &[usize], pull: &Pull, code: &mut Vec<Code>) -> Pins {
        let resolved = &self.unit.nodes[node];
        let mut pins = Pins { node, inputs: vec![None; counts.len()], outputs: vec![None; resolved.ty.outputs.len()] };
        for (index, pin) in resolved.ty.inputs.iter().enumerate().filter(|&(index, _)| counts[index] > 0) {
            let Some(mut value) = self.input(End { node, pin: index }, pull) else { continue };
            if pin.reading == Reading::Divisor && !is_safe_divisor(&value) {
                value = self.local(node, "divisor", &resolved.type_of(pin), &value, code);
            }
            if let Some(Object::Script { .. }) = resolved.ty.object {
                code.push(self.set_pin(node, &pin.name, &value));
            }
            pins.inputs[index] = Some(value);
        }
        pins
    }

    fn set_pin(&mut self, node: usize, pin: &str, value: &str) -> Code {
        Code::line(format!("Graphs::SetPin({}, {}, {value});", self.object(node), quote(pin)), Some(node))
    }

    fn input(&mut self, input: End, pull: &Pull) -> Option<String> {
        let node = &self.unit.nodes[input.node];
        let Some(source) = node.sources[input.pin] else { return node.constants[input.pin].clone() };
        let value = pull.values.get(&source).cloned().unwrap_or_else(|| self.output(source));
        Some(converted(value, &self.unit.output_type(source), &node.type_of(&node.ty.inputs[input.pin])))
    }

    /// Where a node keeps an output: in a field, or for an event or a loop in a local variable, where that will do.
    pub fn output(&mut self, output: End) -> String {
        let node = &self.unit.nodes[output.node];
        let pin = &node.ty.outputs[output.pin];
        if !self.is_local(output) {
            return self.value_field(Member::Output(output), output.node, &pin.name, &node.type_of(pin), "");
        }
        if !self.scope.contains(&output.node) {
            self.findings.escaping.push(output);
        }
        match node.ty.kind {
            Kind::Event(_) => pin.name.clone(),
            _ => self.member(Member::Output(output), |writer| writer.name_for(output.node, &pin.name)),
        }
    }

    pub fn is_local(&self, output: End) -> bool {
        let ty = &self.unit.nodes[output.node].ty;
        (matches!(ty.kind, Kind::Event(_)) || matches!(ty.actions[0].shape, Shape::Loop { .. }))
            && !self.plan.escapes(output)
    }

    fn local(&mut self, node: usize, pin: &str, ty: &PinType, value: &str, code: &mut Vec<Code>) -> String {
        let name = self.name_for(node, pin);
        let initial = if value.is_empty() { String::new() } else { format!(" = {value}") };
        code.push(Code::line(format!("{} {name}{initial};", ty.in_script()), Some(node)));
        name
    }

    fn evaluate_locally(&mut self, node: usize, pull: &mut Pull, code: &mut Vec<Code>) {
        let resolved = &self.unit.nodes[node];
        let outputs = || resolved.ty.outputs.iter().enumerate().filter(|(_, pin)| !pin.is_flow());
        code.extend(self.announce(node));
        let mut pins = self.gather(node, &self.count_pure_inputs(node), pull, code);
        for (index, pin) in outputs().filter(|(_, pin)| pin.expression.is_none()) {
            pins.outputs[index] = Some(self.local(node, &pin.name, &resolved.type_of(pin), "", code));
        }
        self.statements(&pins, &resolved.ty.actions[0].run, code);
        for (index, pin) in outputs() {
            let output = End { node, pin: index };
            let uses = pull.uses.get(&output).copied().unwrap_or(0);
            let value = match &pin.expression {
                None => pins.outputs[index].clone().expect("it was declared"),
                Some(expression) => {
                    let value = self.expand(&pins, expression);
                    let is_cheap = is_trivial(&value)
                        || !self.is_traced && (uses == 0 || uses == 1 && value.len() <= LONGEST_INLINE);
                    if resolved.ty.is_inline && is_cheap {
                        value
                    } else {
                        self.local(node, &pin.name, &resolved.type_of(pin), &value, code)
                    }
                }
            };
            code.extend(self.trace(node, Some((&pin.name, &value))));
            pull.values.insert(output, value);
        }
    }

    /// The body of the method that evaluates a pure node, unless this execution has done so.
    pub fn evaluation(&mut self, node: usize) -> Vec<Code> {
        let stamp = Member::State { node, key: "evaluated", event: None };
        let (stamp, execution) = (self.value_field(stamp, node, "evaluated", &PinType::UInt64, "0"), self.execution());
        let mut code = vec![
            Code::when(format!("{stamp} == {execution}"), vec![Code::line("return;", None)], Some(node)),
            Code::line(format!("{stamp} = {execution};"), Some(node)),
        ];
        let counts = self.count_pure_inputs(node);
        for (source, _) in self.sources(node, &counts) {
            code.extend(self.demand(source));
        }
        code.extend(self.announce(node));
        let pins = self.gather(node, &counts, &Pull::default(), &mut code);
        self.run(&pins, &self.unit.nodes[node].ty.actions[0].run, &mut code);
        code
    }

    fn demand(&mut self, source: End) -> Option<Code> {
        self.unit.nodes[source.node]
            .is_pure
            .then(|| self.call(Member::Evaluation(source.node), "Evaluate", source.node))
    }

    /// The part of `ResolveInput` that serves one lazy node.
    pub fn resolution(&mut self, node: usize) -> Code {
        let resolved = &self.unit.nodes[node];
        let mut arms = Vec::new();
        for (index, pin) in resolved.ty.inputs.iter().enumerate() {
            let Some(source) = resolved.sources[index] else { continue };
            let mut body = Vec::from_iter(self.demand(source));
            let value = self.input(End { node, pin: index }, &Pull::default()).expect("it is wired");
            body.push(self.set_pin(node, &pin.name, &value));
            arms.push(Code::when(format!("pin == {}", quote(&pin.name)), body, Some(node)));
        }
        Code::when(format!("node == {}", self.unit.graph.nodes[node].id), arms, Some(node))
    }

    /// What comes before a node's own code: its comment, and its trace.
    pub fn announce(&self, node: usize) -> Vec<Code> {
        let mut code = Code::comment(&self.unit.graph.nodes[node].comment, Some(node));
        code.extend(self.trace(node, None));
        code
    }

    /// Runs a node's statements, and keeps its outputs for later.
    pub fn run(&mut self, pins: &Pins, statements: &str, code: &mut Vec<Code>) {
        let (node, resolved) = (pins.node, &self.unit.nodes[pins.node]);
        self.statements(pins, statements, code);
        for (index, pin) in resolved.ty.outputs.iter().enumerate().filter(|(_, pin)| !pin.is_flow()) {
            let is_read = resolved.targets[index].is_some() || self.is_traced;
            let value =
                pin.expression.as_ref().filter(|_| is_read || !resolved.ty.is_inline).map(|it| self.expand(pins, it));
            if !is_read {
                code.extend(value.map(|value| Code::line(format!("{value};"), Some(node))));
                continue;
            }
            let place = self.output(End { node, pin: index });
            code.extend(value.map(|value| Code::line(format!("{place} = {value};"), Some(node))));
            code.extend(self.trace(node, Some((&pin.name, &place))));
        }
    }

    pub fn statements(&mut self, pins: &Pins, template: &str, code: &mut Vec<Code>) {
        let (node, resolved) = (pins.node, &self.unit.nodes[pins.node]);
        if resolved.ty.is_lazy() && template == resolved.ty.actions[0].run {
            let wired = resolved.ty.inputs.iter().zip(&resolved.sources).filter(|(_, source)| source.is_some());
            let id = self.unit.graph.nodes[node].id;
            let all =
                wired.map(|(pin, _)| Code::line(format!("ResolveInput({id}, {});", quote(&pin.name)), Some(node)));
            code.push(Code::when(format!("!{}.ResolveInputsManually()", self.object(node)), all.collect(), Some(node)));
        }
        code.extend(Code::lines(&self.expand(pins, template), node));
    }

    /// A key that the node does not have stays as it is, for the script compiler to point out.
    pub fn expand(&mut self, pins: &Pins, template: &str) -> String {
        template::expand(template, |key| self.value_of(pins, key).unwrap_or_else(|| format!("${key}")))
    }

    fn value_of(&mut self, pins: &Pins, key: &str) -> Option<String> {
        let (node, resolved) = (pins.node, &self.unit.nodes[pins.node]);
        let ty = &resolved.ty;
        if let Some(pin) = ty.inputs.iter().position(|pin| pin.key == key) {
            let is_held = ty.inputs[pin].reading == Reading::Held;
            return if is_held { Some(self.held(End { node, pin })) } else { pins.inputs[pin].clone() };
        }
        if let Some(pin) = ty.outputs.iter().position(|pin| pin.key == key) {
            return Some(pins.outputs[pin].clone().unwrap_or_else(|| self.output(End { node, pin })));
        }
        if let Some(state) = ty.state.iter().find(|state| state.key == key) {
            let event = self.machine_event.filter(|_| ty.actions[0].waits());
            return Some(self.value_field(
                Member::State { node, key: state.key, event },
                node,
                key,
                &state.ty,
                state.initial,
            ));
        }
        match key {
            "object" => ty.object.is_some().then(|| self.object(node)),
            "T" => Some(resolved.any_or_fallback().in_script()),
            _ => None,
        }
    }
}

/// Whether it is a name, or a positive number that may be converted, as in `uint(7)`.
fn is_safe_divisor(value: &str) -> bool {
    let number = value.strip_suffix(')').and_then(|it| it.split_once('(')).map_or(value, |(_, number)| number);
    let is_positive =
        number.trim_end_matches('f').parse().is_ok_and(|it: f64| it >= 1.0 || it > 0.0 && number == value);
    is_positive || is_trivial(value) && value.starts_with(|c: char| c.is_ascii_alphabetic())
}

fn converted(value: String, from: &PinType, to: &PinType) -> String {
    match to {
        _ if from.in_script() == to.in_script() => value,
        PinType::String
            if from.is_number() || from.is_public_value() || matches!(from, PinType::Bool | PinType::Entity) =>
        {
            format!("\"\" + {}", template::grouped(value))
        }
        PinType::String => format!("Graphs::Text(this, {value})"),
        _ => format!("{}({value})", to.in_script()),
    }
}
