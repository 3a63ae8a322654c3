//! The nodes at which a flow starts.

use super::Settings;
use super::settings::argument_name;
use crate::node_type::{Kind, Trigger};
use crate::{NodeType, PinType, Problem, template};

pub(crate) const ENTRY: &str = "Event/Entry";

/// A script's callback, as a node.
pub(crate) struct Callback {
    title: &'static str,
    pub method: &'static str,
    pub parameter: Option<(&'static str, PinType)>,
    doc: &'static str,
}

const fn same(method: &'static str, parameter: Option<(&'static str, PinType)>, doc: &'static str) -> Callback {
    Callback { title: method, method, parameter, doc }
}

const DT: Option<(&str, PinType)> = Some(("dt", PinType::Float));
const OTHER: Option<(&str, PinType)> = Some(("other", PinType::Entity));

pub(crate) static CALLBACKS: [Callback; 10] = [
    same("OnEnable", None, "Runs whenever the instance is switched on, the first time too."),
    Callback { title: "BeginPlay", method: "Start", parameter: None, doc: "Runs once, before the first tick." },
    same("FixedUpdate", DT, "Runs before each step of the physics."),
    same("OnCollision", OTHER, "Runs when the entity starts to touch another."),
    same("OnCollisionEnter", OTHER, "Runs when the entity starts to touch another."),
    same("OnCollisionStay", OTHER, "Runs for each later step in which they touch."),
    same("OnCollisionExit", OTHER, "Runs when they no longer touch."),
    Callback { title: "Tick", method: "Update", parameter: DT, doc: "Runs in each frame." },
    same("OnDisable", None, "Runs whenever the instance is switched off, and before it is destroyed."),
    same("OnDestroy", None, "Runs when the instance is destroyed."),
];

pub(super) fn nodes() -> Vec<NodeType> {
    let callbacks = CALLBACKS.iter().map(|Callback { title, method, parameter, doc }| {
        let node = NodeType::event(&format!("Event/{title}"), Trigger::Callback(method)).doc(doc);
        parameter.iter().fold(node, |node, (name, ty)| node.assigns(name, ty.clone()))
    });
    let others = [
        NodeType::event(ENTRY, Trigger::Entry)
            .doc("Runs when the entity's GraphUpdater starts, or when another graph uses this one as a node."),
        NodeType::event("Event/On", Trigger::Typed(String::new()))
            .doc("Runs for each typed event that `event` names. Its arguments are the outputs arg0, arg1 and so on.")
            .configured(&["event"], listen),
        NodeType::flow("Event/Emit")
            .doc("Emits the typed event that `event` names. Its arguments are the inputs arg0, arg1 and so on.")
            .next()
            .configured(&["event"], emit),
    ];
    callbacks.chain(others).collect()
}

fn listen(mut node: NodeType, settings: &Settings) -> Result<NodeType, Problem> {
    let (name, types) = settings.event()?;
    node.kind = Kind::Event(Trigger::Typed(name.into()));
    Ok(types.iter().enumerate().fold(node, |node, (index, ty)| node.assigns(&argument_name(index), ty.clone())))
}

fn emit(mut node: NodeType, settings: &Settings) -> Result<NodeType, Problem> {
    let (name, types) = settings.event()?;
    let mut arguments = template::quote(name);
    for (index, ty) in types.iter().enumerate() {
        node = node.input(&argument_name(index), ty.clone());
        arguments += &format!(", ${}", argument_name(index));
    }
    Ok(node.run(&format!("Events::Emit({arguments});")))
}
