//! The canvas of the graph editor: panning, zooming, selecting and moving.
//!
//! A node of `egui-snarl` costs the same on the screen and off it, so it is given only those in view, and none once
//! they are too small to read. The graph itself stays in the [`Draft`].

use std::collections::BTreeSet;

use eframe::egui::emath::TSTransform;
use eframe::egui::{
    Id, LayerId, Painter, PointerButton, Pos2, Rect, Response, Stroke, StrokeKind, Ui, Vec2, accesskit,
};
use egui_snarl::ui::SnarlWidget;
use ophan_graph::NodeId;

use super::cards::{Card, HEADER_HEIGHT, Side};
use super::draft::Draft;
use super::nodes::{self, Action, Nodes, PIN_REACH, Stage};
use super::trace::Trace;
use crate::studio::{theme, widgets};

const MIN_ZOOM: f32 = 0.03;
const MAX_ZOOM: f32 = 1.25;
/// A graph opens at least this close, even if that shows only its start.
const MIN_FIRST_ZOOM: f32 = 0.75;
/// From farther away than this, or with more nodes in view than this, nodes are plain boxes.
const MIN_DETAIL_ZOOM: f32 = 0.45;
const MAX_DETAILED_NODES: usize = 100;
/// Nodes are laid out this far off the screen, so that they have their size before they are seen.
const STAGE_MARGIN: f32 = 40.0;

pub struct Canvas {
    stage: Stage,
    /// From the graph's space to the canvas's own, whose origin is its top left corner.
    view: TSTransform,
    rect: Rect,
    /// What is to be brought into view. None of them means all.
    wanted: Option<Vec<NodeId>>,
    gesture: Option<Gesture>,
}

enum Gesture {
    Pan,
    /// Of the selected boxes of an overview.
    Move,
    /// From a corner in the graph's space, on top of what was selected.
    Select(Pos2, BTreeSet<NodeId>),
    /// On a node that was selected already, which is all that is selected if this turns out a click.
    Press(NodeId),
}

impl Default for Canvas {
    fn default() -> Self {
        let (stage, view) = (Stage::new(), TSTransform::IDENTITY);
        Self { stage, view, rect: Rect::ZERO, wanted: Some(Vec::new()), gesture: None }
    }
}

impl Canvas {
    /// Brings these nodes into view, or all if there are none.
    pub fn look_at(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        self.wanted = Some(nodes.into_iter().collect());
    }

    pub fn rect(&self) -> Rect {
        self.rect
    }

    pub fn to_screen(&self) -> TSTransform {
        TSTransform::from_translation(self.rect.min.to_vec2()) * self.view
    }

    /// The response is that of the background.
    pub fn show(&mut self, ui: &mut Ui, id: Id, draft: &mut Draft, trace: Trace) -> (Response, Vec<Action>) {
        let is_first = std::mem::replace(&mut self.rect, ui.available_rect_before_wrap()) == Rect::ZERO;
        if let Some(wanted) = self.wanted.take() {
            self.frame(draft, &wanted, is_first);
        }
        let is_overview = self.set_stage(ui, draft);
        let mut nodes = Nodes { draft, trace, to_screen: self.to_screen(), is_overview, actions: Vec::new() };
        let response = SnarlWidget::new().id(id).style(nodes::style()).show(&mut self.stage, &mut nodes, ui);
        let actions = nodes.actions;

        let moves = self.stage.nodes_pos().filter_map(|(position, &id)| Some(position - draft.deck.get(id)?.position));
        if let Some(moved) = { moves }.find(|moved| *moved != Vec2::ZERO) {
            draft.move_selection(moved);
        }
        self.describe(ui, id, draft, trace);
        self.follow_pointer(ui, &response, draft, is_overview);

        let to_graph = self.to_screen().inverse();
        let painter = Painter::new(ui.ctx().clone(), LayerId::new(ui.layer_id().order, id), to_graph * self.rect);
        let staged = self.stage.nodes().filter_map(|&id| draft.deck.get(id));
        staged.for_each(|card| nodes::paint_values(&painter, card, trace));
        if let (Some(Gesture::Select(corner, _)), Some(pointer)) = (&self.gesture, ui.ctx().pointer_latest_pos()) {
            let (fill, stroke) = (theme::ACCENT.gamma_multiply(0.12), Stroke::new(to_graph.scaling, theme::ACCENT));
            painter.rect(Rect::from_two_pos(*corner, to_graph * pointer), 0, fill, stroke, StrokeKind::Inside);
        }
        (response, actions)
    }

    fn frame(&mut self, draft: &Draft, wanted: &[NodeId], is_first: bool) {
        let cards = draft.deck.cards.iter().filter(|card| wanted.is_empty() || wanted.contains(&card.id));
        let comments = draft.graph().comments.iter().filter(|_| wanted.is_empty()).filter_map(|it| it.position);
        let rects = cards.map(Card::rect).chain(comments.map(|corner| Rect::from_pos(corner.into())));
        let Some(bounds) = rects.reduce(Rect::union).map(|it| it.expand(50.0)) else { return };
        let least = if is_first { MIN_FIRST_ZOOM } else { MIN_ZOOM };
        let zoom = (self.rect.size() / bounds.size()).min_elem().clamp(least, 1.0);
        let slack = (self.rect.size() - bounds.size() * zoom).max(Vec2::ZERO);
        // A graph grows to the right and down, so at first most of the room is there.
        let share = if is_first && wanted.is_empty() { 0.2 } else { 0.5 };
        self.view = TSTransform::new((slack * share - bounds.min.to_vec2() * zoom).round(), zoom);
    }

    /// Puts the nodes that are in view on the stage. Says whether this is an overview, which has none there.
    fn set_stage(&mut self, ui: &Ui, draft: &Draft) -> bool {
        let area = (self.to_screen().inverse() * self.rect).expand(STAGE_MARGIN);
        let in_view = draft.deck.cards.iter().filter(|card| area.intersects(card.rect()));
        let mut missing: BTreeSet<_> = in_view.map(|card| card.id).collect();
        let is_overview = self.view.scaling < MIN_DETAIL_ZOOM || missing.len() > MAX_DETAILED_NODES;
        if is_overview {
            missing.clear();
        }
        // A node must stay for as long as it or a wire from it is dragged.
        let is_dragging = ui.input(|input| input.pointer.primary_down() || input.pointer.any_released());
        for (slot, id) in Vec::from_iter(self.stage.node_ids().map(|(slot, &id)| (slot, id))) {
            let stays = missing.remove(&id) || is_dragging;
            match (draft.deck.get(id), self.stage.get_node_info_mut(slot)) {
                (Some(card), Some(node)) if stays => node.pos = card.position,
                _ => drop(self.stage.remove_node(slot)),
            }
        }
        for card in missing.into_iter().filter_map(|id| draft.deck.get(id)) {
            self.stage.insert_node(card.position, card.id);
        }
        is_overview
    }

    fn follow_pointer(&mut self, ui: &Ui, background: &Response, draft: &mut Draft, is_overview: bool) {
        let (pointer, modifiers) = ui.input(|input| (input.pointer.clone(), input.modifiers));
        let Some(on_screen) = pointer.latest_pos() else { return };
        let at = self.to_screen().inverse() * on_screen;
        if background.contains_pointer() && pointer.any_pressed() {
            let is_under = |card: &&Card| card.rect().expand2(Vec2::X * PIN_REACH).contains(at);
            let under = draft.deck.cards.iter().rfind(is_under).map(|card| card.id);
            let is_primary = pointer.button_pressed(PointerButton::Primary);
            let gesture = press(&mut draft.selection, under, at, is_primary, modifiers.shift || modifiers.command);
            self.gesture = if is_overview && is_primary && under.is_some() { Some(Gesture::Move) } else { gesture };
        } else if pointer.is_decidedly_dragging() {
            match &self.gesture {
                Some(Gesture::Pan) => self.view.translation += pointer.delta(),
                Some(Gesture::Move) => draft.move_selection(pointer.delta() / self.view.scaling),
                Some(Gesture::Select(corner, before)) => {
                    let area = Rect::from_two_pos(*corner, at);
                    let inside = draft.deck.cards.iter().filter(|card| area.intersects(card.rect()));
                    draft.selection = inside.map(|card| card.id).chain(before.iter().copied()).collect();
                }
                Some(Gesture::Press(_)) | None => {}
            }
            ui.ctx().request_repaint();
        }
        if let Some(Gesture::Press(node)) = self.gesture.take_if(|_| !pointer.any_down())
            && pointer.primary_clicked()
        {
            draft.selection = [node].into();
        }

        let factor = widgets::zoom_factor(ui);
        if background.contains_pointer() && factor != 1.0 {
            let zoom = (self.view.scaling * factor).clamp(MIN_ZOOM, MAX_ZOOM);
            self.view = TSTransform::new(on_screen - self.rect.min - at.to_vec2() * zoom, zoom);
            ui.ctx().request_repaint();
        }
    }

    /// Tells assistive tools where on the screen the canvas, its nodes and their pins are, and what they do in play.
    fn describe(&self, ui: &Ui, id: Id, draft: &Draft, trace: Trace) {
        let describe = |id: Id, label: String, value: Option<&str>, rect: Rect| {
            ui.ctx().accesskit_node_builder(id, |node| {
                let [x0, y0, x1, y1] = [rect.min.x, rect.min.y, rect.max.x, rect.max.y].map(f64::from);
                node.set_role(accesskit::Role::GraphicsObject);
                node.set_label(label);
                node.set_value(value.unwrap_or_default());
                node.set_bounds(accesskit::Rect { x0, y0, x1, y1 });
            })
        };
        if describe(id.with("whole"), "Canvas".into(), None, self.rect).is_none() {
            return;
        }
        for card in self.stage.nodes().filter_map(|&id| draft.deck.get(id)) {
            let header = self.to_screen() * card.rect().with_max_y(card.rect().top() + HEADER_HEIGHT);
            let state = (trace.glow(card.id) > 0.0).then_some("running");
            describe(id.with(card.id), format!("{} node", card.title), state, header);
            for side in [Side::Input, Side::Output] {
                for (row, port) in card.ports[side as usize].iter().enumerate() {
                    let pin = Rect::from_center_size(card.port_position(side, row), Vec2::splat(PIN_REACH));
                    let (label, value) =
                        (format!("{} {} pin", card.title, port.name), trace.value(card.id, &port.name));
                    describe(id.with((card.id, side as usize, row)), label, value, self.to_screen() * pin);
                }
            }
        }
    }
}

/// What a press of a button does to the selection, and the gesture that it begins.
fn press(
    selection: &mut BTreeSet<NodeId>,
    under: Option<NodeId>,
    at: Pos2,
    is_primary: bool,
    extends: bool,
) -> Option<Gesture> {
    match under {
        Some(node) if extends => drop(selection.remove(&node) || selection.insert(node)),
        Some(node) if !selection.contains(&node) => *selection = [node].into(),
        Some(node) if is_primary => return Some(Gesture::Press(node)),
        None if is_primary => {
            selection.retain(|_| extends);
            return Some(Gesture::Select(at, selection.clone()));
        }
        _ => {}
    }
    (!is_primary).then_some(Gesture::Pan)
}
