//! The functions that Lua and JavaScript call in another way than AngelScript does. Each is built on bound ones.

use std::rc::Rc;

use ophan::Exception;
use rustc_hash::FxHashMap;

use super::api::{Body, Overloads};
use super::calls::Caller;
use super::{Data, Function, Signature, Type};
use crate::Level;
use crate::world::NO_ENTITY;

pub(super) type Form = fn(&Caller, &[Data]) -> Outcome;
type Outcome = Result<Data, Exception>;

/// Second names, with the first.
pub(super) const ALIASES: [(&str, &str); 9] = [
    ("rustic.entity_id", "rustic.get_entity"),
    ("rustic.delta_time", "rustic.get_delta_time"),
    ("rustic.fixed_delta_time", "rustic.get_fixed_delta_time"),
    ("rustic.GetAttribute", "rustic.get_attribute"),
    ("rustic.EditAttribute", "rustic.edit_attribute"),
    ("rustic.key", "rustic.get_key_state"),
    ("rustic.input", "rustic.get_input"),
    ("rustic.key_events", "rustic.get_key_events"),
    ("Game.scene.Find", "rustic.find_entity"),
];

const COLOUR: [&str; 4] = ["r", "g", "b", "a"];

/// The forms that these bound functions allow, and the functions that adapters write.
pub(super) fn all(bound: &FxHashMap<String, Overloads>) -> impl Iterator<Item = Function> {
    use Type::{Any, Entity, Number, String};
    let like = |name: &str| bound.get(name).iter().flat_map(|all| all.iter()).map(|it| Signature::of(it)).collect();
    let forms: [(_, _, Vec<_>, Form); 10] = [
        ("rustic.get_attribute", "GetAttribute", like("GetAttribute"), get_attribute),
        ("rustic.edit_attribute", "EditAttribute", like("EditAttribute"), edit_attribute),
        // These are the `dt` of the callbacks, which a `float` would round.
        ("rustic.get_delta_time", "GetDeltaTime", like("GetDeltaTime"), |caller, _| {
            Ok(Data::Number(caller.bridge.host.clock().delta_time()))
        }),
        ("rustic.get_fixed_delta_time", "GetFixedDeltaTime", like("GetFixedDeltaTime"), |caller, _| {
            Ok(Data::Number(caller.bridge.host.clock().fixed_delta_time()))
        }),
        (
            "rustic.get_translation",
            "GetLocalPosition",
            vec![Signature::new(&[], &[Number, Number, Number], "The entity's position in its parent's space.")],
            get_translation,
        ),
        (
            "rustic.set_translation",
            "SetLocalPosition",
            vec![Signature::new(
                &[("x", Number), ("y", Number), ("z", Number)],
                &[],
                "Moves the entity in its parent's space.",
            )],
            set_translation,
        ),
        (
            "rustic.log",
            "Log",
            vec![
                Signature::new(&[("level", String), ("text", String)], &[], "Writes as `info`, `warn` or `error`."),
                Signature::new(&[("text", String)], &[], "Writes to the console."),
            ],
            log,
        ),
        (
            "rustic.save_get",
            "Save::Get",
            vec![Signature::new(
                &[("key", String), ("default?", Any)],
                &[Any],
                "The value saved under `key`, or `default`.",
            )],
            save_get,
        ),
        (
            "Game.scene.List",
            "GetChildren",
            vec![Signature::new(
                &[("parent?", Any)],
                &[Type::List(Entity.into())],
                "The children of an entity or a path, or without one the top of the scene.",
            )],
            list,
        ),
        (
            "Events.emit",
            "Events::Emit",
            vec![Signature::new(
                &[("name", String), ("values?", Type::List(Any.into()))],
                &[],
                "Queues an event for those that listen to it.",
            )],
            emit,
        ),
    ];
    let available = forms.into_iter().filter(|(_, needed, ..)| bound.contains_key(*needed));
    available.map(|(path, _, signatures, form)| Function::new(path, signatures, Body::Form(form))).chain(of_adapters())
}

fn of_adapters() -> [Function; 8] {
    use Type::{Any, Integer, Number, String, Wait};
    let listener = [("name", String), ("callback", Type::Function)];
    let body = [("body", Type::Function), ("values...", Any)];
    [
        ("print", Signature::new(&[("values...", Any)], &[], "Writes to the console, with spaces between the values.")),
        ("warn", Signature::new(&[("values...", Any)], &[], "Writes a warning, with spaces between the values.")),
        (
            "Events.on",
            Signature::new(&listener, &[], "Calls a function for each such event, while the instance lasts."),
        ),
        ("Events.once", Signature::new(&listener, &[], "Calls a function for the next such event.")),
        ("Events.off", Signature::new(&listener, &[], "Ceases to call a function for an event.")),
        ("rustic.wait_seconds", Signature::new(&[("seconds", Number)], &[Wait], "Waits for so much game time.")),
        (
            "rustic.wait_frames",
            Signature::new(&[("frames?", Integer)], &[Wait], "Waits for so many frames, or for one."),
        ),
        (
            "rustic.start_coroutine",
            Signature::new(
                &body,
                &[Integer],
                "Calls a function until it first waits. Gives a number for `stop_coroutine`.",
            ),
        ),
    ]
    .map(|(path, signature)| Function::new(path, vec![signature], Body::Adapter))
}

fn text(text: &str) -> Data {
    Data::String(Rc::from(text))
}

fn own_entity(caller: &Caller) -> Outcome {
    match caller.bridge.host.running_entity() {
        NO_ENTITY => Err(Exception::new("A global or scene script has no entity of its own to have a translation")),
        entity => Ok(Data::entity(entity)),
    }
}

fn get_translation(caller: &Caller, arguments: &[Data]) -> Outcome {
    let position = match arguments {
        [] => caller.call("GetLocalPosition", &[own_entity(caller)?]),
        _ => caller.call("GetLocalPosition", arguments),
    };
    Ok(Data::Several(position?.into_parts()))
}

fn set_translation(caller: &Caller, arguments: &[Data]) -> Outcome {
    let is_modest = |it: &Data| matches!(it, Data::Integer(_) | Data::Number(-1e18..=1e18));
    let (position, entity) = match arguments {
        [position] => (position.clone(), own_entity(caller)?),
        [_, _, _] => (Data::List(arguments.into()), own_entity(caller)?),
        [_, _, _, entity] => (Data::List(arguments[..3].into()), entity.clone()),
        _ => return Err(caller.mismatch()),
    };
    caller.call_knowing(
        "SetLocalPosition",
        &[entity, position],
        arguments.len() != 3 || !arguments.iter().all(is_modest),
    )
}

fn is_colour(name: &Data) -> bool {
    matches!(name, Data::String(name) if name.eq_ignore_ascii_case("color"))
}

/// `Color` is a colour, with the attribute `Alpha` as its `a`.
fn get_attribute(caller: &Caller, arguments: &[Data]) -> Outcome {
    let value = caller.call("GetAttribute", arguments)?;
    let Some((_, entity)) = arguments.split_first().filter(|(name, _)| is_colour(name)) else { return Ok(value) };
    let alpha = caller.call("GetAttribute", &[&[text("Alpha")], entity].concat())?;
    Ok(Data::record(&COLOUR, value.into_parts().into_iter().chain([alpha])))
}

fn edit_attribute(caller: &Caller, arguments: &[Data]) -> Outcome {
    let [name, value, entity @ ..] = arguments else { return Err(caller.mismatch()) };
    let channels: Vec<_> = match value {
        Data::List(channels) => channels.clone(),
        _ => COLOUR.iter().map_while(|channel| value.field(channel).cloned()).collect(),
    };
    if !is_colour(name) || !matches!(channels.len(), 3 | 4) {
        return caller.call("EditAttribute", arguments);
    }
    let edit = |name: Data, value| caller.call("EditAttribute", &[&[name, value], entity].concat());
    edit(name.clone(), Data::List(channels[..3].into()))?;
    channels.get(3).map_or(Ok(Data::Nil), |alpha| edit(text("Alpha"), alpha.clone()))
}

fn log(caller: &Caller, arguments: &[Data]) -> Outcome {
    let (level, message) = match arguments {
        [message] => (Level::Info, message),
        [Data::String(level), message] => match &*level.to_lowercase() {
            "info" | "debug" | "trace" => (Level::Info, message),
            "warn" | "warning" => (Level::Warning, message),
            "error" => (Level::Error, message),
            _ => return Err(Exception::new(format!("There is no level `{level:.24}`; use `info`, `warn` or `error`"))),
        },
        _ => return Err(caller.mismatch()),
    };
    let written = if let Data::String(text) = message { text.to_string() } else { message.describe() };
    caller.bridge.say(level, &written).map(|()| Data::Nil)
}

/// The default need not have the type of the value, as it must in AngelScript.
fn save_get(caller: &Caller, arguments: &[Data]) -> Outcome {
    let (key @ Data::String(name), [] | [_]) = arguments.split_first().ok_or_else(|| caller.mismatch())? else {
        return Err(caller.mismatch());
    };
    // This checks the permission.
    caller.call("Save::Has", std::slice::from_ref(key))?;
    let owner = caller.bridge.owner.mod_id().unwrap_or(crate::save::GAME);
    let saved = caller.bridge.state().and_then(|state| state.save.borrow().get(owner, name).map(Data::from));
    Ok(saved.or_else(|| arguments.get(1).cloned()).unwrap_or_default())
}

fn list(caller: &Caller, arguments: &[Data]) -> Outcome {
    let parent = match arguments {
        [] => Data::Nil,
        [Data::String(path)] if path.is_empty() => Data::Nil,
        [Data::String(_)] => match caller.call("FindEntity", arguments)? {
            Data::Nil => return Ok(Data::List(Vec::new())),
            found => found,
        },
        _ => return caller.call("GetChildren", arguments),
    };
    caller.call("GetChildren", &[parent])
}

fn emit(caller: &Caller, arguments: &[Data]) -> Outcome {
    let (name, mut values) = match arguments {
        [name] | [name, Data::Nil] => (name, Vec::new()),
        [name, Data::List(values)] => (name, values.clone()),
        _ => return Err(caller.mismatch()),
    };
    // A Lua list cannot end in nil, which is how it says "no entity".
    if let Data::String(name) = name
        && let Ok(kinds) = caller.bridge.host.event_kinds(name)
    {
        let missing = kinds.iter().skip(values.len()).take_while(|&&kind| kind == crate::ValueKind::Entity);
        values.extend(missing.map(|_| Data::Nil));
    }
    values.insert(0, name.clone());
    caller.call("Events::Emit", &values)
}
