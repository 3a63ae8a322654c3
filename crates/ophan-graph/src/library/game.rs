//! The nodes that join or rename functions of a game's Script API.

use super::Settings;
use super::bindings::own_entity;
use super::settings::argument_name;
use crate::PinType::{Bool, Entity, Float, Handle, String as Text, Vector3};
use crate::{Library, NodeType, Problem, Value};

/// The names that designers know from other engines, and the function that each stands for.
const ALIASES: [(&str, &str); 5] = [
    ("Debug/DrawLine", "Debug/DebugDrawLine"),
    ("Debug/Log", "Core/Log"),
    ("Entity/Destroy", "Entity/DestroyEntity"),
    ("Input/GetMousePos", "Input/GetMousePosition"),
    ("Physics/AddForce", "Physics/ApplyForce"),
];

pub(super) fn nodes(library: &Library) -> Vec<NodeType> {
    let aliases = ALIASES.iter().filter_map(|&(alias, original)| {
        let mut node = library.get(original)?.clone();
        node.path = alias.into();
        Some(node)
    });
    let call = NodeType::flow("Script/Call")
        .doc("Calls a public method of a script. `arguments` lists the types of arg0, arg1 and so on; `returns` names that of `result`.")
        .input("script", Handle(String::new()))
        .input("method", Text)
        .next()
        .configured(&["arguments", "returns"], call);
    let others = [
        NodeType::flow("Debug/Print").doc("Writes to the console.").input("text", Text).run("Log($text);").next(),
        NodeType::pure("Entity/Self").doc("The graph's own entity.").inline().output("result", Entity, "GetEntity()"),
        NodeType::pure("Input/GetAxis")
            .doc("How far an action of the manifest is pushed, from -1 to 1.")
            .input("action", Text)
            .output("result", Float, "GetInput($action).axis"),
        NodeType::flow("Entity/SpawnEntity")
            .doc("Makes an entity at a position, from a shape's name, a model, a prefab or another entity's path.")
            .optional("source", Text, "Cube")
            .optional("position", Vector3, Value::Null)
            .assigns("result", Entity)
            .run("$result = Instance::Add($source);\nSetPosition($result, $position);")
            .next(),
        NodeType::flow("Entity/MoveTo")
            .doc("Moves an entity straight to a point, at so many metres a second, and waits until it is there.")
            .with_input(own_entity("entity"))
            .input("target", Vector3)
            .optional("speed", Float, 1)
            .keeps("reached", Vector3, "Vector3()")
            .run("$reached = GetPosition($entity).moveTowards($target, $speed * GetDeltaTime());")
            .run("SetPosition($entity, $reached);")
            .until("$reached == $target")
            .next(),
        NodeType::pure("Entity/GetComponent")
            .doc("The entity's first AngelScript script or graph of a class, or of any if `class` is empty.")
            .with_input(own_entity("entity"))
            .optional("class", Text, "")
            .assigns("result", Handle(String::new()))
            .output("found", Bool, "!$result.isNull()")
            .run("$result = Graphs::GetComponent($entity, $class);"),
        call,
    ];
    aliases.chain(others).collect()
}

fn call(mut node: NodeType, settings: &Settings) -> Result<NodeType, Problem> {
    let mut arguments = String::from("$method");
    let returns = settings.node.settings.get("returns").map(|name| settings.pin_type(name)).transpose()?;
    if let Some(ty) = &returns {
        node = node.assigns("result", ty.clone());
        arguments = format!("$result, {arguments}");
    }
    for (index, name) in settings.list("arguments")?.iter().enumerate() {
        node = node.input(&argument_name(index), settings.pin_type(name)?);
        arguments += &format!(", ${}", argument_name(index));
    }
    Ok(node.run(&format!("$script.{}({arguments});", if returns.is_some() { "ask" } else { "call" })))
}
