//! Paints the text and the bars that scripts draw on their canvas.

use eframe::egui::{Align2, Color32, FontId, Pos2, Rect, Ui, vec2};
use ophan_game::{Color, Drawing, Vector2};

pub const CANVAS_HEIGHT: f32 = 720.0;
/// Each size takes room among the glyphs, so a script cannot ask for any that it likes.
const TEXT_POINTS: std::ops::RangeInclusive<f32> = 1.0..=256.0;
const MAX_TEXT_BYTES: usize = 16 << 10;
/// The height of a line, in the size of its font.
const LINE_HEIGHT: f32 = 1.15;

pub fn paint(ui: &Ui, drawings: &[Drawing]) {
    let (area, painter) = (ui.max_rect(), ui.painter_at(ui.max_rect()));
    let scale = area.height() / CANVAS_HEIGHT;
    let place = |Vector2 { x, y }| area.min + vec2(x, y) * scale;
    let rect = |at, size: Vector2| Rect::from_two_pos(place(at), place(at) + vec2(size.x, size.y) * scale);
    for drawing in drawings {
        match *drawing {
            Drawing::Text { ref text, position, size, color, .. } => {
                let points = (size * scale / LINE_HEIGHT).round().clamp(*TEXT_POINTS.start(), *TEXT_POINTS.end());
                let write = |at: Pos2, color| {
                    painter.text(
                        at,
                        Align2::LEFT_TOP,
                        &text[..text.floor_char_boundary(MAX_TEXT_BYTES)],
                        FontId::proportional(points),
                        color,
                    );
                };
                // A shadow keeps it legible on any background.
                write(
                    place(position) + vec2(1.0, 1.0) * (points / 20.0).max(1.0),
                    Color32::from_black_alpha((color.a * 150.0) as u8),
                );
                write(place(position), ink(color));
            }
            Drawing::ProgressBar { position, size, value, color, .. } => {
                let whole = rect(position, size);
                let (rounding, filled) = (whole.height() / 4.0, whole.with_max_x(whole.left() + whole.width() * value));
                painter.rect_filled(
                    whole.expand(2.0 * scale),
                    rounding,
                    Color32::from_black_alpha((color.a * 140.0) as u8),
                );
                painter.extend((value > 0.0).then(|| eframe::egui::Shape::rect_filled(filled, rounding, ink(color))));
            }
            Drawing::Rectangle { position, size, color, .. } => {
                painter.extend([eframe::egui::Shape::rect_filled(rect(position, size), 0.0, ink(color))])
            }
            _ => {}
        }
    }
}

fn ink(Color { r, g, b, a }: Color) -> Color32 {
    let [r, g, b, a] = [r, g, b, a].map(|part| (part * 255.0).round() as u8);
    Color32::from_rgba_unmultiplied(r, g, b, a)
}
