//! Checks an attachment's properties against the fields of its class, and sets them on an instance.

use std::ops::RangeInclusive;

use ophan::{Class, FieldInfo, ScriptObject, Vector3};

use super::Site;
use crate::LoadError;
use crate::console::nearest;
use crate::project::{PublicValue, whole};
use crate::world::{NO_ENTITY, World};

/// A value that is known to fit a field.
pub(crate) struct Setting {
    field: Box<str>,
    value: FieldValue,
}

enum FieldValue {
    Bool(bool),
    /// For an integer of any width.
    Integer(i64),
    Float(f32),
    Double(f64),
    String(String),
    Vector3(Vector3),
}

impl Setting {
    pub(super) fn apply(self, object: &ScriptObject) -> ophan::Result<()> {
        match self.value {
            FieldValue::Bool(value) => object.set(&self.field, value),
            FieldValue::Integer(value) => object.set_number(&self.field, value),
            FieldValue::Float(value) => object.set(&self.field, value),
            FieldValue::Double(value) => object.set(&self.field, value),
            FieldValue::String(value) => object.set(&self.field, value),
            FieldValue::Vector3(value) => object.set(&self.field, value),
        }
    }
}

pub(super) fn check(site: Site, class: &Class, world: &World) -> Result<Vec<Setting>, LoadError> {
    let mut settings = Vec::new();
    for property in &site.attachment.properties {
        let name = &*property.name;
        let error = |message: String| site.document.error(property.offset, message);
        if let Some(field) = class.fields().iter().rfind(|field| field.name == name) {
            let value = convert(&property.value, field, world).map_err(error)?;
            settings.push(Setting { field: name.into(), value });
            continue;
        }
        // An attachment may have properties of its own, but one that is nearly a field is a slip.
        let public = class.fields().iter().filter(|field| field.is_public).map(|field| &*field.name);
        if let Some(meant) = nearest(name, public) {
            return Err(error(format!("`{}` has no property `{name}`; did you mean `{meant}`?", class.name())));
        }
        site.document
            .pass_over(&format!("the property `{name}`, which is no field of `{}`,", class.name()), property.offset);
    }
    Ok(settings)
}

fn convert(value: &PublicValue, field: &FieldInfo, world: &World) -> Result<FieldValue, String> {
    let name = &field.name;
    let must_be = |what: &str| format!("the property `{name}` must be {what}");
    let is_entity = field.type_name == "uint" && field.metadata.iter().any(|text| text == "Entity");
    let number = match *value {
        PublicValue::Integer(integer) => Some(integer as f64),
        PublicValue::Number(number) => Some(number),
        _ => None,
    };
    match (&*field.type_name, value) {
        _ if !field.is_public => Err(format!("the field `{name}` is not public, so a property cannot set it")),
        (_, PublicValue::Entity(path)) if is_entity => {
            let find = |path: &str| world.find(path).ok_or_else(|| format!("the entity `{path}` is not in the scene"));
            Ok(FieldValue::Integer(path.as_deref().map_or(Ok(NO_ENTITY), find)?.into()))
        }
        _ if is_entity => Err(must_be("an entity, as in `{ entity = \"Room/Door\" }`")),
        (_, PublicValue::Entity(_)) => Err(format!("to hold an entity, `{name}` must be declared as `[Entity] uint`")),
        ("bool", &PublicValue::Boolean(value)) => Ok(FieldValue::Bool(value)),
        ("bool", _) => Err(must_be("`true` or `false`")),
        ("string", PublicValue::String(text)) => Ok(FieldValue::String(text.to_string())),
        ("string", _) => Err(must_be("a string")),
        ("Vector3", PublicValue::Vector(parts)) if parts.len() == 3 => {
            Ok(FieldValue::Vector3(Vector3::new(parts[0], parts[1], parts[2])))
        }
        ("Vector3", _) => Err(must_be("a list of 3 numbers")),
        ("double", _) => number.map(FieldValue::Double).ok_or_else(|| must_be("a number")),
        ("float", _) => {
            let float = number.map(|number| number as f32).filter(|float| float.is_finite());
            float.map(FieldValue::Float).ok_or_else(|| must_be("a number that fits a `float`"))
        }
        (ty, _) => {
            let range =
                integer_range(field).ok_or_else(|| format!("a property cannot set `{name}`, which is a `{ty}`"))?;
            let integer =
                if let PublicValue::Integer(integer) = *value { Some(integer) } else { number.and_then(whole) };
            let fitting = integer.filter(|integer| range.contains(integer)).map(FieldValue::Integer);
            fitting.ok_or_else(|| must_be(&format!("a whole number from {} to {}", range.start(), range.end())))
        }
    }
}

fn integer_range(field: &FieldInfo) -> Option<RangeInclusive<i64>> {
    Some(match &*field.type_name {
        "int8" => i8::MIN.into()..=i8::MAX.into(),
        "int16" => i16::MIN.into()..=i16::MAX.into(),
        "int" => i32::MIN.into()..=i32::MAX.into(),
        "int64" => i64::MIN..=i64::MAX,
        "uint8" => 0..=u8::MAX.into(),
        "uint16" => 0..=u16::MAX.into(),
        "uint" => 0..=u32::MAX.into(),
        "uint64" => 0..=i64::MAX,
        _ => return None,
    })
}
