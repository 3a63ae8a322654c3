//! The questions that must be answered before anything else is done.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Align, Button, Context, Id, Key, Layout, Modal, RichText, TextEdit, Ui};

use crate::studio::files::{folder_of, stem};
use crate::studio::request::Request;
use crate::studio::templates::Template;
use crate::studio::theme;

pub struct Dialog {
    question: Question,
    typed: String,
    is_new: bool,
    /// Why the last answer did not work.
    pub error: Option<String>,
}

pub enum Question {
    Create(&'static Template),
    Rename(String),
    /// What to do with unsaved files before one closes, or for none the studio.
    Unsaved {
        paths: Vec<String>,
        closing: Option<String>,
    },
}

impl Dialog {
    pub fn new(question: Question) -> Self {
        let typed = if let Question::Rename(path) = &question { path.clone() } else { String::new() };
        Self { question, typed, is_new: true, error: None }
    }

    /// Returns the answer, once there is one.
    pub fn show(&mut self, context: &Context) -> Option<Request> {
        let modal =
            Modal::new(Id::new("dialog")).frame(eframe::egui::Frame::popup(&context.global_style()).inner_margin(16));
        let shown = modal.show(context, |ui| {
            ui.set_width(380.0);
            ui.spacing_mut().item_spacing.y = 8.0;
            let answers = self.show_question(ui);
            self.error.iter().for_each(|error| drop(ui.colored_label(theme::ERROR, error)));
            let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
            let buttons = |ui: &mut Ui| {
                let answers = answers.into_iter().chain([("Cancel", Request::Dismiss)]).enumerate();
                let is_chosen = |(index, (label, _)): &(usize, (&str, Request))| {
                    ui.add(Button::new(*label).selected(*index == 0)).clicked() || (*index == 0 && is_entered)
                };
                answers.filter(is_chosen).last().map(|(_, (_, answer))| answer)
            };
            ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), buttons).inner).inner
        });
        let is_dismissed = shown.should_close();
        shown.inner.or(is_dismissed.then_some(Request::Dismiss))
    }

    /// Returns the answers, of which Enter gives the first.
    fn show_question(&mut self, ui: &mut Ui) -> Vec<(&'static str, Request)> {
        let title = |ui: &mut Ui, text: &str| ui.label(RichText::new(text).size(16.0).strong());
        match &self.question {
            &Question::Create(template) => {
                title(ui, &format!("New {}", template.title));
                let name = self.show_field(ui);
                ui.weak(template.path(if name.is_empty() { "NAME" } else { &name }));
                vec![("Create", Request::Create(template, name))]
            }
            Question::Rename(from) => {
                let from = from.clone();
                title(ui, "Rename file");
                let to = self.show_field(ui);
                ui.weak("Its metadata moves with it, and the files that refer to it are updated.");
                vec![("Rename", Request::Rename(from, to))]
            }
            Question::Unsaved { paths, closing } => {
                title(ui, "Save your changes?");
                ui.label(paths.join("\n"));
                let close = |saves| Request::Close { path: closing.clone(), saves };
                vec![("Save and close", close(true)), ("Discard changes", close(false))]
            }
        }
    }

    /// The field starts with the part of a path selected that is most likely to change.
    fn show_field(&mut self, ui: &mut Ui) -> String {
        let id = Id::new("file name");
        if std::mem::take(&mut self.is_new) {
            let start = folder_of(&self.typed).chars().count();
            let range = CCursorRange::two(CCursor::new(start), CCursor::new(start + stem(&self.typed).chars().count()));
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            state.cursor.set_char_range(Some(range));
            TextEdit::store_state(ui.ctx(), id, state);
        }
        if !ui.memory(|memory| memory.has_focus(id)) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        ui.add(TextEdit::singleline(&mut self.typed).id(id).desired_width(f32::INFINITY).margin(5));
        theme::name(ui, id, "File name");
        self.typed.trim().replace('\\', "/")
    }
}
