//! A scene that is being edited: its TOML, and beside that the world which a game would make of it.
//!
//! An attribute is changed in both, so the world checks it and a drag reads no file. Only adding and removing
//! entities makes the world anew.

use std::cell::Ref;

use ophan_game::{Game, Id, NO_ENTITY, Value, World};
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

use super::{Attachment, Change, Property, Settings, tables};

pub struct Draft {
    path: String,
    pub(super) toml: DocumentMut,
    pub(super) game: Game,
    /// In the order of the file.
    pub(super) ids: Vec<Id>,
    is_edited: bool,
}

impl Draft {
    pub fn new(mut game: Game, path: &str, text: &str) -> Result<Self, String> {
        let ids = game.show_scene(path, text).map_err(|error| error.to_string())?;
        let toml = text.parse().map_err(|error| format!("{path}: {error}"))?;
        Ok(Self { path: path.into(), toml, game, ids, is_edited: false })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub(super) fn world(&self) -> Ref<'_, World> {
        self.game.world()
    }

    pub fn is_edited(&self) -> bool {
        self.is_edited
    }

    /// The text of the file, if there were edits since this was last asked.
    pub fn take_text(&mut self) -> Option<String> {
        std::mem::take(&mut self.is_edited).then(|| self.toml.to_string())
    }

    /// Changes an entity, or for none the scene itself. Returns the entity that is to be selected.
    pub fn apply(&mut self, id: Id, change: Change) -> Result<Id, String> {
        let mut selected = id;
        match change {
            Change::Add(kind) => selected = self.add(id, &kind)?,
            Change::Duplicate => selected = self.duplicate(id)?,
            Change::Delete => selected = self.delete(id).map(|()| NO_ENTITY)?,
            Change::Attribute("Name", name) => self.rename(id, name.to_string().trim())?,
            Change::Attribute("Parent", Value::Entity(parent)) => self.reparent(id, parent.unwrap_or(NO_ENTITY))?,
            Change::Attribute(name, value) => self.set_attribute(id, name, value)?,
            Change::Attach(file) => tables::push(self.table(id)?, "script", Table::from_iter([("file", file)])),
            Change::Detach(index) => tables::retain(self.table(id)?, "script", |other| other != index),
            Change::Setting(index, key, value) => {
                let value = value.map(|value| tables::from_value(&value, |_| None));
                tables::put(self.script(id, index)?, key, value);
            }
            Change::Property(index, name, value) => self.set_property(id, index, &name, value)?,
        }
        self.is_edited = true;
        Ok(selected)
    }

    pub(super) fn index(&self, id: Id) -> Option<usize> {
        self.ids.iter().position(|&other| other == id)
    }

    pub(super) fn table(&mut self, id: Id) -> Result<&mut dyn TableLike, String> {
        match self.index(id) {
            Some(index) => tables::nth(self.toml.as_table_mut(), "entity", index),
            None => (id == NO_ENTITY).then_some(self.toml.as_table_mut() as _),
        }
        .ok_or_else(|| "That entity is no longer in the scene".into())
    }

    fn script(&mut self, id: Id, index: usize) -> Result<&mut dyn TableLike, String> {
        tables::nth(self.table(id)?, "script", index).ok_or_else(|| "That script is no longer attached".into())
    }

    /// Changes which entities there are, or nothing if the scene would not load then.
    pub(super) fn restructure(&mut self, change: impl FnOnce(&mut Self)) -> Result<(), String> {
        let before = self.toml.clone();
        change(self);
        let outcome = self.game.show_scene(&self.path, &self.toml.to_string()).map_err(|error| error.to_string());
        self.ids = outcome.inspect_err(|_| self.toml = before)?;
        Ok(())
    }

    pub(super) fn set_attribute(&mut self, id: Id, name: &str, value: Value) -> Result<(), String> {
        super::live::set_attribute(&mut self.game, id, name, value.clone())?;
        let get = |name| self.world().attribute(id, name).map_err(|error| error.to_string());
        let [color, alpha, camera, fov] = [get("Color")?, get("Alpha")?, get("Camera")?, get("Fov")?];
        let table = self.table(id)?;
        match (name, color, alpha, fov) {
            ("Shape" | "Model", ..) => {
                table.remove(if name == "Shape" { "model" } else { "shape" });
                let geometry = Some(value.to_string()).filter(|it| !it.is_empty());
                tables::put(table, &super::key_of(name), geometry.map(Into::into));
            }
            ("Color" | "Alpha", Value::Vec3([red, green, blue]), Value::Number(alpha), _) => {
                table.remove("alpha");
                let color = [red, green, blue, alpha as f32];
                tables::put(table, "color", Some(tables::vector(if alpha < 1.0 { &color } else { &color[..3] })));
            }
            ("Camera" | "Fov", .., Value::Number(fov)) if camera == Value::Boolean(true) => {
                table.remove("fov");
                tables::put(table, "camera", Some(toml_edit::Value::from_iter([("fov", fov)])));
            }
            _ => tables::put(table, &super::key_of(name), Some(tables::from_value(&value, |_| None))),
        }
        Ok(())
    }

    /// No value leaves the property to the script.
    fn set_property(&mut self, id: Id, index: usize, name: &str, value: Option<Value>) -> Result<(), String> {
        if let Some(Value::Entity(Some(target))) = value {
            self.address(target)?;
        }
        let value = value.map(|value| tables::from_value(&value, |id| self.world().path(id)));
        let script = self.script(id, index)?;
        if !script.contains_key("properties") {
            tables::append(script, "properties", toml_edit::value(InlineTable::new()));
        }
        let properties = script.get_mut("properties").and_then(Item::as_table_like_mut);
        let properties = properties.ok_or("`properties` must be a table")?;
        tables::put(properties, name, value);
        if properties.is_empty() {
            script.remove("properties");
        }
        Ok(())
    }

    /// The scripts of an entity or of the scene, with the properties that the file gives them.
    pub fn attachments(&self, id: Id) -> Vec<Attachment> {
        let top = self.toml.as_table() as &dyn TableLike;
        let owner = self.index(id).and_then(|index| tables::each(top, "entity").nth(index)).unwrap_or(top);
        let read = |script: &dyn TableLike| {
            let text = |key| script.get(key).and_then(Item::as_str).unwrap_or_default().to_owned();
            let written = script.get("properties").and_then(Item::as_table_like).into_iter().flat_map(|it| it.iter());
            let property = |(name, item): (&str, &Item)| {
                let value = tables::to_value(item, |path| self.world().find(path))?;
                Some(Property { name: name.into(), value, is_written: true })
            };
            let settings = Settings {
                class: text("class"),
                order: script.get("order").and_then(Item::as_integer).unwrap_or(0),
                context: text("context"),
                autostart: script.get("autostart").and_then(Item::as_bool).unwrap_or(true),
                end_action: text("end_action"),
            };
            let properties = written.filter_map(property).collect();
            Attachment { file: text("file"), settings: Some(settings), properties, fault: None }
        };
        tables::each(owner, "script").map(read).collect()
    }
}
