//! The console that drops down over a game, and the errors that show over it meanwhile.

use std::collections::VecDeque;

use eframe::egui::{
    Align, Color32, Frame, Key, Label, Layout, RichText, ScrollArea, TextEdit, TextStyle, Ui, UiBuilder,
};
use ophan_game::{Entry, Level};

const MAX_LINES: usize = 2000;
const MAX_LINE_BYTES: usize = 1000;
const MAX_ERRORS: usize = 3;
const ERROR_LINES: usize = 4;
const SHARE_OF_HEIGHT: f32 = 0.45;

#[derive(Default)]
pub struct Console {
    pub is_open: bool,
    lines: VecDeque<(Color32, String)>,
    /// The first since the last reload, as later ones often follow from those.
    errors: Vec<String>,
    typed: String,
    history: Vec<String>,
    /// How far back in that the arrow keys have gone.
    recalled: usize,
}

impl Console {
    pub fn add(&mut self, entry: &Entry) {
        let color = match entry.level() {
            Level::Error => Color32::from_rgb(255, 125, 115),
            Level::Warning => Color32::from_rgb(255, 210, 110),
            Level::Notice => Color32::from_gray(150),
            _ => Color32::from_gray(230),
        };
        let lines = || entry.text().lines().map(|line| &line[..line.floor_char_boundary(MAX_LINE_BYTES)]);
        self.lines.extend(lines().map(|line| (color, line.to_owned())));
        self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES));
        if entry.level() == Level::Error && self.errors.len() < MAX_ERRORS && !self.is_open {
            self.errors.push(lines().take(ERROR_LINES).collect::<Vec<_>>().join("\n    "));
        }
    }

    pub fn clear_errors(&mut self) {
        self.errors.clear();
    }

    /// Returns a line that was entered.
    pub fn show(&mut self, ui: &mut Ui) -> Option<String> {
        let area = ui.max_rect();
        if self.is_open {
            self.errors.clear();
            let top = area.with_max_y(area.top() + area.height() * SHARE_OF_HEIGHT);
            ui.painter().rect_filled(top, 0.0, Color32::from_black_alpha(225));
            let layout = UiBuilder::new().max_rect(top.shrink(8.0)).layout(Layout::bottom_up(Align::LEFT));
            return self.show_open(&mut ui.new_child(layout));
        } else if !self.errors.is_empty() {
            self.show_errors(
                &mut ui.new_child(UiBuilder::new().max_rect(area.shrink(12.0)).layout(Layout::bottom_up(Align::LEFT))),
            );
        }
        None
    }

    fn show_errors(&self, ui: &mut Ui) {
        let advice = "Save a fix to go on. The ` key opens the console.";
        for text in [advice].into_iter().chain(self.errors.iter().rev().map(String::as_str)) {
            let fill = if text == advice {
                Color32::from_black_alpha(200)
            } else {
                Color32::from_rgba_unmultiplied(130, 20, 20, 235)
            };
            Frame::new().fill(fill).corner_radius(4).inner_margin(8).show(ui, |ui| {
                ui.add(Label::new(RichText::new(text).monospace().size(14.0).color(Color32::WHITE)).selectable(false));
            });
        }
    }

    fn show_open(&mut self, ui: &mut Ui) -> Option<String> {
        self.recall(ui);
        let field =
            TextEdit::singleline(&mut self.typed).code_editor().hint_text("A command or an expression; try help");
        let field = ui.add(field.desired_width(f32::INFINITY));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        ui.with_layout(Layout::top_down(Align::LEFT), |ui| {
            let (list, height) = (
                ScrollArea::both().auto_shrink(false).stick_to_bottom(true),
                ui.text_style_height(&TextStyle::Monospace),
            );
            list.show_rows(ui, height, self.lines.len(), |ui, rows| {
                for (color, line) in self.lines.range(rows) {
                    ui.add(Label::new(RichText::new(line).monospace().color(*color)).extend());
                }
            });
        });
        let line = is_entered.then(|| std::mem::take(&mut self.typed)).filter(|line| !line.trim().is_empty())?;
        self.add(&Entry::new(Level::Notice, format!("> {line}")));
        self.history.push(line.clone());
        self.recalled = 0;
        Some(line)
    }

    fn recall(&mut self, ui: &Ui) {
        let [up, down] =
            [Key::ArrowUp, Key::ArrowDown].map(|key| usize::from(ui.input(|input| input.key_pressed(key))));
        let recalled = (self.recalled + up).saturating_sub(down).min(self.history.len());
        if std::mem::replace(&mut self.recalled, recalled) != recalled {
            self.typed = self.history.get(self.history.len() - recalled).cloned().unwrap_or_default();
        }
    }
}
