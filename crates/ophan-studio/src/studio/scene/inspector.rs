//! The Inspector panel: the selected entity's attributes, its scripts and their properties.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{
    Align, CollapsingHeader, Frame, Layout, PopupCloseBehavior, RichText, ScrollArea, Ui, color_picker,
};
use ophan_game::{Id, NO_ENTITY, Value, World};

use super::{Attachment, Change, Property, SHAPES, Settings, Subject, key_of};
use crate::studio::files::{Kind, Listing, file_name};
use crate::studio::{theme, widgets};

/// Each with whether it starts open.
const SECTIONS: [(&str, bool, &[&str]); 4] = [
    ("Transform", true, &["Parent", "Position", "Rotation", "Size"]),
    ("Look", true, &["Shape", "Model", "Color", "Alpha", "Visible"]),
    ("Physics", false, &["Anchored", "CanCollide", "CanTouch", "Mass", "Friction", "Bounce", "Upright"]),
    ("Game", false, &["Health", "Navigable", "Camera", "Fov"]),
];
const CONTEXTS: [&str; 3] = ["shared", "server", "client"];
const END_ACTIONS: [&str; 6] =
    ["none", "restart", "disable_behaviour", "destroy_behaviour", "disable_entity", "destroy_entity"];
/// A list of entities shows this many of those that match its search.
const MAX_LISTED_ENTITIES: usize = 200;

#[derive(Default)]
pub struct Inspector {
    /// What is typed in whichever menu is open.
    typed: String,
}

impl Inspector {
    /// Returns the script that is to be opened, if any.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        subject: &mut Subject,
        scripts: &[Attachment],
        files: &Listing,
    ) -> Option<String> {
        let mut opened = None;
        ScrollArea::vertical().id_salt(*subject.selected).auto_shrink(false).show(ui, |ui| {
            ui.push_id(*subject.selected, |ui| {
                ui.spacing_mut().indent = 16.0;
                ui.visuals_mut().indent_has_left_vline = false;
                if *subject.selected == NO_ENTITY {
                    ui.weak("Select an entity in the Scene panel or in the viewport.");
                    widgets::heading(ui, if subject.is_live() { "Global and scene scripts" } else { "Scene scripts" });
                } else {
                    self.show_attributes(ui, subject, files);
                    widgets::heading(ui, "Scripts");
                }
                for (index, script) in scripts.iter().enumerate() {
                    let frame = Frame::new().fill(theme::CHROME.gamma_multiply(0.4)).inner_margin(6).corner_radius(4);
                    let show = |ui: &mut Ui| self.show_script(ui, subject, index, script);
                    if ui.push_id(index, |ui| frame.show(ui, show).inner).inner {
                        opened = Some(script.file.clone());
                    }
                }
                ui.menu_button("Attach script", |ui| attach_menu(ui, subject, files));
            });
        });
        opened
    }

    fn show_attributes(&mut self, ui: &mut Ui, subject: &mut Subject, files: &Listing) {
        let (world, id) = (&*subject.game.world(), *subject.selected);
        ui.horizontal(|ui| {
            let mut is_enabled = world.attribute(id, "Enabled").is_ok_and(|it| it == Value::Boolean(true));
            let (name, width) = (world.name(id).unwrap_or_default(), ui.available_width() - 80.0);
            if let Some(name) = widgets::settled_text(ui, ui.id().with("name"), "Name", name, width) {
                subject.change(Change::Attribute("Name", Value::String(name.into())));
            }
            if ui.checkbox(&mut is_enabled, "Enabled").changed() {
                subject.change(Change::Attribute("Enabled", Value::Boolean(is_enabled)));
            }
        });
        for (title, starts_open, names) in SECTIONS {
            let header = CollapsingHeader::new(widgets::heading_text(title)).default_open(starts_open);
            header.show_unindented(ui, |ui| {
                for &name in names {
                    let Ok(value) = world.attribute(id, name) else { continue };
                    if name == "Fov" && world.attribute(id, "Camera").is_ok_and(|it| it == Value::Boolean(false)) {
                        continue;
                    }
                    let label = name[..1].to_owned() + &key_of(name)[1..].replace('_', " ");
                    let edited = widgets::labelled(ui, label, |ui| self.attribute_field(ui, name, value, world, files));
                    edited.into_iter().for_each(|value| subject.change(Change::Attribute(name, value)));
                }
            });
        }
    }

    fn attribute_field(
        &mut self,
        ui: &mut Ui,
        name: &str,
        value: Value,
        world: &World,
        files: &Listing,
    ) -> Option<Value> {
        let (width, text) = (ui.available_width(), |text: &str| Value::String(text.into()));
        match (name, value) {
            ("Shape", Value::String(shape)) => {
                widgets::choice(ui, name, &shape, width, || [""].into_iter().chain(SHAPES)).map(text)
            }
            ("Model", Value::String(model)) => {
                let models = files.keys().map(String::as_str).filter(|path| Kind::of(path) == Kind::Model);
                widgets::choice(ui, name, &model, width, || [""].into_iter().chain(models)).map(text)
            }
            ("Color", Value::Vec3(color)) => {
                let mut bytes = color.map(|component| (component * 255.0).round() as u8);
                let is_changed = color_picker::color_edit_button_srgb(ui, &mut bytes).changed();
                is_changed.then(|| Value::Vec3(bytes.map(|byte| (f32::from(byte) / 0.255).round() / 1e3)))
            }
            ("Alpha" | "Bounce", Value::Number(mut fraction)) => {
                widgets::number(ui, name, &mut fraction).then(|| Value::Number(fraction.clamp(0.0, 1.0)))
            }
            (_, value) => self.field(ui, name, value, world),
        }
    }

    /// Returns the new value, if it was changed.
    fn field(&mut self, ui: &mut Ui, name: &str, mut value: Value, world: &World) -> Option<Value> {
        let room = ui.available_width() - 30.0;
        let is_changed = match &mut value {
            Value::Boolean(flag) => widgets::flag(ui, name, flag),
            Value::Integer(integer) => widgets::number(ui, name, integer),
            Value::Number(number) => widgets::number(ui, name, number),
            Value::Vec2(components) => widgets::vector(ui, name, components),
            Value::Vec3(components) => widgets::vector(ui, name, components),
            Value::String(text) => {
                let mut text = text.to_string();
                return widgets::text(ui, name, &mut text, room).then(|| Value::String(text.into()));
            }
            Value::Entity(id) => return self.entity_field(ui, name, *id, world).map(Value::entity),
        };
        is_changed.then_some(value)
    }

    fn entity_field(&mut self, ui: &mut Ui, name: &str, current: Option<Id>, world: &World) -> Option<Id> {
        let label = current.and_then(|id| world.name(id)).unwrap_or("None");
        self.typing_menu(ui, label, name, "Search", |ui, query| {
            let paths = world.entities().into_iter().filter_map(|id| Some((id, world.path(id)?)));
            let found = paths.filter(|(_, path)| widgets::matches(query, path)).take(MAX_LISTED_ENTITIES);
            let options = [(NO_ENTITY, "None".into())].into_iter().chain(found);
            let list = |ui: &mut Ui| options.filter(|(_, path)| ui.button(path).clicked()).last();
            ScrollArea::vertical().max_height(260.0).show(ui, list).inner.map(|(id, _)| id)
        })
    }

    /// A menu with a field at its top, which stays open until something is chosen.
    fn typing_menu<T>(
        &mut self,
        ui: &mut Ui,
        label: &str,
        name: &str,
        hint: &str,
        options: impl FnOnce(&mut Ui, &str) -> Option<T>,
    ) -> Option<T> {
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let (button, menu) = MenuButton::new(label).config(config).ui(ui, |ui| {
            widgets::search(ui, hint, &mut self.typed, 180.0).request_focus();
            options(ui, self.typed.trim()).inspect(|_| ui.close())
        });
        theme::name(ui, button.id, name);
        if button.clicked() {
            self.typed.clear();
        }
        menu?.inner
    }

    /// Says whether its name was clicked.
    fn show_script(&mut self, ui: &mut Ui, subject: &mut Subject, index: usize, script: &Attachment) -> bool {
        let mut is_opened = false;
        ui.horizontal(|ui| {
            let title = RichText::new(file_name(&script.file)).color(theme::kind_color(Kind::of(&script.file)));
            is_opened = ui.link(title).on_hover_text(format!("Open {}", script.file)).clicked();
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if !subject.is_live() && widgets::remove_button(ui, &format!("Detach {}", file_name(&script.file))) {
                    subject.change(Change::Detach(index));
                }
            });
        });
        if let Some(fault) = &script.fault {
            ui.label(RichText::new(fault.lines().next().unwrap_or_default()).size(12.0).color(theme::ERROR));
        }
        for Property { name, value, is_written } in &script.properties {
            let label = RichText::new(name).color(if *is_written { theme::ACCENT } else { theme::TEXT });
            widgets::labelled(ui, label, |ui| {
                let edited = self.field(ui, name, value.clone(), &subject.game.world());
                if edited.is_some() || (*is_written && widgets::remove_button(ui, &format!("Reset {name}"))) {
                    subject.change(Change::Property(index, name.clone(), edited));
                }
            });
        }
        if let Some(settings) = &script.settings {
            let kind = Kind::of(&script.file);
            if matches!(kind, Kind::Lua | Kind::JavaScript) {
                let added = self.typing_menu(ui, "Add property", "Add property", "Property name", new_property);
                added.into_iter().for_each(|(name, value)| subject.change(Change::Property(index, name, Some(value))));
            }
            let header = CollapsingHeader::new(RichText::new("Settings").weak());
            header.show_unindented(ui, |ui| {
                show_settings(ui, kind, settings, |key, value| subject.change(Change::Setting(index, key, value)));
            });
        }
        is_opened
    }
}

/// Lua and JavaScript declare no properties, so the scene gives each its name and type.
fn new_property(ui: &mut Ui, name: &str) -> Option<(String, Value)> {
    let (text, entity) = (Value::String("".into()), Value::Entity(None));
    let vectors = [Value::Vec2([0.0; 2]), Value::Vec3([0.0; 3])];
    let zeros = [Value::Boolean(false), Value::Integer(0), Value::Number(0.0), text, entity].into_iter().chain(vectors);
    let list = |ui: &mut Ui| zeros.filter(|zero| ui.button(zero.kind().name()).clicked()).last();
    ui.add_enabled_ui(!name.is_empty(), list).inner.map(|zero| (name.into(), zero))
}

/// A setting that is back at its default is left out of the file.
fn show_settings(ui: &mut Ui, kind: Kind, settings: &Settings, mut set: impl FnMut(&'static str, Option<Value>)) {
    let word = |text: &str, default: &str| (text != default).then(|| Value::String(text.into()));
    let mut choose = |ui: &mut Ui, label, key, current: &str, options: &[&str]| {
        let current = if current.is_empty() { options[0] } else { current };
        let chosen =
            widgets::labelled(ui, label, |ui| widgets::choice(ui, label, current, ui.available_width(), || options));
        chosen.into_iter().for_each(|option| set(key, word(option, options[0])));
    };
    choose(ui, "Context", "context", &settings.context, &CONTEXTS);
    if kind == Kind::Graph {
        choose(ui, "At the end", "end_action", &settings.end_action, &END_ACTIONS);
        let mut autostart = settings.autostart;
        if widgets::labelled(ui, "Autostart", |ui| widgets::flag(ui, "Autostart", &mut autostart)) {
            set("autostart", (!autostart).then_some(Value::Boolean(false)));
        }
    } else if kind == Kind::AngelScript {
        let field = |ui: &mut Ui| {
            widgets::settled_text(ui, ui.id().with("class"), "Class", &settings.class, ui.available_width())
        };
        widgets::labelled(ui, "Class", field).into_iter().for_each(|class| set("class", word(class.trim(), "")));
    }
    let mut order = settings.order.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    if widgets::labelled(ui, "Order", |ui| widgets::number(ui, "Order", &mut order)) {
        set("order", (order != 0).then_some(Value::Integer(order.into())));
    }
}

fn attach_menu(ui: &mut Ui, subject: &mut Subject, files: &Listing) {
    let scripts = Vec::from_iter(files.keys().filter(|path| Kind::of(path).is_script() && !path.starts_with("mods/")));
    if scripts.is_empty() {
        ui.weak("Make a script or a graph with New, in the Project panel.");
    }
    ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
        for path in scripts {
            if ui.button(path).clicked() {
                subject.change(Change::Attach(path.clone()));
            }
        }
    });
}
