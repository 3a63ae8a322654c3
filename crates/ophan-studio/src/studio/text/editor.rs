//! The script editor: coloured text with line numbers, and its problems underlined and listed.

use std::sync::Arc;

use eframe::egui::text::{CCursor, CCursorRange, LayoutJob};
use eframe::egui::{
    Align, Align2, Button, Color32, Event, FontId, Frame, Galley, Id, Key, Margin, Panel, Rect, RichText, ScrollArea,
    Stroke, TextBuffer, TextEdit, TextFormat, Ui, pos2, vec2,
};
use ophan_game::{Entry, Level};

use super::{Token, tokens};
use crate::studio::files::{Document, Kind};
use crate::studio::place::Place;
use crate::studio::theme;

/// Typing is one step to undo until it pauses for this many seconds.
const TYPING_PAUSE: f64 = 1.0;
const FONT: FontId = FontId::monospace(13.0);
const GUTTER_WIDTH: i8 = 52;

#[derive(Default)]
pub struct TextEditor {
    /// The byte that the cursor is to go to.
    destination: Option<usize>,
    /// When the last key was typed, and the revision that it made.
    last_typed: Option<(f64, u64)>,
    /// The text as it was last laid out, and the scale of the screen then.
    layout: Option<(Arc<Galley>, f32)>,
}

impl TextEditor {
    /// That of the widget which edits the file at `path`.
    pub fn id(path: &str) -> Id {
        Id::new(("text", path))
    }

    pub fn go_to_byte(&mut self, byte: usize) {
        self.destination = Some(byte);
    }

    pub fn go_to(&mut self, text: &str, place: &Place) {
        self.go_to_byte(place.byte_in(text));
    }

    /// When a key was last typed.
    pub fn typed_at(&self) -> Option<f64> {
        self.last_typed.map(|(time, _)| time)
    }

    /// Returns the place of a problem in another file, if one was clicked.
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, problems: &[Entry]) -> Option<Place> {
        let clicked = list_problems(ui, problems);
        let (here, elsewhere) = match clicked {
            Some(place) if place.path == document.path() => (Some(place), None),
            elsewhere => (None, elsewhere),
        };
        here.inspect(|place| self.go_to(document.text(), place));
        ui.painter().rect_filled(ui.available_rect_before_wrap(), 0, theme::WELL);
        let size = ui.available_size();
        ScrollArea::both().auto_shrink(false).show(ui, |ui| self.show_text(ui, document, problems, size));
        elsewhere
    }

    fn show_text(&mut self, ui: &mut Ui, document: &mut Document, problems: &[Entry], size: eframe::egui::Vec2) {
        let (id, kind) = (Self::id(document.path()), document.kind());
        let mut text = document.text().to_owned();
        let destination = self.destination.take().map(|byte| cursor_at(&text, byte));
        if let Some(cursor) = destination {
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::one(cursor)));
            TextEdit::store_state(ui.ctx(), id, state);
        }
        if ui.memory(|memory| memory.has_focus(id)) {
            keep_indentation(ui, id, &text);
        }

        // The font atlas is rebuilt when the scale changes or it fills up, and older layouts are no good then.
        let atlas = ui.pixels_per_point() + ui.fonts(|fonts| fonts.font_atlas_fill_ratio());
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _wrap_width: f32| {
            self.layout.take_if(|(galley, made_for)| galley.text() != text.as_str() || *made_for != atlas);
            let lay_out = || (ui.fonts_mut(|fonts| fonts.layout_job(highlight(kind, text.as_str()))), atlas);
            self.layout.get_or_insert_with(lay_out).0.clone()
        };
        let output = TextEdit::multiline(&mut text)
            .id(id)
            .code_editor()
            .font(FONT)
            .frame(Frame::new().inner_margin(Margin { left: GUTTER_WIDTH, ..Margin::same(6) }))
            .desired_width(f32::INFINITY)
            .desired_rows((size.y / ui.fonts_mut(|fonts| fonts.row_height(&FONT))).max(2.0) as usize - 1)
            .layouter(&mut layouter)
            .show(ui);
        let (galley, origin) = (&output.galley, output.galley_pos.to_vec2());
        ui.expand_to_include_x(origin.x + galley.size().x + 6.0);
        theme::name(ui, id, document.path());

        if let Some(cursor) = destination {
            ui.memory_mut(|memory| memory.request_focus(id));
            ui.scroll_to_rect(galley.pos_from_cursor(cursor).translate(origin).expand(60.0), None::<Align>);
        }
        for (line, row) in (1..).zip(&galley.rows) {
            let corner = pos2(origin.x - 14.0, origin.y + row.pos.y);
            if ui.clip_rect().y_range().expand(row.size.y).contains(corner.y) {
                ui.painter().text(corner, Align2::RIGHT_TOP, line, FONT, theme::FAINT);
            }
        }
        for problem in problems {
            let Some(place) = Place::of(problem.text()).filter(|place| place.path == document.path()) else { continue };
            let start = place.byte_in(&text);
            let length = tokens(kind, &text[start..]).next().map_or(0, |(_, piece)| piece.trim_end().len());
            let [from, to] = [start, start + length].map(|byte| galley.pos_from_cursor(cursor_at(&text, byte)));
            let marked = Rect::from_min_size(from.min, vec2((to.left() - from.left()).max(8.0), from.height()));
            underline(ui, marked.translate(origin), problem);
        }

        if output.response.changed() {
            let now = ui.input(|input| input.time);
            let goes_on = |(time, revision)| revision == document.revision() && now - time < TYPING_PAUSE;
            let continues_last = self.last_typed.is_some_and(goes_on);
            let revision = document.revision();
            document.edit(text.replace("\r\n", "\n"), continues_last);
            if document.revision() != revision {
                self.last_typed = Some((now, document.revision()));
            }
        }
    }
}

pub fn highlight(kind: Kind, text: &str) -> LayoutJob {
    let mut job = LayoutJob::default();
    for (token, piece) in tokens(kind, text) {
        let color = match token {
            Token::Comment => Color32::from_rgb(120, 132, 148),
            Token::String => Color32::from_rgb(160, 206, 132),
            Token::Number => Color32::from_rgb(232, 168, 112),
            Token::Keyword => Color32::from_rgb(198, 146, 234),
            Token::Type => Color32::from_rgb(232, 200, 128),
            Token::Function => Color32::from_rgb(116, 180, 244),
            Token::Plain => theme::TEXT,
        };
        job.append(piece, 0.0, TextFormat::simple(FONT, color));
    }
    if text.is_empty() {
        job.append("", 0.0, TextFormat::simple(FONT, theme::TEXT));
    }
    job
}

fn cursor_at(text: &str, byte: usize) -> CCursor {
    CCursor::new(text[..text.floor_char_boundary(byte)].chars().count())
}

/// Makes Enter start the new line as far in as the one that it ends.
fn keep_indentation(ui: &Ui, id: Id, text: &str) {
    let is_enter = |event: &Event| matches!(event, Event::Key { key: Key::Enter, pressed: true, .. });
    let Some(index) = ui.input(|input| input.events.iter().position(is_enter)) else { return };
    let Some(range) = TextEdit::load_state(ui.ctx(), id).and_then(|state| state.cursor.char_range()) else { return };
    let before: String = text.chars().take(range.sorted_cursors()[0].index.into()).collect();
    let line = before.rsplit('\n').next().unwrap_or_default();
    let indentation = line[..line.len() - line.trim_start().len()].to_owned();
    ui.input_mut(|input| input.events.insert(index + 1, Event::Text(indentation)));
}

fn underline(ui: &Ui, rect: Rect, problem: &Entry) {
    let color = theme::level_color(problem.level());
    let wave = (0..=(rect.width() / 2.0) as u16).map(|step| vec2(f32::from(step) * 2.0, f32::from(step % 2) * 2.0));
    ui.painter()
        .line(wave.map(|offset| rect.left_bottom() + offset - vec2(0.0, 1.0)).collect(), Stroke::new(1.0, color));
    let line = Rect::from_x_y_ranges(ui.clip_rect().x_range(), rect.y_range());
    ui.painter().rect_filled(line, 0, color.gamma_multiply(0.08));
}

/// Returns the place of the one that was clicked.
fn list_problems(ui: &mut Ui, problems: &[Entry]) -> Option<Place> {
    let mut clicked = None;
    let height = 20.0 * problems.len().clamp(1, 5) as f32 + 10.0;
    Panel::bottom(ui.id().with("problems")).exact_size(height).resizable(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        if problems.is_empty() {
            ui.weak("No problems");
        }
        ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            for problem in problems {
                let summary = problem.text().lines().next().unwrap_or_default();
                let level = if problem.level() == Level::Error { Level::Error } else { Level::Warning };
                let button = Button::new(RichText::new(summary).color(theme::level_color(level))).frame(false);
                if ui.add(button.truncate()).on_hover_text(problem.text()).clicked() {
                    clicked = Place::of(problem.text());
                }
            }
        });
    });
    clicked
}
