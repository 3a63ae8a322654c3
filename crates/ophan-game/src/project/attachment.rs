//! A script as a manifest or a scene attaches it: `[[script]]` or `[[entity.script]]`.

use std::str::FromStr;

use toml::de::DeValue;

use super::document::{Field, Table};
use crate::LoadError;

/// The side of a networked game that a script is meant for, or that a game plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Context {
    /// A script that runs everywhere, or a game that runs every script.
    #[default]
    Shared,
    /// The authoritative side.
    Server,
    /// A player's side.
    Client,
}

impl Context {
    /// Whether a game in this context runs what is tagged with `tag`.
    pub(crate) fn runs(self, tag: Context) -> bool {
        self == Context::Shared || tag == Context::Shared || self == tag
    }
}

impl FromStr for Context {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let all = [("shared", Context::Shared), ("server", Context::Server), ("client", Context::Client)];
        let found = all.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, context)| context).ok_or("a context is `server`, `client` or `shared`")
    }
}

pub(crate) struct Attachment {
    /// As it was written.
    pub file: Box<str>,
    pub class: Option<Box<str>>,
    pub order: i32,
    pub context: Context,
    pub properties: Box<[Property]>,
    /// Where `file` stands in its document.
    pub offset: usize,
}

pub(crate) struct Property {
    pub name: Box<str>,
    pub value: PublicValue,
    pub offset: usize,
}

/// A value that a file can give to a script.
pub(crate) enum PublicValue {
    Boolean(bool),
    Integer(i64),
    Number(f64),
    String(Box<str>),
    /// Two or three numbers.
    Vector(Box<[f32]>),
    /// The path of an entity, or none.
    Entity(Option<Box<str>>),
}

impl Attachment {
    pub(super) fn read(table: Table) -> Result<Self, LoadError> {
        table.allow_keys(&["file", "class", "order", "context", "properties"], &["autostart", "end_action"])?;
        let file = table.required("file")?;
        let context = |field: Field| field.string()?.parse().map_err(|reason| field.error(reason));
        let properties = |field: Field| field.table()?.fields().map(Property::read).collect();
        Ok(Self {
            file: file.path()?.into(),
            class: table.optional("class", Field::string)?.map(Box::from),
            order: table.optional("order", |field| field.integer_in(i32::MIN.into(), i32::MAX.into()))?.unwrap_or(0),
            context: table.optional("context", context)?.unwrap_or_default(),
            properties: table.optional("properties", properties)?.unwrap_or_default(),
            offset: file.offset(),
        })
    }
}

impl Property {
    fn read(field: Field) -> Result<Self, LoadError> {
        let value = match field.value() {
            DeValue::Boolean(value) => PublicValue::Boolean(*value),
            DeValue::Integer(_) => PublicValue::Integer(field.integer_in(i64::MIN, i64::MAX)?),
            DeValue::Float(_) => PublicValue::Number(field.number()?),
            DeValue::String(text) => PublicValue::String((**text).into()),
            DeValue::Array(components) if components.len() == 2 => PublicValue::Vector(field.vector::<2>()?.into()),
            DeValue::Array(_) => PublicValue::Vector(field.vector::<3>()?.into()),
            DeValue::Table(_) => {
                let reference = field.table()?;
                reference.allow_keys(&["entity"], &[])?;
                PublicValue::Entity(
                    reference.optional("entity", Field::path)?.filter(|path| !path.is_empty()).map(Box::from),
                )
            }
            DeValue::Datetime(_) => return Err(field.expected("a boolean, a number, a string, a vector or an entity")),
        };
        Ok(Self { name: field.key.into(), value, offset: field.offset() })
    }
}
