//! Edits to a scene's tree. A file names entities by their paths, so each of these mends the paths that it changes.

use ophan_game::{Id, NO_ENTITY, Value, World};
use rustc_hash::{FxHashMap, FxHashSet};
use toml_edit::{Item, Table, TableLike, value};

use super::{Draft, tables};
use crate::studio::widgets::unused_name;

impl Draft {
    /// `kind` is a shape, `Camera` or `Empty`.
    pub(super) fn add(&mut self, parent: Id, kind: &str) -> Result<Id, String> {
        let mut table = Table::from_iter([("name", self.unused_name(parent, kind))]);
        table.extend(Some(("parent", self.address(parent)?)).filter(|_| parent != NO_ENTITY));
        match kind {
            "Empty" => {}
            "Camera" => table.extend([("camera", value(true))]),
            shape => table.extend([("shape", shape)]),
        }
        self.restructure(|draft| tables::push(draft.toml.as_table_mut(), "entity", table))?;
        Ok(self.ids[self.ids.len() - 1])
    }

    /// References within the copied tree point at the copies.
    pub(super) fn duplicate(&mut self, id: Id) -> Result<Id, String> {
        let parent = self.world().parent(id).unwrap_or(NO_ENTITY);
        let name = self.unused_name(parent, self.world().name(id).filter(|it| !it.is_empty()).unwrap_or("Entity"));
        let (paths, first_copy) = (self.paths_after_move(id, parent, &name)?, self.ids.len());
        let places = self.ids.iter().enumerate().filter(|&(_, other)| *other != id && paths.contains_key(other));
        let places = self.index(id).into_iter().chain(places.map(|(place, _)| place));
        let mut copies: Vec<_> =
            places.filter_map(|place| tables::copy(self.toml.as_table(), "entity", place)).collect();
        for copy in &mut copies {
            copy.remove("id");
            retarget(copy, &self.world(), &paths);
        }
        tables::put(copies.first_mut().ok_or("Select an entity to duplicate")?, "name", Some(name.into()));
        self.restructure(|it| {
            copies.into_iter().for_each(|copy| tables::push(it.toml.as_table_mut(), "entity", copy))
        })?;
        Ok(self.ids[first_copy])
    }

    /// Properties that named the entity or its children name none afterwards.
    pub(super) fn delete(&mut self, id: Id) -> Result<(), String> {
        self.index(id).ok_or("Select an entity to delete")?;
        let doomed: FxHashMap<_, _> = subtree(&self.world(), id).into_iter().map(|id| (id, String::new())).collect();
        self.restructure(|draft| {
            draft.retarget_all(&doomed);
            tables::retain(draft.toml.as_table_mut(), "entity", |place| !doomed.contains_key(&draft.ids[place]));
        })
    }

    pub(super) fn rename(&mut self, id: Id, name: &str) -> Result<(), String> {
        let parent = self.world().parent(id).unwrap_or(NO_ENTITY);
        if name.is_empty() || name.contains(['/', '\\']) {
            return Err("An entity needs a name, with no slash in it".into());
        } else if self.world().name(id) == Some(name) {
            return Ok(());
        } else if self.unused_name(parent, name) != name {
            return Err(format!("There is a `{name}` there already"));
        }
        self.relocate(id, parent, name)
    }

    /// The entity stays where it is in space.
    pub(super) fn reparent(&mut self, id: Id, parent: Id) -> Result<(), String> {
        let (old_parent, pose) = (self.world().parent(id), self.world().transform(id));
        let Some(pose) = pose.filter(|_| old_parent != Some(parent)) else { return Ok(()) };
        let name = self.unused_name(parent, self.world().name(id).unwrap_or_default());
        let before = ["Position", "Rotation"].map(|name| (name, self.world().attribute(id, name).ok()));
        self.relocate(id, parent, &name)?;
        self.game.world_mut().set_transform(id, pose).map_err(|error| error.to_string())?;
        for (name, before) in before {
            let Ok(Value::Vec3(exact)) = self.world().attribute(id, name) else { continue };
            let after = Value::Vec3(exact.map(|component| ((f64::from(component) * 1e4).round() / 1e4) as f32));
            if before.as_ref() != Some(&after) {
                self.set_attribute(id, name, after)?;
            }
        }
        Ok(())
    }

    fn relocate(&mut self, id: Id, parent: Id, name: &str) -> Result<(), String> {
        let (paths, parent_path) = (self.paths_after_move(id, parent, name)?, self.address(parent)?);
        if paths.contains_key(&parent) {
            return Err("An entity cannot be put under itself".into());
        }
        let (place, is_renamed) = (self.index(id).ok_or("Select an entity")?, self.world().name(id) != Some(name));
        let is_moved = self.world().parent(id) != Some(parent);
        self.restructure(|draft| {
            draft.retarget_all(&paths);
            let Some(table) = tables::nth(draft.toml.as_table_mut(), "entity", place) else { return };
            if is_renamed {
                tables::put(table, "name", Some(name.into()));
            }
            if is_moved {
                tables::put(table, "parent", (parent != NO_ENTITY).then(|| parent_path.into()));
            }
        })
    }

    /// The path by which the file can name an entity. It is empty for none.
    pub(super) fn address(&self, id: Id) -> Result<String, String> {
        let path = self.world().path(id).unwrap_or_default();
        if id != NO_ENTITY && self.world().find(&path) != Some(id) {
            return Err(format!("`{path}` needs a name of its own before anything can refer to it"));
        }
        Ok(path)
    }

    fn unused_name(&self, parent: Id, wanted: &str) -> String {
        let world = self.world();
        let taken: FxHashSet<_> = world.children(parent).into_iter().filter_map(|id| world.name(id)).collect();
        unused_name(wanted, " ", |name| taken.contains(name))
    }

    /// The paths that an entity and its children would have under another parent and name.
    fn paths_after_move(&self, id: Id, parent: Id, name: &str) -> Result<FxHashMap<Id, String>, String> {
        let (world, parent) = (self.world(), self.address(parent)?);
        let (old, separator) = (world.path(id).unwrap_or_default(), if parent.is_empty() { "" } else { "/" });
        let moved = |id| Some((id, format!("{parent}{separator}{name}{}", world.path(id)?.strip_prefix(&old)?)));
        Ok(subtree(&world, id).into_iter().filter_map(moved).collect())
    }

    fn retarget_all(&mut self, paths: &FxHashMap<Id, String>) {
        let (world, top) = (self.game.world(), self.toml.as_table_mut());
        retarget(top, &world, paths);
        for place in 0..self.ids.len() {
            tables::nth(top, "entity", place).into_iter().for_each(|entity| retarget(entity, &world, paths));
        }
    }
}

fn subtree(world: &World, root: Id) -> Vec<Id> {
    let (mut found, mut waiting) = (Vec::new(), vec![root]);
    while let Some(id) = waiting.pop() {
        found.push(id);
        waiting.extend(world.children(id));
    }
    found
}

/// Gives new paths to an entity's parent and to the entities among its scripts' properties.
fn retarget(owner: &mut dyn TableLike, world: &World, paths: &FxHashMap<Id, String>) {
    let mend = |table: &mut dyn TableLike, key: &str| {
        let target = table.get(key).and_then(Item::as_str).and_then(|written| world.find(written));
        if let Some(path) = target.and_then(|target| paths.get(&target)) {
            tables::put(table, key, Some(path.into()));
        }
    };
    mend(owner, "parent");
    for index in 0..tables::each(owner, "script").count() {
        let properties =
            tables::nth(owner, "script", index).and_then(|it| it.get_mut("properties")?.as_table_like_mut());
        for (_, property) in properties.into_iter().flat_map(|properties| properties.iter_mut()) {
            property.as_table_like_mut().into_iter().for_each(|reference| mend(reference, "entity"));
        }
    }
}
