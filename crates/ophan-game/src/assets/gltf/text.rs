//! Parses the JSON of a glTF file, which the format allows more freedom than the `gltf` crate does.

use gltf::json::deserialize::{from_slice, from_value};
use gltf::json::{Error, Root, Value};

use crate::project::whole;

pub(super) fn parse(text: &[u8]) -> Result<Root, Error> {
    // Only the direct way gives an error its line.
    from_slice(text).or_else(|located| {
        let mut root: Value = from_slice(text)?;
        write_integers(&mut root);
        fill_in(&mut root);
        from_value(root)
            .map_err(|error| if located.to_string().starts_with(&error.to_string()) { located } else { error })
    })
}

/// An integer may be written `1.0`. The parser has bounded the depth.
fn write_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(write_integers),
        Value::Object(members) => members.values_mut().for_each(write_integers),
        _ => {
            if let Some(integer) = value.as_f64().and_then(whole) {
                *value = integer.into();
            }
        }
    }
}

/// A scene may have no nodes, and a channel may animate something other than a node.
fn fill_in(root: &mut Value) {
    for scene in list(root, "scenes").into_iter().flatten().filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for channels in list(root, "animations").into_iter().flatten().filter_map(|it| list(it, "channels")) {
        channels.retain(|channel| channel.pointer("/target/node").is_some());
    }
}

fn list<'a>(object: &'a mut Value, key: &str) -> Option<&'a mut Vec<Value>> {
    object.get_mut(key)?.as_array_mut()
}
