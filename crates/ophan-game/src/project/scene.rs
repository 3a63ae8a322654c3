//! `scenes/NAME.toml`, and the entities that it puts in the world.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::document::{Document, Field, Table};
use super::{Attachment, LoadError};
use crate::console::did_you_mean;
use crate::world::{Id, NO_ENTITY, Spawn, World};

/// About how many bytes of a scene are parsed at a time. A parsed document takes fifty times the memory of its text.
const BATCH_BYTES: usize = 16 << 10;

const UNREAD_ENTITY_KEYS: &[&str] = &[
    "shape",
    "model",
    "size",
    "color",
    "visible",
    "anchored",
    "can_collide",
    "can_touch",
    "mass",
    "friction",
    "bounce",
    "upright",
    "health",
    "camera",
    "navigable",
];

#[derive(Default)]
pub(crate) struct Scene {
    pub scripts: Vec<Attachment>,
    pub entities: Vec<SceneEntity>,
}

pub(crate) struct SceneEntity {
    name: Box<str>,
    id: Option<Id>,
    /// A path, which is empty at the top of the scene.
    parent: Box<str>,
    position: Vec3,
    rotation: Vec3,
    enabled: bool,
    pub scripts: Box<[Attachment]>,
    offset: usize,
}

impl Scene {
    pub(super) fn read(document: &Document) -> Result<Self, LoadError> {
        // A cut inside a string of several lines makes a batch fail, so only the whole text can say what is wrong.
        Self::read_in_batches(document, BATCH_BYTES).or_else(|_| Self::read_in_batches(document, usize::MAX))
    }

    fn read_in_batches(document: &Document, batch_bytes: usize) -> Result<Self, LoadError> {
        let (text, mut scene, mut start) = (document.text(), Self::default(), 0usize);
        loop {
            let earliest = text.ceil_char_boundary(start.saturating_add(batch_bytes));
            let end = text[earliest..].find("\n[[entity]]").map_or(text.len(), |cut| earliest + cut + 1);
            document.with_toml(&text[start..end], start, |top| {
                let keys = ["version", "script", "entity"];
                if start == 0 { top.allow_top_keys(&keys, &[]) } else { top.allow_keys(&keys, &[]) }?;
                scene.scripts.extend(top.each("script", Attachment::read)?);
                scene.entities.extend(top.each("entity", SceneEntity::read)?);
                Ok(())
            })?;
            if end == text.len() {
                return Ok(scene);
            }
            start = end;
        }
    }

    /// Puts the entities into an empty world, and returns their ids in file order.
    pub fn spawn(&self, document: &Document, world: &mut World) -> Result<Vec<Id>, LoadError> {
        let ids = self.assign_ids(document, world)?;
        // A parent's own parent has a shorter path, so this order has parents first, wherever they stand in the file.
        let mut order: Vec<_> = self.entities.iter().zip(&ids).collect();
        order.sort_by_key(|&(entity, &id)| (entity.parent.len(), id));
        for (entity, &id) in order {
            let parent = match &*entity.parent {
                "" => NO_ENTITY,
                path => world.find(path).ok_or_else(|| document.error(entity.offset, self.missing_parent(entity)))?,
            };
            let SceneEntity { position, rotation, enabled, .. } = *entity;
            world.spawn(id, Spawn { name: &entity.name, parent, position, rotation, enabled });
        }
        Ok(ids)
    }

    fn assign_ids(&self, document: &Document, world: &mut World) -> Result<Vec<Id>, LoadError> {
        for entity in &self.entities {
            if let Some(id) = entity.id.filter(|&id| !world.reserve_id(id)) {
                let first = self.entities.iter().find(|other| other.id == Some(id)).unwrap_or(entity);
                let message = format!("the id {id} is taken by the entity on line {}", document.line(first.offset));
                return Err(document.error(entity.offset, message));
            }
        }
        let mut id_of = |entity: &SceneEntity| entity.id.or_else(|| world.fresh_id());
        let no_id = |entity: &SceneEntity| document.error(entity.offset, "there are no entity ids left");
        self.entities.iter().map(|entity| id_of(entity).ok_or_else(|| no_id(entity))).collect()
    }

    /// Explains why `entity.parent` leads nowhere.
    fn missing_parent(&self, entity: &SceneEntity) -> String {
        let by_name: FxHashMap<_, _> = self.entities.iter().map(|entity| (&*entity.name, entity)).collect();
        let named_by = |path: &str| by_name.get(path.rsplit(['/', '\\', '.']).next()?).copied();
        let meant = named_by(&entity.parent);
        let ancestors = std::iter::successors(meant, |ancestor| named_by(&ancestor.parent));
        if ancestors.take(self.entities.len()).any(|ancestor| std::ptr::eq(ancestor, entity)) {
            return format!("the parents of `{}` form a cycle", entity.name);
        }
        let advice = match meant {
            Some(meant) if meant.parent.is_empty() => format!("; did you mean `{}`?", meant.name),
            Some(meant) => format!("; a path starts at the top of the scene, as in `{}/{}`", meant.parent, meant.name),
            None => did_you_mean(&entity.parent, by_name.into_keys()),
        };
        format!("the parent `{}` is not in the scene{advice}", entity.parent)
    }
}

impl SceneEntity {
    fn read(table: Table) -> Result<Self, LoadError> {
        table.allow_keys(&["name", "id", "parent", "position", "rotation", "enabled", "script"], UNREAD_ENTITY_KEYS)?;
        let vector = |key| table.optional(key, Field::vector).map(|vector| Vec3::from(vector.unwrap_or_default()));
        Ok(Self {
            name: table.optional("name", Field::string)?.unwrap_or_default().into(),
            id: table.optional("id", |field| field.integer_in(1, Id::MAX.into()))?,
            parent: table.optional("parent", Field::path)?.unwrap_or_default().into(),
            position: vector("position")?,
            rotation: vector("rotation")?,
            enabled: table.optional("enabled", Field::boolean)?.unwrap_or(true),
            scripts: table.each("script", Attachment::read)?.into(),
            offset: table.offset(),
        })
    }
}
