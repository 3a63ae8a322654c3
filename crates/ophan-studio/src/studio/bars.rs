//! What is around the dock: the toolbar and its keys, the warnings about files, and the status line.

use eframe::egui::{
    Align, Button, Frame, Key, KeyboardShortcut, Label, Layout, Margin, Modifiers, Panel, RichText, Ui, UiBuilder, vec2,
};

use crate::studio::files::{Conflict, Document, Kind};
use crate::studio::request::{Request, Settlement};
use crate::studio::{Studio, theme};

const SAVE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::S);
const UNDO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Z);
const REDO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z);
const OTHER_REDO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Y);
const PLAY: KeyboardShortcut = KeyboardShortcut::new(Modifiers::NONE, Key::F5);
const TRANSPORT_WIDTH: f32 = 330.0;

impl Studio {
    pub(super) fn take_shortcuts(&mut self, ui: &Ui) {
        let pressed = |shortcut| ui.input_mut(|input| input.consume_shortcut(&shortcut));
        let field = self.focused_field(ui.ctx());
        let request = if pressed(SAVE) {
            Request::Save
        } else if pressed(PLAY) {
            if self.desk.run.is_some() { Request::Stop } else { Request::Play { in_window: false } }
        } else if field.is_some() {
            // A small field has an undo of its own.
            return;
        } else if pressed(REDO) || pressed(OTHER_REDO) {
            Request::Redo
        } else if pressed(UNDO) {
            Request::Undo
        } else {
            return;
        };
        // Leaving a field makes it hand over what was typed.
        field.into_iter().for_each(|field| ui.memory_mut(|memory| memory.surrender_focus(field)));
        self.shortcut = Some(request);
    }

    pub(super) fn show_bars(&mut self, ui: &mut Ui) {
        let frame = |height| Frame::new().fill(theme::CHROME).inner_margin(Margin::symmetric(8, height));
        Panel::top("toolbar").frame(frame(6)).show(ui, |ui| ui.horizontal(|ui| self.show_toolbar(ui)));
        Panel::bottom("status").frame(frame(2)).show_separator_line(false).show(ui, |ui| {
            let (text, color) = match (&self.status, &self.desk.run) {
                (Some(entry), _) => {
                    (entry.text().lines().next().unwrap_or_default().into(), theme::level_color(entry.level()))
                }
                (None, Some(_)) => ("Playing. Changes to entities last until you stop.".into(), theme::RUNNING),
                (None, None) => (self.desk.project.folder.root().display().to_string(), theme::FAINT),
            };
            ui.horizontal(|ui| ui.add(Label::new(RichText::new(text).size(12.5).color(color)).truncate()));
        });
        for document in self.desk.project.editors.values().map(|editor| &editor.document) {
            let Some((text, choices)) = trouble(document) else { continue };
            let frame = frame(5).fill(theme::WARNING.gamma_multiply(0.2));
            Panel::top(eframe::egui::Id::new(("trouble", document.path()))).frame(frame).show(ui, |ui| {
                ui.horizontal_wrapped(|ui| {
                    ui.colored_label(theme::WARNING, text);
                    let chosen = choices.into_iter().filter(|(label, _)| ui.button(*label).clicked());
                    self.desk
                        .requests
                        .extend(chosen.map(|(_, choice)| Request::Settle(document.path().into(), choice)));
                });
            });
        }
    }

    fn show_toolbar(&mut self, ui: &mut Ui) {
        let (desk, bar) = (&mut self.desk, ui.max_rect());
        let editor = desk.in_hand.as_ref().and_then(|path| desk.project.editors.get(path));
        let can_undo = editor.is_some_and(|it| it.has_uncommitted_edits() || it.document.history().can_undo());
        let can_redo = editor.is_some_and(|it| it.document.history().can_redo());
        let (is_playing, is_paused) = (desk.run.is_some(), desk.run.as_ref().is_some_and(|run| run.is_paused()));
        let mut offer = |ui: &mut Ui, button: Button, is_enabled: bool, tip: &str, request: Request| {
            desk.requests.extend(ui.add_enabled(is_enabled, button).on_hover_text(tip).clicked().then_some(request));
        };
        let [save, undo, redo] = [SAVE, UNDO, REDO].map(|shortcut| ui.ctx().format_shortcut(&shortcut));
        let file = desk.in_hand.as_deref().unwrap_or_default();
        offer(ui, Button::new("Save"), true, &format!("Save all files ({save})"), Request::Save);
        offer(ui, Button::new("Undo"), can_undo, &format!("In {file} ({undo})"), Request::Undo);
        offer(ui, Button::new("Redo"), can_redo, &format!("In {file} ({redo})"), Request::Redo);

        let middle = bar.with_min_x(ui.cursor().left().max(bar.center().x - TRANSPORT_WIDTH / 2.0));
        ui.scope_builder(UiBuilder::new().max_rect(middle), |ui| {
            let wide = |text: RichText| Button::new(text).min_size(vec2(72.0, 0.0));
            if is_playing {
                let stop = wide(RichText::new("⏹ Stop").color(theme::ERROR));
                offer(ui, stop, true, "End the game (F5)", Request::Stop);
            } else {
                let play = wide(RichText::new("▶ Play").color(theme::RUNNING));
                offer(ui, play, true, "Save all files, and play (F5)", Request::Play { in_window: false });
            }
            offer(ui, wide("⏸ Pause".into()).selected(is_paused), is_playing, "Pause, or go on", Request::Pause);
            offer(ui, wide("⏭ Step".into()), is_playing, "Play one frame, and pause", Request::Step);
            let in_window = Request::Play { in_window: true };
            offer(
                ui,
                Button::new("Play in window"),
                !is_playing,
                "Save all files, and play in a new window",
                in_window,
            );
        });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let reset = Button::new("Reset layout").frame_when_inactive(false);
            offer(ui, reset, true, "Put the panels back where they started", Request::ResetLayout);
        });
    }
}

/// What has happened to a document's file, and what can be done about it.
fn trouble(document: &Document) -> Option<(String, Vec<(&'static str, Settlement)>)> {
    let path = document.path();
    let (theirs, copy) = (("Load from disk", Settlement::TakeTheirs), ("Save mine as a copy", Settlement::SaveCopy));
    Some(match document.conflict() {
        Some(Conflict::Changed(contents)) if is_readable(document.kind(), &contents.text) => (
            format!("{path} has changed on disk, and has unsaved changes here."),
            vec![theirs, ("Overwrite with mine", Settlement::KeepMine), copy],
        ),
        Some(Conflict::Changed(_)) => {
            (format!("{path} has changed on disk and cannot be read, so it is not overwritten."), vec![theirs, copy])
        }
        Some(Conflict::Unreadable(reason)) => {
            (format!("{reason}. It is not overwritten."), vec![copy, ("Discard mine", Settlement::Forget)])
        }
        None if document.is_on_disk() => return None,
        None => (
            format!("{path} is no longer on disk."),
            vec![("Save it again", Settlement::KeepMine), ("Close it", Settlement::Forget)],
        ),
    })
}

fn is_readable(kind: Kind, text: &str) -> bool {
    match kind {
        Kind::Graph => ophan_graph::Graph::from_json(text).is_ok(),
        Kind::Scene | Kind::Settings => toml_edit::Document::parse(text).is_ok(),
        _ => true,
    }
}
