//! Small edits to TOML that leave its comments, its order and its spelling alone. A list of tables may be written
//! either way that TOML allows.

use ophan_game::Value;
use toml_edit::{ArrayOfTables, Item, Table, TableLike};

pub fn each<'a>(owner: &'a dyn TableLike, key: &str) -> impl Iterator<Item = &'a dyn TableLike> + use<'a> {
    let list = owner.get(key);
    (0..).map_while(move |index| list?.get(index)?.as_table_like())
}

pub fn nth<'a>(owner: &'a mut dyn TableLike, key: &str, index: usize) -> Option<&'a mut dyn TableLike> {
    owner.get_mut(key)?.get_mut(index)?.as_table_like_mut()
}

pub fn push(owner: &mut dyn TableLike, key: &str, table: Table) {
    if let Some(list) = owner.get_mut(key).and_then(Item::as_array_mut) {
        list.push(table.into_inline_table());
    } else if let Some(list) = owner.get_mut(key).and_then(Item::as_array_of_tables_mut) {
        list.push(table);
    } else {
        append(owner, key, Item::ArrayOfTables(ArrayOfTables::from_iter([table])));
    }
}

/// Keeps the tables whose places in the list `keeps` says to.
pub fn retain(owner: &mut dyn TableLike, key: &str, keeps: impl Fn(usize) -> bool) {
    let mut places = 0..;
    let mut keeps_next = || places.next().is_some_and(&keeps);
    match owner.get_mut(key) {
        Some(Item::ArrayOfTables(list)) => list.retain(|_| keeps_next()),
        Some(Item::Value(toml_edit::Value::Array(list))) => list.retain(|_| keeps_next()),
        _ => {}
    }
}

/// A copy that has no place in the file yet, nor the comment above the original.
pub fn copy(owner: &dyn TableLike, key: &str, index: usize) -> Option<Table> {
    fn unplace(table: &mut Table) {
        table.set_position(None);
        for (_, item) in table.iter_mut() {
            item.as_table_mut().into_iter().for_each(unplace);
            item.as_array_of_tables_mut().into_iter().flat_map(ArrayOfTables::iter_mut).for_each(unplace);
        }
    }
    let mut table = owner.get(key)?.get(index)?.clone().into_table().ok()?;
    table.decor_mut().clear();
    unplace(&mut table);
    Some(table)
}

/// Sets a key, or for `None` removes it.
pub fn put(table: &mut dyn TableLike, key: &str, value: Option<toml_edit::Value>) {
    match (table.get_mut(key).and_then(Item::as_value_mut), value) {
        (Some(old), Some(new)) => replace(old, new),
        (_, new) => {
            table.remove(key);
            new.into_iter().for_each(|new| append(table, key, Item::Value(new)));
        }
    }
}

pub fn append(table: &mut dyn TableLike, key: &str, item: Item) {
    // The space before an inline table's closing brace would otherwise stand before a comma.
    let last = table.iter_mut().last().and_then(|(_, item)| item.as_value_mut()).map(|it| it.decor_mut());
    if let Some(decor) = last.filter(|decor| decor.suffix().and_then(|it| it.as_str()) == Some(" ")) {
        decor.set_suffix("");
    }
    table.insert(key, item);
}

fn replace(old: &mut toml_edit::Value, mut new: toml_edit::Value) {
    match (old.as_array_mut(), new.as_array()) {
        (Some(old), Some(new)) if old.len() == new.len() => {
            let changed = old.iter_mut().zip(new).filter(|(old, new)| number(old) != number(new));
            changed.for_each(|(old, new)| replace(old, new.clone()));
        }
        _ => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
    }
}

fn number(value: &toml_edit::Value) -> Option<f32> {
    value.as_float().or(value.as_integer().map(|integer| integer as f64)).map(|number| number as f32)
}

/// Whole components are written without a point, and the rest with no more digits than they have.
pub fn vector(components: &[f32]) -> toml_edit::Value {
    let written = |component: &f32| {
        (component + 0.0).to_string().parse::<toml_edit::Value>().unwrap_or(f64::from(*component).into())
    };
    components.iter().map(written).collect::<toml_edit::Array>().into()
}

/// `path_of` gives an entity's path.
pub fn from_value(value: &Value, path_of: impl Fn(ophan_game::Id) -> Option<String>) -> toml_edit::Value {
    match value {
        &Value::Boolean(flag) => flag.into(),
        &Value::Integer(integer) => integer.into(),
        &Value::Number(number) => number.into(),
        Value::String(text) => (&**text).into(),
        Value::Vec2(components) => vector(components),
        Value::Vec3(components) => vector(components),
        Value::Entity(id) => toml_edit::Value::from_iter([("entity", id.and_then(path_of).unwrap_or_default())]),
    }
}

/// `find` gives the entity at a path.
pub fn to_value(item: &Item, find: impl Fn(&str) -> Option<ophan_game::Id>) -> Option<Value> {
    if let Some(reference) = item.as_table_like() {
        return Some(Value::Entity(reference.get("entity").and_then(Item::as_str).and_then(find)));
    }
    Some(match item.as_value()? {
        toml_edit::Value::Boolean(flag) => Value::Boolean(*flag.value()),
        toml_edit::Value::Integer(integer) => Value::Integer(*integer.value()),
        toml_edit::Value::Float(number) => Value::Number(*number.value()),
        toml_edit::Value::String(text) => Value::String(text.value().as_str().into()),
        other => match other.as_array()?.iter().map(number).collect::<Option<Vec<_>>>()?[..] {
            [x, y] => Value::Vec2([x, y]),
            [x, y, z] => Value::Vec3([x, y, z]),
            _ => return None,
        },
    })
}
