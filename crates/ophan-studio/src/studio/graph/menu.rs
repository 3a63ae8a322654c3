//! The menu that adds a node: the library's paths as a tree, or those that match a search.

use std::collections::BTreeSet;

use eframe::egui::{Area, Frame, Id, Key, Modifiers, Order, Pos2, ScrollArea, Sense, Ui};
use ophan_graph::{NodeType, Socket};

use super::cards::Side;
use super::draft::Draft;
use crate::studio::theme;
use crate::studio::widgets::{self, TreeRow};

const WIDTH: f32 = 270.0;
const HEIGHT: f32 = 330.0;

pub struct Menu {
    /// Where it was asked for, on the screen.
    pub position: Pos2,
    /// The pin whose new wire was let go there.
    pub wire: Option<(Side, Socket)>,
    query: String,
    open_groups: BTreeSet<String>,
    /// The match that Enter takes.
    cursor: usize,
}

pub enum Outcome {
    Open,
    Dismissed,
    /// A node's path, and the variable that it is for.
    Chosen(String, Option<String>),
}

struct Item<'a> {
    /// Its place in the menu.
    path: String,
    ty: &'a NodeType,
    variable: Option<&'a str>,
}

impl Menu {
    pub fn new(position: Pos2, wire: Option<(Side, Socket)>) -> Self {
        Self { position, wire, query: String::new(), open_groups: BTreeSet::new(), cursor: 0 }
    }

    pub fn show(&mut self, ui: &Ui, draft: &Draft) -> Outcome {
        let items = items(draft);
        let area = Area::new(Id::new("add node")).order(Order::Foreground).fixed_pos(self.position);
        let shown = area.show(ui.ctx(), |ui| Frame::menu(ui.style()).show(ui, |ui| self.show_items(ui, &items)).inner);
        let is_left = ui.input(|input| {
            let is_outside = input.pointer.interact_pos().is_some_and(|it| !shown.response.rect.contains(it));
            input.key_pressed(Key::Escape) || (input.pointer.any_pressed() && is_outside)
        });
        match shown.inner {
            Some(item) => Outcome::Chosen(item.ty.path().into(), item.variable.map(String::from)),
            None if is_left => Outcome::Dismissed,
            None => Outcome::Open,
        }
    }

    fn show_items<'a>(&mut self, ui: &mut Ui, items: &'a [Item]) -> Option<&'a Item<'a>> {
        ui.set_width(WIDTH);
        ui.set_height(HEIGHT);
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let search = widgets::search(ui, "Search nodes", &mut self.query, WIDTH);
        search.request_focus();
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.add_space(4.0);
        let list = ScrollArea::vertical().auto_shrink(false);
        if self.query.trim().is_empty() {
            return list.show(ui, |ui| self.show_tree(ui, items)).inner;
        }

        let mut found: Vec<_> = items.iter().filter(|item| widgets::matches(&self.query, &item.path)).collect();
        let wanted = self.query.trim().to_lowercase();
        found.sort_by_cached_key(|item| (!item.ty.title().to_lowercase().starts_with(&wanted), item.ty.title().len()));
        let moved = if search.changed() { 0 } else { (self.cursor + usize::from(down)).saturating_sub(up.into()) };
        self.cursor = moved.min(found.len().saturating_sub(1));
        let clicked = list.show(ui, |ui| {
            if found.is_empty() {
                ui.weak("No node matches");
            }
            let is_clicked = |&(index, item): &(usize, &&Item)| {
                let is_current = index == self.cursor;
                let is_clicked = item.show(ui, &item.path, 0, is_current);
                if is_current && (up || down) {
                    ui.scroll_to_cursor(None);
                }
                is_clicked || (is_current && enter)
            };
            found.iter().enumerate().filter(is_clicked).last().map(|(_, item)| *item)
        });
        clicked.inner
    }

    fn show_tree<'a>(&mut self, ui: &mut Ui, items: &'a [Item]) -> Option<&'a Item<'a>> {
        let (mut clicked, mut listed) = (None, BTreeSet::new());
        'items: for item in items {
            let (mut start, mut depth) = (0, 0);
            for (end, _) in item.path.match_indices('/') {
                let (group, label) = (&item.path[..end], &item.path[start..end]);
                let is_open = self.open_groups.contains(group);
                let row = TreeRow { depth, is_open: Some(is_open), ..TreeRow::new(ui.id().with(group), label) };
                if listed.insert(group) && row.show(ui, Sense::CLICK).0.clicked() && !self.open_groups.remove(group) {
                    self.open_groups.insert(group.into());
                }
                if !is_open {
                    continue 'items;
                }
                (start, depth) = (end + 1, depth + 1);
            }
            if item.show(ui, &item.path[start..], depth, false) {
                clicked = Some(item);
            }
        }
        clicked
    }
}

impl Item<'_> {
    fn show(&self, ui: &mut Ui, label: &str, depth: usize, is_selected: bool) -> bool {
        let (id, dot) = (ui.id().with((self.ty.path(), self.variable)), Some(theme::srgb(self.ty.color())));
        let (response, _) = TreeRow { depth, dot, is_selected, ..TreeRow::new(id, label) }.show(ui, Sense::CLICK);
        match self.ty.description() {
            "" => response.clicked(),
            description => response.on_hover_text(description).clicked(),
        }
    }
}

/// The library's nodes, and for those that take a variable, one more for each.
fn items(draft: &Draft) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    for ty in draft.library().types().filter(|ty| ty.path().strip_prefix("Graph/") != Some(&draft.graph().name)) {
        items.push(Item { path: ty.path().into(), ty, variable: None });
        for variable in draft.graph().variables.iter().filter(|_| ty.settings().contains(&"variable")) {
            let path = format!("{} {}", ty.path(), variable.name.replace('/', " "));
            items.push(Item { path, ty, variable: Some(&variable.name) });
        }
    }
    items
}
