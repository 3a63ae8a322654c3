//! `scenes/NAME.toml`, and the entities that it puts in the world.

mod entity;
mod outline;

use super::document::Document;
use super::{Attachment, LoadError};
use crate::state::State;
use crate::world::{Geometry, Id, NO_ENTITY};
use entity::SceneEntity;
use outline::Outline;

/// About how many bytes of a scene are parsed at a time. A parsed document takes fifty times the memory of its text.
const BATCH_BYTES: usize = 16 << 10;

pub(crate) struct Scene {
    pub scripts: Vec<Attachment>,
    pub entities: Vec<SceneEntity>,
    outline: Outline,
}

/// How a scene's entities join the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    /// Into a new world, under the ids that the file gives.
    First,
    /// Under fresh ids in the same order.
    Later,
    /// The same for a file with one root, which goes under this entity, or to the top for none.
    Prefab(Id),
}

impl Scene {
    /// Reads a scene, and checks all that does not depend on other files.
    pub fn read(document: &Document) -> Result<Self, LoadError> {
        // A cut inside a string of several lines makes a batch fail, so only the whole text can say what is wrong.
        let (scripts, entities) = read_tables(document, BATCH_BYTES).or_else(|_| read_tables(document, usize::MAX))?;
        Ok(Self { outline: Outline::of(&entities, document)?, scripts, entities })
    }

    /// The place in the file of the entity at `path`.
    pub fn find(&self, path: &str) -> Option<usize> {
        self.outline.find(path)
    }

    /// The place in the file of the only entity without a parent, as a prefab has.
    pub fn root(&self, document: &Document) -> Result<usize, LoadError> {
        let mut roots = (0..self.entities.len()).filter(|&index| self.outline.parents[index].is_none());
        match (roots.next(), roots.next()) {
            (Some(root), None) => Ok(root),
            (None, _) => Err(document.error(0, "a prefab needs one entity without a parent, and this file has none")),
            (_, Some(second)) => Err(document.error(
                self.entities[second].offset,
                "a prefab has only one entity without a parent, and this is a second",
            )),
        }
    }

    /// Reads the models that the entities name.
    pub fn check_models(&self, document: &Document, state: &State) -> Result<(), LoadError> {
        for entity in &self.entities {
            if let Some(Geometry::Model(path)) = &entity.description.extras.part.geometry {
                // A broken model is reported at its own line, and a missing one at the line that asks for it.
                state.model(path).map_err(|cause| match state.files().bytes(path) {
                    Ok(_) => LoadError::new(cause),
                    Err(reason) => {
                        document.error(entity.model_offset, format_args!("cannot read the model `{path}`: {reason}"))
                    }
                })?;
            }
        }
        Ok(())
    }

    /// Puts the entities into the world, all or none, and returns their ids in file order.
    pub fn spawn(&self, document: &Document, state: &State, placement: Placement) -> Result<Vec<Id>, LoadError> {
        self.check_models(document, state)?;
        let top = match placement {
            Placement::Prefab(parent) => self.root(document).map(|_| parent)?,
            Placement::First | Placement::Later => NO_ENTITY,
        };
        let mut world = state.world.borrow_mut();
        let has_room = world.require_parent(top).and_then(|()| world.require_room(self.entities.len()));
        has_room.map_err(|error| document.error(0, error))?;

        let mut ids = self.outline.ids.clone();
        if placement == Placement::First {
            ids.iter().for_each(|&id| world.reserve_id(id));
        } else {
            let root = self.outline.parents_first.first().map(|&index| ids[index]);
            let mut by_id = Vec::from_iter(&mut ids);
            by_id.sort_unstable();
            by_id.into_iter().for_each(|id| *id = if Some(*id) == root { world.root_id() } else { world.fresh_id() });
        }
        for &index in &self.outline.parents_first {
            let parent = self.outline.parents[index].map_or(top, |parent| ids[parent]);
            world.insert(ids[index], self.entities[index].description.clone().parent(parent));
        }
        drop(world);
        if !matches!(placement, Placement::Prefab(_)) {
            state.prepare_bodies();
        }
        Ok(ids)
    }
}

fn read_tables(document: &Document, batch_bytes: usize) -> Result<(Vec<Attachment>, Vec<SceneEntity>), LoadError> {
    let (text, mut scripts, mut entities, mut start) = (document.text(), Vec::new(), Vec::new(), 0usize);
    loop {
        let earliest = text.ceil_char_boundary(start.saturating_add(batch_bytes));
        let end = text[earliest..].find("\n[[entity]]").map_or(text.len(), |cut| earliest + cut + 1);
        document.with_toml(&text[start..end], start, |top| {
            let keys = ["version", "script", "entity"];
            if start == 0 { top.allow_top_keys(&keys) } else { top.allow_keys(&keys) }?;
            scripts.extend(top.each("script", Attachment::read)?);
            entities.extend(top.each("entity", SceneEntity::read)?);
            Ok(())
        })?;
        if end == text.len() {
            return Ok((scripts, entities));
        }
        start = end;
    }
}
