//! The Console panel: what the game and the studio have said, and a line for commands.

use std::collections::VecDeque;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    Align2, CursorIcon, Frame, Key, Margin, Modifiers, Panel, RichText, ScrollArea, Sense, TextEdit, TextStyle, Ui,
    WidgetInfo, WidgetType, vec2,
};
use ophan_game::{Entry, Level};

use crate::studio::place::Place;
use crate::studio::request::Request;
use crate::studio::{theme, widgets};

const MAX_LINES: usize = 10_000;
const MAX_LINE_CHARACTERS: usize = 1000;
const LINE_HEIGHT: f32 = 18.0;
const FILTERS: [(Level, &str); 3] = [(Level::Info, "Info"), (Level::Warning, "Warnings"), (Level::Error, "Errors")];

#[derive(Default)]
pub struct Console {
    lines: VecDeque<Line>,
    hidden: Vec<Level>,
    query: String,
    command: String,
    history: Vec<String>,
    /// How far back in the history the command is.
    recalled: usize,
}

struct Line {
    level: Level,
    text: String,
    is_first_of_entry: bool,
    /// How many times in a row it was said.
    count: usize,
    place: Option<Place>,
}

impl Console {
    pub fn clear(&mut self) {
        self.lines.clear();
    }

    pub fn add(&mut self, entry: &Entry) {
        let level = entry.level();
        let is_repeat = |last: &&mut Line| last.is_first_of_entry && last.level == level && last.text == entry.text();
        if let Some(last) = self.lines.back_mut().filter(is_repeat) {
            last.count += 1;
            return;
        }
        let place_of = |text| Place::of(text).filter(|_| level != Level::Info);
        for (index, text) in entry.text().lines().enumerate() {
            let place = place_of(text).or_else(|| place_of(entry.text()));
            let text = text.chars().take(MAX_LINE_CHARACTERS).collect();
            self.lines.push_back(Line { level, text, is_first_of_entry: index == 0, count: 1, place });
        }
        self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES));
    }

    pub fn show(&mut self, ui: &mut Ui, is_playing: bool, requests: &mut Vec<Request>) {
        ui.horizontal(|ui| self.show_filters(ui));
        let frame = Frame::new().inner_margin(Margin { top: 4, ..Margin::ZERO });
        let bottom = Panel::bottom(ui.id().with("command")).frame(frame).show_separator_line(false);
        bottom.show(ui, |ui| ui.add_enabled_ui(is_playing, |ui| self.show_command(ui, requests)));

        let is_shown = |line: &&Line| !self.hidden.contains(&line.level) && widgets::matches(&self.query, &line.text);
        let lines: Vec<_> = self.lines.iter().filter(is_shown).collect();
        ui.spacing_mut().item_spacing.y = 0.0;
        let list = ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).min_scrolled_height(0.0);
        list.show_rows(ui, LINE_HEIGHT, lines.len(), |ui, visible| {
            requests.extend(lines[visible].iter().filter_map(|line| line.show(ui)).map(Request::Open));
        });
    }

    fn show_filters(&mut self, ui: &mut Ui) {
        if ui.button("Clear").clicked() {
            self.clear();
        }
        ui.spacing_mut().item_spacing.x = 12.0;
        for (level, name) in FILTERS {
            let entries = self.lines.iter().filter(|line| line.level == level && line.is_first_of_entry);
            let label = RichText::new(format!("{name} {}", entries.map(|line| line.count).sum::<usize>()));
            let mut is_shown = !self.hidden.contains(&level);
            if ui.checkbox(&mut is_shown, label.color(theme::level_color(level))).changed() {
                self.hidden.retain(|&other| other != level);
                self.hidden.extend((!is_shown).then_some(level));
            }
        }
        widgets::search(ui, "Filter", &mut self.query, ui.available_width().min(220.0));
    }

    fn show_command(&mut self, ui: &mut Ui, requests: &mut Vec<Request>) {
        let id = ui.id().with("line");
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let [up, down] = [Key::ArrowUp, Key::ArrowDown]
            .map(|key| has_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        if up || down {
            self.recalled = (self.recalled + usize::from(up)).saturating_sub(down.into()).min(self.history.len());
            self.command = self.history.get(self.history.len() - self.recalled).cloned().unwrap_or_default();
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(self.command.chars().count()))));
            TextEdit::store_state(ui.ctx(), id, state);
        }
        let hint =
            if ui.is_enabled() { "A command, or AngelScript. Try help" } else { "Commands run while the game plays" };
        let field = TextEdit::singleline(&mut self.command).id(id).font(TextStyle::Monospace).hint_text(hint);
        let response = ui.add(field.desired_width(f32::INFINITY));
        theme::name(ui, id, "Command");
        if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !self.command.trim().is_empty() {
            self.recalled = 0;
            self.history.push(self.command.clone());
            requests.push(Request::Command(std::mem::take(&mut self.command)));
            response.request_focus();
        }
    }
}

impl Line {
    /// Returns its place if it was clicked.
    fn show(&self, ui: &mut Ui) -> Option<Place> {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), LINE_HEIGHT), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, &self.text));
        if response.hovered() && self.place.is_some() {
            ui.painter().rect_filled(rect, 3, theme::RAISED);
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }
        let (font, color) = (TextStyle::Monospace.resolve(ui.style()), theme::level_color(self.level));
        let start = rect.left_center() + vec2(if self.is_first_of_entry { 4.0 } else { 28.0 }, 0.0);
        let text = ui.painter().text(start, Align2::LEFT_CENTER, &self.text, font.clone(), color);
        if self.count > 1 {
            let after = text.right_center() + vec2(10.0, 0.0);
            ui.painter().text(after, Align2::LEFT_CENTER, format!("×{}", self.count), font, theme::FAINT);
        }
        response.context_menu(|ui| {
            if ui.button("Copy").clicked() {
                ui.ctx().copy_text(self.text.clone());
            }
        });
        let response = if text.right() > rect.right() { response.on_hover_text(&self.text) } else { response };
        self.place.clone().filter(|_| response.clicked())
    }
}
