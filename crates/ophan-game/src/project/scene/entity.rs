//! One `[[entity]]` of a scene.

use toml::de::DeValue;

use crate::project::Attachment;
use crate::project::document::{Field, Table};
use crate::world::{ATTRIBUTES, Attribute, EntityBuilder, Id};
use crate::{LoadError, Value, ValueKind};

/// The key of each attribute, and the two that are none.
const KEYS: [&str; ATTRIBUTES.len() + 2] = {
    let (mut keys, mut index) = (["id"; _], 0);
    while index < ATTRIBUTES.len() {
        keys[index] = ATTRIBUTES[index].key;
        index += 1;
    }
    keys[index + 1] = "script";
    keys
};

pub(crate) struct SceneEntity {
    pub scripts: Box<[Attachment]>,
    pub(super) description: EntityBuilder,
    pub(super) id: Option<Id>,
    /// A path, which is empty at the top of the scene.
    pub(super) parent: Box<str>,
    pub(super) offset: usize,
    pub(super) model_offset: usize,
}

impl SceneEntity {
    pub(super) fn read(table: Table) -> Result<Self, LoadError> {
        table.allow_keys(&KEYS)?;
        let mut entity = Self {
            scripts: table.each("script", Attachment::read)?.into(),
            description: EntityBuilder::new(""),
            id: None,
            parent: Box::default(),
            offset: table.offset(),
            model_offset: table.offset(),
        };
        for field in table.fields() {
            match (field.key, field.value()) {
                ("script", _) => {}
                ("id", _) => entity.id = Some(field.integer_in(1, Id::MAX.into())?),
                ("parent", _) => entity.parent = field.path()?.into(),
                ("model", _) => entity.read_model(field, table)?,
                ("color", _) => entity.read_color(field)?,
                ("camera", DeValue::Boolean(_)) => entity.read_attribute(field)?,
                ("camera", _) => entity.read_camera(field)?,
                _ => entity.read_attribute(field)?,
            }
        }
        Ok(entity)
    }

    pub(super) fn name(&self) -> &str {
        &self.description.name
    }

    fn read_attribute(&mut self, field: Field) -> Result<(), LoadError> {
        let value = match Attribute::named(field.key).map_err(|error| field.error(error))?.kind {
            ValueKind::Boolean => Value::Boolean(field.boolean()?),
            ValueKind::Number => Value::Number(field.number()?),
            ValueKind::Vec3 => Value::Vec3(field.vector()?),
            _ => Value::String(field.string()?.into()),
        };
        self.set(field.key, value, field)
    }

    fn read_model(&mut self, field: Field, table: Table) -> Result<(), LoadError> {
        let path = field.path()?;
        if !path.is_empty() && table.optional("shape", Field::string)?.is_some_and(|shape| !shape.is_empty()) {
            return Err(field.error("an entity has a `shape` or a `model`, not both"));
        }
        self.model_offset = field.offset();
        self.set("model", Value::String(path.into()), field)
    }

    fn read_color(&mut self, field: Field) -> Result<(), LoadError> {
        if let Ok([red, green, blue, alpha]) = field.vector() {
            self.set("color", Value::Vec3([red, green, blue]), field)?;
            return self.set("alpha", Value::Number(alpha.into()), field);
        }
        let color = field.vector().map_err(|_| field.expected("a list of 3 or 4 numbers from 0 to 1"))?;
        self.set("color", Value::Vec3(color), field)
    }

    fn read_camera(&mut self, field: Field) -> Result<(), LoadError> {
        let table = field.table().map_err(|_| field.expected("`true`, `false` or a table such as `{ fov = 60 }`"))?;
        table.allow_keys(&["fov"])?;
        table.optional("fov", |fov| self.read_attribute(fov))?;
        self.set("camera", Value::Boolean(true), field)
    }

    fn set(&mut self, key: &str, value: Value, source: Field) -> Result<(), LoadError> {
        let attribute = Attribute::named(key).map_err(|error| source.error(error))?;
        attribute.set(&mut self.description, &value).map_err(|cause| source.error(cause))
    }
}
