//! Turns the values of a file into code. This and `names` are the only ways from a graph's text into a script.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::{PinType, Value};

/// The greatest whole number up to which a `float` holds them all.
const EXACT_IN_FLOAT: i128 = 1 << 24;

/// The qualified name of each enum value, by the names that a graph may give it.
pub(crate) type Constants = BTreeMap<String, String>;

/// The whole number that a value is, whether it is written `1` or `1.0`.
pub(crate) fn whole(value: &Value) -> Option<i128> {
    let real = || value.as_f64().filter(|real| real.fract() == 0.0).map(|real| real as i128);
    value.as_number()?.as_i128().or_else(real)
}

/// An expression of type `ty`. Null is the type's zero.
pub(crate) fn code(value: &Value, ty: &PinType, constants: &Constants) -> Result<String, String> {
    let misfit = || format!("{} does not fit the type `{ty}`", describe(value));
    let integer = |low: i128, high: i128| {
        let number = if value.is_null() { Some(0) } else { whole(value) };
        number.filter(|number| (low..=high).contains(number)).ok_or_else(misfit)
    };
    let real = || if value.is_null() { Ok(0.0) } else { value.as_f64().ok_or_else(misfit) };
    let list = |items: &[Value], ty| items.iter().map(|item| code(item, ty, constants)).collect::<Result<Vec<_>, _>>();
    Ok(match (ty, value) {
        (PinType::Bool, Value::Null) => "false".into(),
        (PinType::Bool, Value::Bool(value)) => value.to_string(),
        (PinType::Int, Value::String(name)) => format!("int({})", constants.get(name).ok_or_else(misfit)?),
        (PinType::Int, _) => match integer(i32::MIN.into(), i32::MAX.into())? {
            lowest if lowest == i32::MIN.into() => format!("int({lowest})"),
            number => number.to_string(),
        },
        (PinType::Entity, Value::String(path)) => format!("FindEntity({})", quote(path)),
        (PinType::UInt | PinType::Entity, _) => format!("uint({})", integer(0, u32::MAX.into())?),
        (PinType::Int64, _) => format!("int64({})", integer(i64::MIN.into(), i64::MAX.into())?),
        (PinType::UInt64, _) => format!("uint64({})", integer(0, u64::MAX.into())?),
        (PinType::Float, _) => format!("{:?}f", Some(real()? as f32).filter(|it| it.is_finite()).ok_or_else(misfit)?),
        (PinType::Double, _) => format!("{:?}", real()?),
        (PinType::String, Value::Null) => quote(""),
        (PinType::String, Value::String(text)) => quote(text),
        (PinType::String, Value::Bool(_) | Value::Number(_)) => {
            quote(&whole(value).map_or_else(|| value.to_string(), |number| number.to_string()))
        }
        (PinType::Color, Value::Array(parts)) if parts.len() == 3 => {
            format!("Color({}, 1.0f)", list(parts, &PinType::Float)?.join(", "))
        }
        (_, Value::Array(parts)) if part_count(ty) == Some(parts.len()) => {
            format!("{ty}({})", list(parts, &PinType::Float)?.join(", "))
        }
        (PinType::Array(element), Value::Array(items)) if !items.is_empty() => {
            format!("({} = {{{}}})", ty.in_script(), list(items, element)?.join(", "))
        }
        (PinType::Array(_), Value::Array(_)) | (_, Value::Null) => format!("{}()", ty.in_script()),
        _ => return Err(misfit()),
    })
}

fn part_count(ty: &PinType) -> Option<usize> {
    match ty {
        PinType::Vector2 => Some(2),
        PinType::Vector3 => Some(3),
        PinType::Vector4 | PinType::Quaternion | PinType::Color => Some(4),
        _ => None,
    }
}

/// The narrowest type that holds the value of a pin that is declared as `declared`.
pub(crate) fn type_of(value: &Value, declared: &PinType) -> Option<PinType> {
    Some(match (value, declared) {
        (Value::Array(items), PinType::Array(element)) => {
            let types = items.iter().filter_map(|item| type_of(item, element));
            types.reduce(|so_far, ty| so_far.widest(&ty).unwrap_or(so_far))?.array()
        }
        (Value::Array(parts), _) => {
            [PinType::Vector2, PinType::Vector3, PinType::Vector4].get(parts.len().checked_sub(2)?)?.clone()
        }
        (Value::Bool(_), _) => PinType::Bool,
        (Value::String(_), _) => PinType::String,
        (Value::Number(_), _) => match whole(value) {
            Some(number) if i32::try_from(number).is_ok() => PinType::Int,
            Some(number) if i64::try_from(number).is_ok() => PinType::Int64,
            Some(number) if u64::try_from(number).is_ok() => PinType::UInt64,
            _ => PinType::Float,
        },
        (Value::Null | Value::Object(_), _) => return None,
    })
}

/// Whether a `float` holds each whole number in the value exactly.
pub(crate) fn fits_float(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(fits_float),
        _ => whole(value).is_none_or(|number| number.unsigned_abs() <= EXACT_IN_FLOAT as u128),
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("a list of {}", items.len()),
        Value::Object(_) => "an object".into(),
        _ => value.to_string(),
    }
}

/// Whether a character could end a line, or hide or reorder the text around it.
pub(crate) fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// A string literal that holds exactly this text.
pub(crate) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted += "\\n",
            '\t' => quoted += "\\t",
            _ if is_invisible(c) => write!(quoted, "\\u{:04x}", u32::from(c)).expect("a string takes any text"),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}
