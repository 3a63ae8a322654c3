//! The ids and parents of a scene's entities, worked out before any of them is in a world. An entity is known here by
//! its place in the file.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::SceneEntity;
use crate::LoadError;
use crate::names::did_you_mean;
use crate::project::Document;
use crate::world::{Id, follow_path};

pub(super) struct Outline {
    /// As in the first scene of a game.
    pub ids: Vec<Id>,
    pub parents: Vec<Option<usize>>,
    pub parents_first: Vec<usize>,
    /// The child with the lowest id, by its parent and its name.
    children: FxHashMap<(Option<usize>, Rc<str>), usize>,
}

impl Outline {
    pub fn of(entities: &[SceneEntity], document: &Document) -> Result<Self, LoadError> {
        let ids = assign_ids(entities, document)?;
        // A parent's own parent has a shorter path, so this order has parents first, wherever they stand in the file.
        let mut order = Vec::from_iter(0..entities.len());
        order.sort_by_key(|&index| (entities[index].parent.len(), ids[index]));

        let parents = vec![None; entities.len()];
        let mut outline = Self { ids, parents, parents_first: Vec::new(), children: FxHashMap::default() };
        for &index in &order {
            let entity = &entities[index];
            let missing = || document.error(entity.offset, missing_parent(entity, entities));
            let parent =
                if entity.parent.is_empty() { None } else { Some(outline.find(&entity.parent).ok_or_else(missing)?) };
            outline.parents[index] = parent;
            let first = outline.children.entry((parent, Rc::clone(&entity.description.name))).or_insert(index);
            if outline.ids[index] < outline.ids[*first] {
                *first = index;
            }
        }
        Ok(Self { parents_first: order, ..outline })
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        follow_path(None, path, |parent, name| self.children.get(&(parent, name.into())).copied().map(Some))?
    }
}

/// An entity without an `id` takes the lowest that is free.
fn assign_ids(entities: &[SceneEntity], document: &Document) -> Result<Vec<Id>, LoadError> {
    let mut taken = FxHashMap::default();
    for (entity, id) in entities.iter().filter_map(|entity| Some((entity, entity.id?))) {
        if let Some(first) = taken.insert(id, entity.offset) {
            let message = format!("the id {id} is taken by the entity on line {}", document.line(first));
            return Err(document.error(entity.offset, message));
        }
    }
    let mut free = (1..=Id::MAX).filter(|id| !taken.contains_key(id));
    let no_id = |entity: &SceneEntity| document.error(entity.offset, "there are no entity ids left");
    entities.iter().map(|entity| entity.id.or_else(|| free.next()).ok_or_else(|| no_id(entity))).collect()
}

/// Explains why `entity.parent` leads nowhere.
fn missing_parent(entity: &SceneEntity, entities: &[SceneEntity]) -> String {
    let by_name: FxHashMap<_, _> = entities.iter().map(|entity| (entity.name(), entity)).collect();
    let named_by =
        |path: &str| by_name.get(path.rsplit(['/', '\\', '.']).next()?).filter(|_| !path.is_empty()).copied();
    let meant = named_by(&entity.parent);
    let ancestors = std::iter::successors(meant, |ancestor| named_by(&ancestor.parent));
    if ancestors.take(entities.len()).any(|ancestor| std::ptr::eq(ancestor, entity)) {
        return format!("the parents of `{}` form a cycle", entity.name());
    }
    let advice = match meant {
        Some(meant) if meant.parent.is_empty() => format!("; did you mean `{}`?", meant.name()),
        Some(meant) => format!("; a path starts at the top of the scene, as in `{}/{}`", meant.parent, meant.name()),
        None => did_you_mean(&entity.parent, by_name.into_keys()),
    };
    format!("the parent `{}` is not in the scene{advice}", entity.parent)
}
