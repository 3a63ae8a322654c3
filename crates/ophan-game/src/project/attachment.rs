//! A script as a manifest or a scene attaches it: `[[script]]` or `[[entity.script]]`.

use std::rc::Rc;

use toml::de::DeValue;

use super::document::{Field, Table};
use crate::assets::snapshot::extension;
use crate::graph;
use crate::scheduler::Script;
use crate::{LoadError, Value};

pub(crate) struct Attachment {
    /// Without the properties, which are not checked yet.
    pub script: Script,
    pub properties: Box<[Property]>,
    /// Where `file` stands in its document.
    pub offset: usize,
}

pub(crate) struct Property {
    pub name: Rc<str>,
    pub value: Written,
    pub offset: usize,
}

/// A value as a file gives it.
pub(crate) enum Written {
    Value(Value),
    /// The path of an entity.
    Entity(Box<str>),
}

impl Attachment {
    pub fn read(table: Table) -> Result<Self, LoadError> {
        table.allow_keys(&["file", "class", "order", "context", "properties", "autostart", "end_action"])?;
        let file = table.required("file")?;
        let context = |field: Field| field.string()?.parse().map_err(|reason| field.error(reason));
        let end_action = |field: Field| field.string()?.parse().map_err(|reason| field.error(reason));
        let properties = |field: Field| field.table()?.fields().map(Property::read).collect();
        let script = Script {
            class: table.optional("class", Field::string)?.map(Rc::from),
            order: table.optional("order", |field| field.integer_in(i32::MIN.into(), i32::MAX.into()))?.unwrap_or(0),
            context: table.optional("context", context)?.unwrap_or_default(),
            autostart: table.optional("autostart", Field::boolean)?.unwrap_or(true),
            end_action: table.optional("end_action", end_action)?.unwrap_or_default(),
            ..Script::new(&file.path()?)
        };
        if let Some(field) = table.fields().find(|field| matches!(field.key, "autostart" | "end_action"))
            && extension(&script.file) != graph::EXTENSION
        {
            return Err(field.error(format_args!("`{}` is for a `.graph`", field.key)));
        }
        Ok(Self {
            script,
            properties: table.optional("properties", properties)?.unwrap_or_default(),
            offset: file.offset(),
        })
    }
}

impl Property {
    fn read(field: Field) -> Result<Self, LoadError> {
        Ok(Self { name: field.key.into(), value: Written::read(field)?, offset: field.offset() })
    }
}

impl Written {
    fn read(field: Field) -> Result<Self, LoadError> {
        Ok(Self::Value(match field.value() {
            DeValue::Boolean(value) => Value::Boolean(*value),
            DeValue::Integer(_) => Value::Integer(field.integer_in(i64::MIN, i64::MAX)?),
            DeValue::Float(_) => Value::Number(field.number()?),
            DeValue::String(text) => Value::String((**text).into()),
            DeValue::Array(components) if components.len() == 2 => Value::Vec2(field.vector()?),
            DeValue::Array(_) => Value::Vec3(field.vector()?),
            DeValue::Table(_) => {
                let reference = field.table()?;
                reference.allow_keys(&["entity"])?;
                match reference.optional("entity", Field::path)?.filter(|path| !path.is_empty()) {
                    Some(path) => return Ok(Self::Entity(path.into())),
                    None => Value::Entity(None),
                }
            }
            DeValue::Datetime(_) => return Err(field.expected("a boolean, a number, a string, a vector or an entity")),
        }))
    }
}
