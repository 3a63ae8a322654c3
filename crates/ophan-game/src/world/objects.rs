//! The changes to the world that can name a model, and so need the project's files.

use super::{EntityBuilder, Id, Shape, WorldError};
use crate::Value;
use crate::assets::is_model;
use crate::state::State;

impl State {
    /// Adds the built-in shape or the model file that `source` names, and calls it after that. `None` if it is neither.
    pub(crate) fn add_object(&self, source: &str, parent: Id) -> Option<Result<Id, WorldError>> {
        let entity = match Shape::named(source) {
            Some(shape) => Ok(EntityBuilder::new(shape.name()).shape(shape)),
            None if is_model(source) => self.model_entity(source),
            None => return None,
        };
        Some(entity.and_then(|entity| self.world.borrow_mut().spawn(entity.parent(parent))))
    }

    /// As [`World::set_attribute`](super::World::set_attribute), but refuses a model that cannot be read.
    pub(crate) fn set_attribute(&self, id: Id, name: &str, value: Value) -> Result<(), WorldError> {
        if let ("Model" | "model", Value::String(path)) = (name, &value)
            && !path.is_empty()
        {
            self.model(path).map_err(WorldError::new)?;
        }
        self.world.borrow_mut().set_attribute(id, name, value)
    }

    fn model_entity(&self, path: &str) -> Result<EntityBuilder, WorldError> {
        self.model(path).map_err(WorldError::new)?;
        let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        EntityBuilder::new(stem).attribute("Model", Value::String(path.into()))
    }
}
