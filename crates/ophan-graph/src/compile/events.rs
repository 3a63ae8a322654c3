//! Writes the callbacks, which start the flows of events and carry on those that wait.

use indexmap::IndexMap;

use super::class::ClassWriter;
use super::code::Code;
use super::machine::Machine;
use crate::analysis::End;
use crate::library::CALLBACKS;
use crate::literal::quote;
use crate::node_type::Trigger;
use crate::template::negated;
use crate::{PinType, names};

const START: Trigger = Trigger::Callback("Start");
const UPDATE: Trigger = Trigger::Callback("Update");

/// The body of each method that starts events, and the first event that asked for it.
type Bodies = IndexMap<Trigger, (Vec<Code>, usize)>;

fn add(bodies: &mut Bodies, trigger: &Trigger, event: usize, code: impl IntoIterator<Item = Code>) {
    let (body, _) = bodies.entry(trigger.clone()).or_insert((Vec::new(), event));
    body.push(Code::Blank);
    body.extend(code);
}

impl ClassWriter<'_> {
    pub fn events(&mut self, is_subgraph: bool) -> Vec<Code> {
        let mut bodies = Bodies::new();
        for event in self.unit.events() {
            let trigger = self.unit.nodes[event].trigger().expect("it is an event");
            let is_wired = self.unit.nodes[event].targets.iter().any(Option::is_some);
            if (*trigger == Trigger::Entry || !is_subgraph && is_wired) && !self.is_too_large() {
                self.event(event, trigger, &mut bodies);
            }
            if *trigger == Trigger::Entry && !is_subgraph {
                add(
                    &mut bodies,
                    &UPDATE,
                    event,
                    [Code::when("UpdateGraph()", vec![Code::line("Graphs::Finish(this);", None)], Some(event))],
                );
            }
        }

        let (mut methods, mut subscriptions) = (Vec::new(), Vec::new());
        for (trigger, (body, event)) in bodies.extract_if(.., |trigger, _| !matches!(trigger, Trigger::Callback(_))) {
            let heading = if let Trigger::Typed(name) = &trigger {
                let method = self.names.fresh(&format!(
                    "Hear{}",
                    names::capitalised(&names::identifier(&name.replace('_', " "), "Event"))
                ));
                subscriptions.push((self.subscription(name, &method, event), event));
                let pins = self.unit.nodes[event].ty.outputs.iter().filter(|pin| !pin.is_flow());
                format!("void {method}({})", Vec::from_iter(pins.map(|pin| parameter(&pin.name, &pin.ty))).join(", "))
            } else {
                "void OnEntry() override".into()
            };
            methods.extend([Code::Blank, Code::Block(heading, body, Some(event))]);
        }
        if let Some(&(_, event)) = subscriptions.first() {
            let (call, node) = (Code::line("Subscribe();", Some(event)), Some(event));
            bodies.entry(START).or_insert((Vec::new(), event)).0.insert(0, call.clone());
            let body = subscriptions.into_iter().map(|(code, _)| code).collect();
            methods.extend([Code::Blank, Code::Block("void OnReload()".into(), vec![call], node)]);
            methods.extend([Code::Blank, Code::Block("private void Subscribe()".into(), body, node)]);
        }
        let callbacks = CALLBACKS.iter().filter_map(|callback| {
            let (body, event) = bodies.swap_remove(&Trigger::Callback(callback.method))?;
            let parameter = callback.parameter.as_ref().map(|(name, ty)| parameter(name, ty)).unwrap_or_default();
            Some([Code::Blank, Code::Block(format!("void {}({parameter})", callback.method), body, Some(event))])
        });
        callbacks.flatten().chain(methods).collect()
    }

    /// Subscribes `method` just once. A reload keeps the field that says so, and so adds only the events that are new.
    fn subscription(&mut self, name: &str, method: &str, event: usize) -> Code {
        let (field, node) = (self.names.fresh(&format!("will{method}")), Some(event));
        let field = self.field("bool", field, "false", node);
        let body = [format!("Events::On({}, this.{method});", quote(name)), format!("{field} = true;")];
        Code::when(format!("!{field}"), body.map(|line| Code::line(line, node)).into(), node)
    }

    fn event(&mut self, event: usize, trigger: &Trigger, bodies: &mut Bodies) {
        let first = End { node: event, pin: 0 };
        let mut start = self.arguments(event);
        if !self.plan.needs_machine(first) {
            self.scope.push(event);
            start.extend(self.structured(first, 0));
            self.scope.pop();
            return add(bodies, trigger, event, start);
        }
        let Machine { is_idle, rewind, advance } = self.machine(event);
        start.extend(rewind);
        let node = Some(event);
        if *trigger == Trigger::Entry {
            let body = vec![advance, Code::line(format!("return {};", negated(&is_idle)), node)];
            self.methods.extend([Code::Blank, Code::Block("bool ResumeEntry() override".into(), body, node)]);
            return add(bodies, trigger, event, start);
        }
        if *trigger == UPDATE {
            return add(bodies, trigger, event, [Code::when(is_idle, start, node), advance]);
        }
        start.push(advance.clone());
        if self.unit.waits_after(event) {
            // The event comes before `Update` in its frame, and a node that waits runs only once in each.
            let name = self.names.fresh(&format!("{}HasRun", names::uncapitalised(&self.label(event))));
            let has_run = self.field("bool", name, "false", node);
            start.push(Code::line(format!("{has_run} = true;"), node));
            let resume = Code::when(format!("!{has_run}"), vec![advance], node);
            add(bodies, &UPDATE, event, [resume, Code::line(format!("{has_run} = false;"), node)]);
        }
        add(bodies, trigger, event, [Code::when(is_idle, start, node)]);
    }

    /// Keeps the arguments of an event that are needed where its parameters are not seen.
    fn arguments(&mut self, event: usize) -> Vec<Code> {
        let mut code = self.announce(event);
        for (index, pin) in self.unit.nodes[event].ty.outputs.iter().enumerate().filter(|(_, pin)| !pin.is_flow()) {
            let output = End { node: event, pin: index };
            if !self.is_local(output) {
                code.push(Code::line(format!("{} = {};", self.output(output), pin.name), Some(event)));
            }
            code.extend(self.trace(event, Some((&pin.name, &pin.name))));
        }
        code
    }
}

fn parameter(name: &str, ty: &PinType) -> String {
    format!("{} {name}", ty.in_script())
}
