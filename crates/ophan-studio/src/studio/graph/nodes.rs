//! Shows nodes and their pins through `egui-snarl`, which lays them out and lets them and new wires be dragged.

use eframe::egui::emath::TSTransform;
use eframe::egui::{
    Align2, Color32, CornerRadius, FontId, Frame, Margin, Painter, Rect, Response, Sense, Shape, Stroke, Style,
    TextStyle, Ui, vec2,
};
use egui_snarl::ui::{
    AnyPins, BackgroundPattern, PinPlacement, PinWireInfo, SelectionStyle, SnarlPin, SnarlStyle, SnarlViewer, WireStyle,
};
use egui_snarl::{InPin, OutPin, Snarl};
use ophan_graph::{Link, NodeId, PinType, Socket, Value};

use super::backdrop::{Backdrop, NODE_FILL, NODE_RADIUS, WIRE_WIDTH, ink};
use super::cards::{Card, Side};
use super::draft::Draft;
use super::trace::Trace;
use super::values;
use crate::studio::theme::{self, ROW_HEIGHT};

/// How far from its middle a pin can be grabbed.
pub const PIN_REACH: f32 = 10.0;
const MAX_VALUE_CHARACTERS: usize = 22;

/// The nodes that are on the screen, each as its id in the graph.
pub type Stage = Snarl<NodeId>;
type Slot = egui_snarl::NodeId;

/// What was done to a node. It is applied when all are drawn, since it may change their pins.
pub enum Action {
    Connect(Link),
    Disconnect(Side, Socket),
    /// A new wire was let go on nothing.
    Drop(Side, Socket),
    SetValue(Socket, Value),
    Configure(NodeId, String, Value),
    Copy,
    Duplicate,
    Delete,
}

pub struct Nodes<'a> {
    pub draft: &'a mut Draft,
    pub trace: Trace<'a>,
    pub to_screen: TSTransform,
    pub is_overview: bool,
    pub actions: Vec<Action>,
}

pub fn style() -> SnarlStyle {
    let margin = Margin::symmetric(8, 4);
    let frame = Frame::new().inner_margin(margin).corner_radius(NODE_RADIUS);
    SnarlStyle {
        node_frame: Some(frame.fill(NODE_FILL)),
        header_frame: Some(frame.corner_radius(CornerRadius { sw: 0, se: 0, ..NODE_RADIUS.into() })),
        header_drag_space: Some(vec2(0.0, 0.0)),
        collapsible: Some(false),
        pin_size: Some(PIN_REACH * 2.0),
        pin_placement: Some(PinPlacement::Edge),
        wire_width: Some(WIRE_WIDTH),
        wire_frame_size: Some(60.0),
        bg_frame: Some(Frame::new().fill(theme::WELL)),
        centering: Some(false),
        // The canvas keeps the selection, which takes in nodes that are off the screen.
        select_style: Some(SelectionStyle::default()),
        select_fill: Some(Color32::TRANSPARENT),
        select_stoke: Some(Stroke::NONE),
        ..SnarlStyle::new()
    }
}

impl Nodes<'_> {
    fn index(&self, id: NodeId) -> usize {
        self.draft.deck.index(id).expect("only nodes of the graph are on the stage")
    }

    fn card(&self, id: NodeId) -> &Card {
        &self.draft.deck.cards[self.index(id)]
    }

    fn socket(&self, id: NodeId, side: Side, port: usize) -> Socket {
        Socket::new(id, &self.card(id).port(side, port).name)
    }

    /// Writes a port's name, and notes where its row is.
    fn show_port(&mut self, ui: &mut Ui, id: NodeId, side: Side, port: usize) -> PinMark {
        let index = self.index(id);
        let card = &mut self.draft.deck.cards[index];
        let port = &mut card.ports[side as usize][port];
        let is_wrong = card.problems.iter().any(|it| it.is_error() && it.pin() == Some(&port.name));
        let label = caption(ui, &port.name, if is_wrong { theme::ERROR } else { theme::TEXT });
        port.height = label.rect.center().y - card.position.y;
        label.on_hover_ui(|ui| drop(ui.label(port.ty.to_string())));
        PinMark { color: port.color(), is_flow: port.ty == PinType::Execution, is_wired: port.is_wired }
    }
}

impl SnarlViewer<NodeId> for Nodes<'_> {
    fn title(&mut self, &id: &NodeId) -> String {
        self.card(id).title.clone()
    }

    fn header_frame(&mut self, frame: Frame, slot: Slot, _: &[InPin], _: &[OutPin], stage: &Stage) -> Frame {
        frame.fill(self.card(stage[slot]).color)
    }

    fn show_header(&mut self, slot: Slot, _: &[InPin], _: &[OutPin], ui: &mut Ui, stage: &mut Stage) {
        let card = self.card(stage[slot]);
        ui.spacing_mut().item_spacing.x = 4.0;
        caption(ui, &card.title, ink(card.color)).on_hover_ui(|ui| drop(ui.label(&card.description)));
        // The room is kept, so that pins stay where they are as problems come and go.
        let (rect, badge) = ui.allocate_exact_size(vec2(16.0, ROW_HEIGHT), Sense::hover());
        if !card.problems.is_empty() {
            ui.painter().circle_filled(
                rect.center(),
                6.5,
                if card.has_error() { theme::ERROR } else { theme::WARNING },
            );
            ui.painter().text(rect.center(), Align2::CENTER_CENTER, "!", FontId::monospace(11.0), Color32::BLACK);
            badge.on_hover_ui(|ui| card.problems.iter().for_each(|problem| drop(ui.label(problem.message()))));
        }
    }

    fn inputs(&mut self, &id: &NodeId) -> usize {
        self.card(id).ports[Side::Input as usize].len()
    }

    fn outputs(&mut self, &id: &NodeId) -> usize {
        self.card(id).ports[Side::Output as usize].len()
    }

    fn show_input(&mut self, pin: &InPin, ui: &mut Ui, stage: &mut Stage) -> impl SnarlPin + 'static {
        let id = stage[pin.id.node];
        let mark = self.show_port(ui, id, Side::Input, pin.id.input);
        let (card, node) = (self.card(id), &self.draft.graph().nodes[self.index(id)]);
        let port = card.port(Side::Input, pin.id.input);
        if !port.is_wired && !mark.is_flow {
            let (name, value) = (format!("{} {}", card.title, port.name), node.values.get(&port.name));
            let edited = match value {
                _ if port.is_generic => values::free_field(ui, &name, value.unwrap_or(&port.default)),
                value => values::field(ui, &name, &port.ty, value.unwrap_or(&port.default)),
            };
            self.actions.extend(edited.map(|value| Action::SetValue(Socket::new(id, &port.name), value)));
        }
        mark
    }

    fn show_output(&mut self, pin: &OutPin, ui: &mut Ui, stage: &mut Stage) -> impl SnarlPin + 'static {
        let id = stage[pin.id.node];
        let mark = self.show_port(ui, id, Side::Output, pin.id.output);
        ui.add_space(8.0);
        mark
    }

    fn has_footer(&mut self, &id: &NodeId) -> bool {
        !self.card(id).settings.is_empty()
    }

    fn show_footer(&mut self, slot: Slot, _: &[InPin], _: &[OutPin], ui: &mut Ui, stage: &mut Stage) {
        let (graph, index) = (self.draft.graph(), self.index(stage[slot]));
        let (card, node) = (&self.draft.deck.cards[index], &graph.nodes[index]);
        ui.vertical(|ui| {
            for key in &card.settings {
                ui.horizontal(|ui| {
                    if key != "variable" {
                        caption(ui, key, theme::FAINT);
                    }
                    let (name, value) = (format!("{} {key}", card.title), node.settings.get(key));
                    let edited = values::setting(ui, &name, key, value.unwrap_or_default(), graph);
                    self.actions.extend(edited.map(|value| Action::Configure(card.id, key.clone(), value)));
                });
            }
        });
    }

    fn final_node_rect(&mut self, slot: Slot, rect: Rect, _: &mut Ui, stage: &mut Stage) {
        let index = self.index(stage[slot]);
        let card = &mut self.draft.deck.cards[index];
        card.bounds = rect.translate(-card.position.to_vec2());
    }

    fn has_node_menu(&mut self, _: &NodeId) -> bool {
        true
    }

    fn show_node_menu(&mut self, _: Slot, _: &[InPin], _: &[OutPin], ui: &mut Ui, _: &mut Stage) {
        for (label, action) in [("Copy", Action::Copy), ("Duplicate", Action::Duplicate), ("Delete", Action::Delete)] {
            self.actions.extend(ui.button(label).clicked().then_some(action));
        }
    }

    fn has_dropped_wire_menu(&mut self, pins: AnyPins, stage: &mut Stage) -> bool {
        let end = match pins {
            AnyPins::Out(pins) => pins.first().map(|pin| (pin.node, Side::Output, pin.output)),
            AnyPins::In(pins) => pins.first().map(|pin| (pin.node, Side::Input, pin.input)),
        };
        self.actions.extend(end.map(|(slot, side, port)| Action::Drop(side, self.socket(stage[slot], side, port))));
        false
    }

    fn connect(&mut self, from: &OutPin, to: &InPin, stage: &mut Stage) {
        let from = self.socket(stage[from.id.node], Side::Output, from.id.output);
        self.actions.push(Action::Connect(Link::new(from, self.socket(stage[to.id.node], Side::Input, to.id.input))));
    }

    fn drop_inputs(&mut self, pin: &InPin, stage: &mut Stage) {
        self.actions.push(Action::Disconnect(Side::Input, self.socket(stage[pin.id.node], Side::Input, pin.id.input)));
    }

    fn drop_outputs(&mut self, pin: &OutPin, stage: &mut Stage) {
        let socket = self.socket(stage[pin.id.node], Side::Output, pin.id.output);
        self.actions.push(Action::Disconnect(Side::Output, socket));
    }

    fn draw_background(
        &mut self,
        _: Option<&BackgroundPattern>,
        &viewport: &Rect,
        _: &SnarlStyle,
        _: &Style,
        painter: &Painter,
        _: &Stage,
    ) {
        let zoom = self.to_screen.scaling;
        Backdrop { painter, viewport, zoom, draft: self.draft, trace: self.trace }.paint(self.is_overview);
    }

    fn current_transform(&mut self, to_screen: &mut TSTransform, _: &mut Stage) {
        *to_screen = self.to_screen;
    }
}

/// A label as high as a row, at a fraction of the cost of a real one.
fn caption(ui: &mut Ui, text: &str, color: Color32) -> Response {
    let galley = ui.painter().layout_no_wrap(text.into(), TextStyle::Body.resolve(ui.style()), color);
    let (rect, response) = ui.allocate_exact_size(vec2(galley.size().x, ROW_HEIGHT), Sense::hover());
    ui.painter().galley(rect.left_center() - vec2(0.0, galley.size().y / 2.0), galley, color);
    response
}

/// Shows what a node's outputs gave last, beside their pins.
pub fn paint_values(painter: &Painter, card: &Card, trace: Trace) {
    for (row, port) in card.ports[Side::Output as usize].iter().enumerate() {
        let Some(value) = trace.value(card.id, &port.name) else { continue };
        let mut text: String = value.chars().take(MAX_VALUE_CHARACTERS).collect();
        text.extend((text.len() < value.len()).then_some('…'));
        let galley = painter.layout_no_wrap(text, FontId::monospace(12.5), theme::RUNNING);
        let corner = card.port_position(Side::Output, row) + vec2(14.0, -4.0);
        let rect = Align2::LEFT_BOTTOM.anchor_size(corner, galley.size());
        painter.rect_filled(rect.expand2(vec2(4.0, 1.0)), 3, theme::CHROME);
        painter.galley(rect.min, galley, theme::RUNNING);
    }
}

/// An arrow for the flow and a dot for data, hollow while it has no wire.
struct PinMark {
    color: Color32,
    is_flow: bool,
    is_wired: bool,
}

impl SnarlPin for PinMark {
    fn draw(self, _: &SnarlStyle, _: &Style, rect: Rect, painter: &Painter) -> PinWireInfo {
        let (fill, stroke) = (if self.is_wired { self.color } else { theme::WELL }, Stroke::new(1.5, self.color));
        let radius = rect.width() / 4.0;
        if self.is_flow {
            let corners = [(-0.9, -1.0), (0.1, -1.0), (1.1, 0.0), (0.1, 1.0), (-0.9, 1.0)];
            painter.add(Shape::convex_polygon(
                corners.map(|(x, y)| rect.center() + vec2(x, y) * radius).into(),
                fill,
                stroke,
            ));
        } else {
            painter.circle(rect.center(), radius * 0.85, fill, stroke);
        }
        PinWireInfo { color: self.color, style: WireStyle::Bezier3 }
    }
}
