//! Copies between Lua's values and the bridge's. No metamethod runs.

use mlua::{Lua, MultiValue, Table, Value};
use ophan_game::bridge::{Budget, Data};

use crate::failure::raise;

pub fn to_data(lua: &Lua, budget: &Budget, value: &Value, depth: usize) -> mlua::Result<Data> {
    let data = match value {
        Value::Nil => Data::Nil,
        &Value::Boolean(value) => Data::Bool(value),
        &Value::Integer(number) => Data::Integer(number),
        &Value::Number(number) => Data::Number(number),
        Value::String(text) => Data::String(String::from_utf8_lossy(&text.as_bytes()).into()),
        Value::Table(table) if depth < Data::MAX_DEPTH => table_to_data(lua, budget, table, depth + 1)?,
        other => Data::Other(other.type_name()),
    };
    data.charged(budget, depth).map_err(|halt| raise(lua, halt))
}

/// A table is a record if it has names and no first item. A list may have short gaps, which are nil.
fn table_to_data(lua: &Lua, budget: &Budget, table: &Table, depth: usize) -> mlua::Result<Data> {
    const MAX_GAP: usize = 16;
    let (mut items, mut fields) = (Vec::new(), Vec::new());
    table.for_each(|key: Value, value: Value| {
        match (to_data(lua, budget, &key, Data::MAX_DEPTH)?, to_data(lua, budget, &value, depth)?) {
            (Data::Integer(position @ 1..), item) => items.push((position as usize, item)),
            (Data::String(name), value) => fields.push((name, value)),
            _ => {}
        }
        Ok(())
    })?;
    items.sort_unstable_by_key(|&(position, _)| position);
    if !fields.is_empty() && items.is_empty() {
        return Ok(Data::Record(fields));
    }
    if items.last().is_some_and(|&(last, _)| last > items.len() + MAX_GAP) {
        return Ok(Data::Other("table with gaps"));
    }
    let mut list = Vec::with_capacity(items.len());
    for (position, item) in items {
        list.resize(position - 1, Data::Nil);
        list.push(item);
    }
    Ok(Data::List(list))
}

/// What a function returns.
pub fn to_results(lua: &Lua, data: &Data) -> mlua::Result<MultiValue> {
    to_values(lua, if let Data::Several(all) = data { all } else { std::slice::from_ref(data) })
}

pub fn to_values(lua: &Lua, all: &[Data]) -> mlua::Result<MultiValue> {
    all.iter().map(|data| to_value(lua, data)).collect()
}

fn to_value(lua: &Lua, data: &Data) -> mlua::Result<Value> {
    Ok(match data {
        Data::Nil | Data::Other(_) => Value::Nil,
        &Data::Bool(value) => Value::Boolean(value),
        &Data::Integer(number) => Value::Integer(number),
        &Data::Number(number) => Value::Number(number),
        Data::String(text) => Value::String(lua.create_string(&**text)?),
        Data::List(items) | Data::Several(items) => Value::Table(lua.create_sequence_from(to_values(lua, items)?)?),
        Data::Record(fields) => {
            let fields = fields.iter().map(|(name, value)| Ok((&**name, to_value(lua, value)?)));
            Value::Table(lua.create_table_from(fields.collect::<mlua::Result<Vec<_>>>()?)?)
        }
    })
}
