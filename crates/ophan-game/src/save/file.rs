//! The save file: TOML, with the game's values under `[game]` and each mod's under `[mods.ID]`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use toml::de::DeValue;

use super::{GAME, Shelf};
use crate::project::{Document, Field};
use crate::replace::replace_file;
use crate::{Id, LoadError, Value};

const VERSION: i64 = 1;

type Shelves = BTreeMap<String, Shelf>;

pub(super) fn read(path: &Path) -> Result<Shelves, LoadError> {
    let bytes = match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => fs::read(path),
        Ok(_) => Err(io::Error::other("it is not a file")),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(error),
    };
    let name = path.to_string_lossy();
    let document = Document::new(&name, bytes.map_err(|it| LoadError::new(format!("{name}: cannot read it: {it}")))?);
    if document.text().trim().is_empty() {
        return Ok(Shelves::new());
    }
    document.with_toml(document.text(), 0, |top| {
        top.allow_top_keys(&["version", "game", "mods"])?;
        let game = top.optional("game", |field| Ok((GAME, field)))?;
        let mods = top.optional("mods", Field::table)?.into_iter().flat_map(|mods| mods.fields());
        let owned = game.into_iter().chain(mods.map(|field| (field.key, field)));
        owned.map(|(owner, field)| Ok((owner.to_owned(), shelf(field)?))).collect()
    })
}

fn shelf(field: Field) -> Result<Shelf, LoadError> {
    let values = field.table()?.fields().map(|field| Ok((field.key.to_owned(), value(field)?)));
    values.collect::<Result<_, _>>().map(Shelf::new)
}

fn value(field: Field) -> Result<Value, LoadError> {
    match field.value() {
        DeValue::Boolean(value) => Ok(Value::Boolean(*value)),
        DeValue::Integer(_) => field.integer_in(i64::MIN, i64::MAX).map(Value::Integer),
        DeValue::Float(_) => field.number().map(Value::Number),
        DeValue::String(text) => Ok(Value::String((**text).into())),
        DeValue::Array(parts) if parts.len() == 2 => field.vector().map(Value::Vec2),
        DeValue::Array(_) => field.vector().map(Value::Vec3),
        DeValue::Table(_) => {
            let table = field.table()?;
            table.allow_keys(&["entity"])?;
            table.required("entity")?.integer_in(0, Id::MAX.into()).map(Value::entity)
        }
        DeValue::Datetime(_) => Err(field.expected("a boolean, a number, a string, a vector or an entity")),
    }
}

pub(super) fn write(path: &Path, shelves: &Shelves) -> io::Result<()> {
    replace_file(path, text(shelves).as_bytes())
}

fn text(shelves: &Shelves) -> String {
    let (mut top, mut mods) = (toml::Table::new(), toml::Table::new());
    for (owner, shelf) in shelves.iter().filter(|(_, shelf)| !shelf.values.is_empty()) {
        let values =
            toml::Value::Table(shelf.values.iter().map(|(key, value)| (key.clone(), written(value))).collect());
        if owner == GAME {
            top.insert("game".into(), values);
        } else {
            mods.insert(owner.clone(), values);
        }
    }
    if !mods.is_empty() {
        top.insert("mods".into(), mods.into());
    }
    format!("version = {VERSION}\n\n{top}")
}

fn written(value: &Value) -> toml::Value {
    match value {
        &Value::Boolean(value) => value.into(),
        &Value::Integer(value) => value.into(),
        &Value::Number(value) => value.into(),
        Value::String(text) => (**text).into(),
        Value::Vec2(parts) => parts.to_vec().into(),
        Value::Vec3(parts) => parts.to_vec().into(),
        Value::Entity(id) => toml::Table::from_iter([("entity".into(), id.unwrap_or_default().into())]).into(),
    }
}
