//! The Scene panel: the entities as a tree, in which dragging one onto another gives it a new parent.

use eframe::egui::{Button, Key, Modifiers, Response, ScrollArea, Sense, StrokeKind, Ui};
use ophan_game::{Id, NO_ENTITY, Value, World};
use rustc_hash::FxHashSet;

use super::{Change, SHAPES, Subject};
use crate::studio::files::stem;
use crate::studio::theme::{self, ROW_HEIGHT};
use crate::studio::widgets::{self, TreeRow};

#[derive(Default)]
pub struct Tree {
    query: String,
    closed: FxHashSet<Id>,
    /// The selection as it was last shown. One that is new is scrolled to.
    shown_selected: Id,
}

struct Row {
    id: Id,
    depth: usize,
    has_children: bool,
}

/// The entity that is being dragged.
struct Dragged(Id);

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, subject: &mut Subject) {
        ui.horizontal(|ui| {
            ui.add_enabled_ui(!subject.is_live(), |ui| ui.menu_button("Add", |ui| add_menu(ui, subject, NO_ENTITY)));
            widgets::search(ui, "Search entities", &mut self.query, ui.available_width());
        });
        let world = &*subject.game.world();
        let is_new = self.shown_selected != *subject.selected;
        if is_new {
            let ancestors = std::iter::successors(world.parent(*subject.selected), |&id| world.parent(id));
            ancestors.for_each(|id| _ = self.closed.remove(&id));
        }
        self.shown_selected = *subject.selected;
        let rows = self.rows(world);
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, visible| {
            if let Some(index) = is_new.then(|| rows.iter().position(|row| row.id == *subject.selected)).flatten() {
                let top = ui.cursor().top() + (index as f32 - visible.start as f32) * ROW_HEIGHT;
                ui.scroll_to_rect(ui.max_rect().with_min_y(top).with_max_y(top + ROW_HEIGHT), None);
            }
            rows[visible].iter().for_each(|row| self.show_row(ui, subject, world, row));
        });
    }

    /// The first is the scene itself.
    fn rows(&self, world: &World) -> Vec<Row> {
        if !self.query.is_empty() {
            let is_found = |&id: &Id| widgets::matches(&self.query, world.name(id).unwrap_or_default());
            let found = world.entities().into_iter().filter(is_found);
            return found.map(|id| Row { id, depth: 0, has_children: false }).collect();
        }
        let (mut rows, mut waiting) = (Vec::new(), vec![(NO_ENTITY, 0)]);
        while let Some((id, depth)) = waiting.pop() {
            let children = world.children(id);
            rows.push(Row { id, depth, has_children: !children.is_empty() });
            if !self.closed.contains(&id) {
                waiting.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
            }
        }
        rows
    }

    fn show_row(&mut self, ui: &mut Ui, subject: &mut Subject, world: &World, &Row { id, depth, has_children }: &Row) {
        let (label, dot) = match world.attribute(id, "Color") {
            Ok(Value::Vec3(color)) if world.geometry(id).is_some() => (world.name(id), theme::srgb(color)),
            Ok(_) => (world.name(id), theme::FAINT.gamma_multiply(0.5)),
            Err(_) => (Some(subject.path.map_or("Running game", stem)), theme::RUNNING),
        };
        let row = TreeRow {
            depth,
            is_open: has_children.then(|| !self.closed.contains(&id)),
            dot: Some(dot),
            is_selected: id == *subject.selected,
            is_dimmed: id != NO_ENTITY && !world.is_enabled(id),
            ..TreeRow::new(ui.id().with(id), label.filter(|name| !name.is_empty()).unwrap_or("(no name)"))
        };
        let (response, is_toggled) = row.show(ui, Sense::CLICK | Sense::DRAG);
        if is_toggled {
            _ = self.closed.remove(&id) || self.closed.insert(id);
        } else if response.clicked() || response.secondary_clicked() {
            *subject.selected = id;
        }
        follow_drag(ui, subject, &response, id);
        response.context_menu(|ui| {
            ui.add_enabled_ui(!subject.is_live(), |ui| ui.menu_button("Add child", |ui| add_menu(ui, subject, id)));
            if ui.add_enabled(id != NO_ENTITY && !subject.is_live(), Button::new("Duplicate")).clicked() {
                subject.changes.push((id, Change::Duplicate));
            }
            if ui.add_enabled(id != NO_ENTITY, Button::new("Delete")).clicked() {
                subject.changes.push((id, Change::Delete));
            }
        });
    }
}

fn follow_drag(ui: &Ui, subject: &mut Subject, row: &Response, id: Id) {
    if id != NO_ENTITY {
        row.dnd_set_drag_payload(Dragged(id));
    }
    if row.dnd_hover_payload::<Dragged>().is_some_and(|dragged| dragged.0 != id) {
        ui.painter().rect_stroke(row.rect, 3, (1.5, theme::ACCENT), StrokeKind::Inside);
    }
    if let Some(dragged) = row.dnd_release_payload::<Dragged>().filter(|dragged| dragged.0 != id) {
        subject.changes.push((dragged.0, Change::Attribute("Parent", Value::entity(id))));
    }
}

fn add_menu(ui: &mut Ui, subject: &mut Subject, parent: Id) {
    for kind in SHAPES.into_iter().chain(["Camera", "Empty"]) {
        if ui.button(kind).clicked() {
            subject.changes.push((parent, Change::Add(kind.into())));
        }
    }
}

impl Subject<'_> {
    /// The keys that work in the tree and in the viewport.
    pub fn take_keys(&mut self, ui: &Ui) {
        let pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        if *self.selected == NO_ENTITY || ui.ctx().text_edit_focused() {
            return;
        }
        if pressed(Modifiers::NONE, Key::Delete) {
            self.change(Change::Delete);
        } else if pressed(Modifiers::COMMAND, Key::D) {
            self.change(Change::Duplicate);
        }
    }
}
