//! Fields for the values of pins and variables, and for the settings of nodes.

use eframe::egui::{Id, Ui};
use ophan_graph::{Graph, PinType, Value};

use crate::studio::widgets;

const FIELD_WIDTH: f32 = 96.0;

/// What a value of this type is while nothing sets it, if it can be written down.
pub fn zero(ty: &PinType) -> Option<Value> {
    Some(match ty {
        PinType::Bool => false.into(),
        PinType::Int | PinType::UInt | PinType::Int64 | PinType::UInt64 | PinType::Float | PinType::Double => 0.into(),
        PinType::String => "".into(),
        PinType::Vector2 => [0; 2].into(),
        PinType::Vector3 => [0; 3].into(),
        PinType::Vector4 => [0; 4].into(),
        PinType::Quaternion | PinType::Color => [0, 0, 0, 1].into(),
        _ => return None,
    })
}

/// Returns the new value, if it was changed. Some types can only come along a wire, and get no field.
pub fn field(ui: &mut Ui, name: &str, ty: &PinType, value: &Value) -> Option<Value> {
    let value = if value.is_null() { &zero(ty).unwrap_or_default() } else { value };
    match (ty, value) {
        (PinType::Bool, &Value::Bool(mut flag)) => widgets::flag(ui, name, &mut flag).then(|| flag.into()),
        (PinType::Float | PinType::Double, Value::Number(number)) => {
            let mut number = number.as_f64()?;
            widgets::number(ui, name, &mut number).then(|| from_number(number))
        }
        (PinType::Int | PinType::UInt | PinType::Int64 | PinType::UInt64, Value::Number(number)) => {
            let mut number = number.as_f64()? as i64;
            widgets::number(ui, name, &mut number).then(|| number.into())
        }
        (PinType::String, Value::String(text)) => {
            let mut text = text.clone();
            widgets::text(ui, name, &mut text, FIELD_WIDTH * 1.25).then(|| text.into())
        }
        (_, Value::Array(parts)) if zero(ty).is_some() && parts.len() <= 4 => {
            let mut parts: Vec<_> = parts.iter().map(|part| part.as_f64().unwrap_or_default()).collect();
            widgets::vector(ui, name, &mut parts).then(|| parts.into_iter().map(from_number).collect())
        }
        (PinType::Execution | PinType::Handle(_) | PinType::Structure(_), Value::Null) => None,
        _ => free_field(ui, name, value),
    }
}

fn from_number(number: f64) -> Value {
    if number == f64::from(number as i32) { (number as i32).into() } else { number.into() }
}

/// Takes a number, `true`, `false` or a list as JSON has them, and anything else as a string. Empty is null.
pub fn free_field(ui: &mut Ui, name: &str, value: &Value) -> Option<Value> {
    let shown = match value {
        Value::Null => String::new(),
        Value::String(text) if text.parse::<Value>().is_err() => text.clone(),
        _ => value.to_string(),
    };
    let text = widgets::settled_text(ui, field_id(ui, name), name, &shown, FIELD_WIDTH * 0.75)?;
    Some(if text.is_empty() { Value::Null } else { text.parse().unwrap_or_else(|_| text.into()) })
}

/// Null takes the setting away.
pub fn setting(ui: &mut Ui, name: &str, key: &str, value: &Value, graph: &Graph) -> Option<Value> {
    let current = value.as_str().unwrap_or_default();
    match key {
        "variable" => {
            let names = || graph.variables.iter().map(|variable| variable.name.as_str());
            widgets::choice(ui, name, current, FIELD_WIDTH, names).map(Value::from)
        }
        "operator" => {
            let operators = || ["==", "!=", "<", "<=", ">", ">="];
            widgets::choice(ui, name, value.as_str().unwrap_or("=="), FIELD_WIDTH / 2.0, operators).map(Value::from)
        }
        "format" | "event" => {
            widgets::settled_text(ui, field_id(ui, name), name, current, FIELD_WIDTH * 1.25).map(Value::from)
        }
        _ => free_field(ui, name, value),
    }
}

fn field_id(ui: &Ui, name: &str) -> Id {
    ui.id().with(name)
}
