//! What lies behind the nodes: the grid, comments and wires, and from afar plain boxes in place of the nodes.

use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, vec2};

use super::cards::{Card, HEADER_HEIGHT, Side};
use super::draft::Draft;
use super::trace::Trace;
use crate::studio::theme;

pub const NODE_FILL: Color32 = Color32::from_rgb(40, 44, 53);
pub const NODE_RADIUS: u8 = 6;
pub const WIRE_WIDTH: f32 = 2.2;
const GRID_STEP: f32 = 40.0;
/// From farther away than this, titles cannot be read.
const MIN_TITLE_ZOOM: f32 = 0.25;

/// Paints in the graph's own space.
pub struct Backdrop<'a> {
    pub painter: &'a Painter,
    pub viewport: Rect,
    pub zoom: f32,
    pub draft: &'a Draft,
    pub trace: Trace<'a>,
}

impl Backdrop<'_> {
    pub fn paint(&self, is_overview: bool) {
        self.paint_grid();
        self.paint_comments();
        self.paint_wires();
        for card in self.draft.deck.cards.iter().filter(|card| self.viewport.intersects(card.rect())) {
            if is_overview {
                self.paint_box(card);
            }
            self.paint_marks(card);
        }
    }

    fn paint_grid(&self) {
        let step = GRID_STEP * (1.0 / self.zoom).log2().round().exp2();
        let stroke = Stroke::new(1.0 / self.zoom, Color32::from_rgb(31, 34, 41));
        let lines = |from: f32, to: f32| ((from / step).ceil() as i32..=(to / step) as i32).map(|it| it as f32 * step);
        let Rect { min, max } = self.viewport;
        for x in lines(min.x, max.x) {
            self.painter.vline(x, min.y..=max.y, stroke);
        }
        for y in lines(min.y, max.y) {
            self.painter.hline(min.x..=max.x, y, stroke);
        }
    }

    fn paint_comments(&self) {
        for comment in &self.draft.graph().comments {
            let corner = Pos2::from(comment.position.unwrap_or_default());
            let width = comment.size.map_or(320.0, |[width, _]| width - 16.0);
            let text = self.painter.layout(comment.text.clone(), FontId::proportional(15.0), theme::FAINT, width);
            let size = comment.size.map_or(text.size() + vec2(16.0, 12.0), Into::into);
            self.painter.rect_filled(Rect::from_min_size(corner, size), NODE_RADIUS, Color32::from_white_alpha(7));
            self.painter.galley(corner + vec2(8.0, 6.0), text, theme::FAINT);
        }
    }

    fn paint_wires(&self) {
        let cards = &self.draft.deck.cards;
        for &[(source, output), (target, input)] in &self.draft.deck.wires {
            let (source, target) = (&cards[source], &cards[target]);
            let (from, to) = (source.port_position(Side::Output, output), target.port_position(Side::Input, input));
            let reach = vec2((from.distance(to) / 2.0).min((to.x - from.x).abs() / 2.0 + 40.0).min(200.0), 0.0);
            let points = [from, from + reach, to - reach, to];
            if self.viewport.intersects(Rect::from_points(&points)) {
                let stroke = Stroke::new(WIRE_WIDTH.max(0.8 / self.zoom), source.port(Side::Output, output).color());
                self.painter.add(CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke));
            }
        }
    }

    fn paint_box(&self, card: &Card) {
        let header = card.rect().with_max_y(card.rect().top() + HEADER_HEIGHT * 1.4);
        self.painter.rect_filled(card.rect(), 0, theme::RAISED);
        self.painter.rect_filled(header, 0, card.color);
        if self.zoom >= MIN_TITLE_ZOOM {
            let (painter, start) = (self.painter.with_clip_rect(header), header.left_center() + vec2(8.0, 0.0));
            painter.text(start, Align2::LEFT_CENTER, &card.title, FontId::proportional(24.0), ink(card.color));
        }
    }

    /// The outlines of a node that is running, selected or wrong, and its note.
    fn paint_marks(&self, card: &Card) {
        let outline = |gap: f32, width: f32, color: Color32| {
            let (rect, stroke) = (card.rect().expand(gap), Stroke::new(width / self.zoom.min(1.0).sqrt(), color));
            self.painter.rect_stroke(rect, f32::from(NODE_RADIUS) + gap, stroke, StrokeKind::Outside);
        };
        let glow = self.trace.glow(card.id);
        if glow > 0.0 {
            outline(0.0, 7.0, theme::RUNNING.gamma_multiply(0.25 * glow));
            outline(0.0, 2.5, theme::RUNNING.gamma_multiply(glow));
        }
        if card.has_error() {
            outline(0.0, 2.0, theme::ERROR);
        }
        if self.draft.selection.contains(&card.id) {
            outline(if card.has_error() || glow > 0.0 { 3.0 } else { 0.0 }, 2.0, theme::ACCENT);
        }
        let node = self.draft.deck.index(card.id).map(|index| &self.draft.graph().nodes[index]);
        if let Some(node) = node.filter(|node| !node.comment.is_empty()) {
            let corner = card.rect().left_top() - vec2(0.0, 6.0);
            self.painter.text(corner, Align2::LEFT_BOTTOM, &node.comment, FontId::proportional(13.5), theme::FAINT);
        }
    }
}

/// The colour of text that can be read on a background.
pub fn ink(background: Color32) -> Color32 {
    if background.intensity() > 0.62 { Color32::BLACK } else { Color32::WHITE }
}
