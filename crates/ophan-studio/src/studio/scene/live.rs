//! Reads and changes the entities of a running game. Nothing here reaches a file.

use ophan_game::{Game, Id, NO_ENTITY, Script, Value};

use super::{Attachment, Change, Property};

pub fn attachments(game: &Game, id: Id) -> Vec<Attachment> {
    let host = game.host();
    let read = |instance| {
        let property = |name: std::rc::Rc<str>| {
            Some(Property { value: host.property(instance, &name).ok()?, name: name.to_string(), is_written: false })
        };
        let properties = host.property_names(instance).into_iter().filter_map(property).collect();
        let file = host.file_of(instance).unwrap_or_default().to_string();
        Attachment { file, settings: None, properties, fault: None }
    };
    host.instances(id).into_iter().map(read).collect()
}

/// Returns the entity that is to be selected.
pub fn apply(game: &mut Game, id: Id, change: Change) -> Result<Id, String> {
    match change {
        Change::Attribute(name, value) => set_attribute(game, id, name, value)?,
        Change::Attach(file) => drop(game.attach(id, Script::new(&file)).map_err(|error| error.to_string())?),
        Change::Property(index, name, Some(value)) => {
            let instance = *game.host().instances(id).get(index).ok_or("That script is no longer attached")?;
            game.host().set_property(instance, &name, &value).map_err(|error| error.to_string())?;
        }
        Change::Delete => {
            game.destroy(id);
            return Ok(NO_ENTITY);
        }
        _ => return Err("Stop the game to do that".into()),
    }
    Ok(id)
}

pub(super) fn set_attribute(game: &mut Game, id: Id, name: &str, value: Value) -> Result<(), String> {
    if let ("Model", Value::String(path)) = (name, &value)
        && !path.is_empty()
    {
        game.model(path).map_err(|error| error.to_string())?;
    }
    game.world_mut().set_attribute(id, name, value).map_err(|error| error.to_string())
}
