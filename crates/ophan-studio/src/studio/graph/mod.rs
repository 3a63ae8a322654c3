//! The graph editor: a canvas, with the variables on one side and the generated code on the other.

mod backdrop;
mod canvas;
mod cards;
mod draft;
mod menu;
mod nodes;
mod sidebar;
mod trace;
mod values;

use std::collections::BTreeMap;

use eframe::egui::{
    Align2, Area, Event, FontId, Frame, Id, Key, Label, Modifiers, Order, Panel, Pos2, ScrollArea, Sense, Ui, vec2,
};
use ophan_graph::{Graph, NodeId, SourceLines, Value};

use self::canvas::Canvas;
pub use self::draft::Draft;
use self::menu::{Menu, Outcome};
use self::nodes::Action;
pub use self::trace::{Trace, Traces};
use crate::studio::files::Kind;
use crate::studio::text::highlight;
use crate::studio::{theme, widgets};

/// How many seconds the reason for a refusal stays up, unless something is clicked.
const REFUSAL_SECONDS: f64 = 6.0;
const HINT: &str = "Right-click to add a node. Drag with the right button to pan, and scroll to zoom.";

pub struct GraphEditor {
    pub draft: Draft,
    canvas: Canvas,
    menu: Option<Menu>,
    /// What was refused, where on the screen and when.
    refusal: Option<(String, Pos2, f64)>,
    shows_code: bool,
}

impl GraphEditor {
    pub fn new(draft: Draft) -> Self {
        Self { draft, canvas: Canvas::default(), menu: None, refusal: None, shows_code: false }
    }

    /// Goes to the node that starts at a line and column of the graph's text, or else last before them.
    pub fn go_to(&mut self, text: &str, line: u32, column: u32) {
        let Ok(graph) = Graph::from_json(text) else { return };
        let lines = SourceLines::new(text, &graph);
        let starts = graph.nodes.iter().map(|node| (lines.of(Some(node.id)), node.id));
        if let Some((_, node)) = starts.filter(|&(start, _)| start <= (line, column)).max() {
            self.reveal(node);
        }
    }

    fn reveal(&mut self, node: NodeId) {
        self.draft.selection = [node].into();
        self.canvas.look_at([node]);
    }

    /// `has_keys` says whether keys that no field takes are meant for it.
    pub fn show(&mut self, ui: &mut Ui, trace: Trace, has_keys: bool) {
        Panel::top(ui.id().with("tools")).show(ui, |ui| ui.horizontal(|ui| self.show_tools(ui)));
        Panel::left(ui.id().with("variables")).default_size(224.0).min_size(190.0).show(ui, |ui| {
            match ScrollArea::vertical().auto_shrink(false).show(ui, |ui| sidebar::show(ui, &mut self.draft)).inner {
                Ok(clicked) => clicked.into_iter().for_each(|node| self.reveal(node)),
                Err(reason) => self.refuse(ui, reason),
            }
        });
        if self.shows_code {
            let (frame, width) = (Frame::new().fill(theme::CHROME).inner_margin(6), ui.available_width() * 0.4);
            Panel::right(ui.id().with("code")).default_size(width).frame(frame).show(ui, |ui| self.show_code(ui));
        }

        let (background, actions) = self.canvas.show(ui, ui.id().with("canvas"), &mut self.draft, trace);
        if self.draft.graph().nodes.len() <= 1 {
            let bottom = self.canvas.rect().center_bottom() - vec2(0.0, 24.0);
            ui.painter().text(bottom, Align2::CENTER_BOTTOM, HINT, FontId::proportional(13.5), theme::FAINT);
        }
        if background.secondary_clicked() {
            self.menu = Some(Menu::new(self.pointer(ui), None));
        }
        let is_typing = ui.ctx().text_edit_focused() || ui.input(|input| input.pointer.any_down());
        let typed = if has_keys && !is_typing { self.take_keys(ui) } else { Vec::new() };
        actions.into_iter().chain(typed).for_each(|action| self.apply(ui, action));
        self.show_menu(ui);
        self.show_refusal(ui);
    }

    fn show_tools(&mut self, ui: &mut Ui) {
        if ui.button("Add node").clicked() {
            self.menu = Some(Menu::new(self.canvas.rect().lerp_inside([0.35, 0.2]), None));
        }
        if ui.button("Fit").on_hover_text("Show the whole graph. F shows the selection.").clicked() {
            self.canvas.look_at([]);
        }
        ui.checkbox(&mut self.shows_code, "AngelScript").on_hover_text("Show the code that the graph becomes");
    }

    /// The lines of the selected nodes are marked, and a click on a line goes to its node.
    fn show_code(&mut self, ui: &mut Ui) {
        let compiled = match self.draft.compiled() {
            Ok(compiled) => compiled,
            Err(problem) => {
                return widgets::placeholder(ui, &format!("There is no code until this is mended:\n{problem}"));
            }
        };
        let (lines, mut clicked) = (Vec::from_iter(compiled.text().lines()), None);
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = ui.fonts_mut(|fonts| fonts.row_height(&FontId::monospace(13.0)));
        ScrollArea::both().auto_shrink(false).show_rows(ui, height, lines.len(), |ui, rows| {
            for row in rows {
                let node = compiled.origin(row as u32 + 1).filter(|it| it.subgraph.is_none()).map(|it| it.node);
                let line = ui.add(Label::new(highlight(Kind::AngelScript, lines[row])).extend().sense(Sense::CLICK));
                if node.is_some_and(|node| self.draft.selection.contains(&node)) {
                    ui.painter().rect_filled(
                        line.rect.with_max_x(ui.clip_rect().right()),
                        0,
                        theme::ACCENT.gamma_multiply(0.15),
                    );
                }
                clicked = clicked.or(node.filter(|_| line.clicked()));
            }
        });
        clicked.into_iter().for_each(|node| self.reveal(node));
    }

    /// Where the pointer is on the screen, or the middle of the canvas if it is not over that.
    fn pointer(&self, ui: &Ui) -> Pos2 {
        let rect = self.canvas.rect();
        ui.ctx().pointer_latest_pos().filter(|&pointer| rect.contains(pointer)).unwrap_or(rect.center())
    }

    fn take_keys(&mut self, ui: &Ui) -> Vec<Action> {
        let pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        let mut actions = Vec::new();
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::Copy => actions.push(Action::Copy),
                Event::Cut => actions.extend([Action::Copy, Action::Delete]),
                Event::Paste(text) => match Graph::from_json(&text) {
                    Ok(part) => self.draft.paste(part, self.canvas.to_screen().inverse() * self.pointer(ui)),
                    Err(_) => self.refuse(ui, "The clipboard holds no nodes".into()),
                },
                _ => {}
            }
        }
        if pressed(Modifiers::COMMAND, Key::A) {
            self.draft.selection = self.draft.graph().nodes.iter().map(|node| node.id).collect();
        }
        if pressed(Modifiers::NONE, Key::F) {
            self.canvas.look_at(self.draft.selection.iter().copied());
        }
        actions.extend(pressed(Modifiers::COMMAND, Key::D).then_some(Action::Duplicate));
        let deletes = pressed(Modifiers::NONE, Key::Delete) || pressed(Modifiers::NONE, Key::Backspace);
        actions.extend(deletes.then_some(Action::Delete));
        actions
    }

    fn apply(&mut self, ui: &Ui, action: Action) {
        let put = |map: &mut BTreeMap<_, _>, key: String, value: Value| {
            drop(if value.is_null() { map.remove(&key) } else { map.insert(key, value) });
        };
        match action {
            Action::Connect(link) => {
                if let Err(problem) = self.draft.connect(link) {
                    self.refuse(ui, format!("Cannot connect these: {}", problem.message()));
                }
            }
            Action::Disconnect(side, socket) => self.draft.disconnect(side, &socket),
            Action::Drop(side, socket) => self.menu = Some(Menu::new(self.pointer(ui), Some((side, socket)))),
            Action::SetValue(at, value) => self.draft.edit_node(at.node, |node| put(&mut node.values, at.pin, value)),
            Action::Configure(id, key, value) => self.draft.edit_node(id, |node| put(&mut node.settings, key, value)),
            Action::Copy if self.draft.selection.is_empty() => {}
            Action::Copy => ui.ctx().copy_text(self.draft.copy().to_json()),
            Action::Duplicate => {
                if let Some(corner) = self.draft.selected().map(|card| card.position).reduce(Pos2::min) {
                    self.draft.paste(self.draft.copy(), corner + vec2(40.0, 40.0));
                }
            }
            Action::Delete => self.draft.delete_selection(),
        }
        ui.ctx().request_repaint();
    }

    fn show_menu(&mut self, ui: &Ui) {
        let Some(mut menu) = self.menu.take() else { return };
        match menu.show(ui, &self.draft) {
            Outcome::Open => self.menu = Some(menu),
            Outcome::Dismissed => {}
            Outcome::Chosen(path, variable) => {
                let node =
                    self.draft.add(&path, variable.as_deref(), self.canvas.to_screen().inverse() * menu.position);
                menu.wire.inspect(|(side, socket)| self.draft.connect_to_any(*side, socket, node));
                self.draft.fill_in(node);
            }
        }
    }

    fn refuse(&mut self, ui: &Ui, reason: String) {
        self.refusal = Some((reason, self.pointer(ui), ui.input(|input| input.time)));
    }

    fn show_refusal(&mut self, ui: &Ui) {
        let (now, is_pressed) = ui.input(|input| (input.time, input.pointer.any_pressed()));
        self.refusal.take_if(|(_, _, since)| now - *since > REFUSAL_SECONDS || (is_pressed && now > *since));
        let Some((reason, position, _)) = &self.refusal else { return };
        let area = Area::new(Id::new("refusal")).order(Order::Tooltip).fixed_pos(*position + vec2(12.0, 14.0));
        area.interactable(false).default_width(340.0).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).stroke((1.0, theme::ERROR)).show(ui, |ui| ui.colored_label(theme::ERROR, reason));
        });
    }
}
