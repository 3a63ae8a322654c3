//! The studio: dockable panels in which a project's scenes, graphs and scripts are edited and played.
//!
//! Every open file is a text with a history ([`files`]). A graph or a scene is a model that is read from its text and
//! written back when a gesture ends ([`editor`]). Panels draw what is on the [`Desk`], and what they cannot do alone
//! they leave as a [`Request`].

mod bars;
mod desk;
mod dialog;
mod dock;
mod editor;
mod files;
mod graph;
mod panels;
mod place;
mod playing;
mod project;
mod request;
mod scene;
mod templates;
mod text;
mod theme;
mod widgets;
mod window;
mod workbench;

use std::path::Path;
use std::time::Duration;

use eframe::egui::{CentralPanel, Context, Frame, Ui, ViewportCommand};
use ophan_game::{Entry, Game, GameBuilder, Id, Level, LoadError, NO_ENTITY};

use self::desk::Desk;
use self::dialog::Dialog;
use self::dock::Dock;
use self::place::Place;
use self::project::Project;
use self::request::Request;
use self::scene::SceneViewport;
use self::text::TextEditor;
use crate::render::Viewport;

/// Scripts are checked when typing has paused for this many seconds.
const TYPING_PAUSE: f64 = 0.3;
/// The folder is looked at this many seconds apart, and as many more for each so many files.
const SCAN_INTERVAL: f64 = 0.5;
const FILES_A_SECOND: f64 = 2000.0;

/// An open project, and the panels that show it.
pub struct Studio {
    desk: Desk,
    dock: Dock,
    dialog: Option<Dialog>,
    /// What a key has asked for. It waits for the panels, in case one has a field to hand over.
    shortcut: Option<Request>,
    /// What the status line says until the next click.
    status: Option<Entry>,
    selected_before_play: Id,
    next_scan: f64,
    is_styled: bool,
    /// Whether any unsaved work has been asked about.
    is_closing: bool,
}

impl Studio {
    /// Opens the project in `folder` at its first scene. Its files may be broken, as long as it has a manifest.
    pub fn open(folder: &Path) -> Result<Self, LoadError> {
        let project = Project::open(folder)?;
        let scene = project.first_scene();
        let mut studio = Self {
            desk: Desk::new(project, SceneViewport::new(Viewport::default())),
            dock: Dock::default(),
            dialog: None,
            shortcut: None,
            status: None,
            selected_before_play: NO_ENTITY,
            next_scan: 0.0,
            is_styled: false,
            is_closing: false,
        };
        if let Some(Err(reason)) = scene.map(|path| studio.open_file(&Place::file(&path), false)) {
            studio.report(Level::Error, reason);
        }
        Ok(studio)
    }

    /// Opens the file at a project path, as a double click on it does.
    pub fn open_path(&mut self, path: &str) -> Result<(), LoadError> {
        self.open_file(&Place::file(&path.replace('\\', "/")), false).map_err(LoadError::new)
    }

    /// Draws a frame that fills `ui`, and does what it was asked to.
    pub fn show(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        if !std::mem::replace(&mut self.is_styled, true) {
            theme::install(context);
            ui.set_style(context.global_style());
        }
        let (is_pressed, is_down) = ui.input(|input| (input.pointer.any_pressed(), input.pointer.any_down()));
        self.status.take_if(|_| is_pressed);
        self.guard_closing(context);
        if !is_down && !ui.input(|input| input.pointer.any_released()) {
            self.follow_disk(context);
            if self.dialog.is_none() && !self.desk.run.as_ref().is_some_and(|run| run.has_input()) {
                self.take_shortcuts(ui);
            }
        }
        self.follow_texts(context, is_pressed);
        self.follow_game(context);

        self.show_bars(ui);
        CentralPanel::no_frame().frame(Frame::new().fill(theme::CHROME)).show(ui, |ui| {
            ui.add_enabled_ui(self.dialog.is_none(), |ui| self.dock.tree.ui(&mut self.desk, ui));
        });
        let answer = self.dialog.as_mut().and_then(|dialog| dialog.show(context));
        // An entity's edits come first: a click on Save may be what ended them.
        let (changes, others): (Vec<_>, Vec<_>) =
            self.desk.requests.drain(..).partition(|it| matches!(it, Request::Change(..)));
        for request in changes.into_iter().chain(others).chain(answer).chain(self.shortcut.take()) {
            self.serve(context, request);
        }
        if !is_down && self.focused_field(context).is_none() {
            self.desk.project.commit();
        }
    }

    /// The text field that has the keys, unless that is the script editor.
    fn focused_field(&self, context: &Context) -> Option<eframe::egui::Id> {
        let script = self.desk.in_hand.as_deref().map(TextEditor::id);
        context.memory(|memory| memory.focused()).filter(|&id| context.text_edit_focused() && Some(id) != script)
    }

    /// Keeps the window open while there is unsaved work to ask about.
    fn guard_closing(&mut self, context: &Context) {
        if context.input(|input| input.viewport().close_requested()) && !self.is_closing {
            self.ask_to_close(context, None);
            if !self.is_closing {
                context.send_viewport_cmd(ViewportCommand::CancelClose);
                context.send_viewport_cmd(ViewportCommand::Focus);
            }
        }
    }

    fn follow_disk(&mut self, context: &Context) {
        let now = context.input(|input| input.time);
        if now >= self.next_scan {
            match self.desk.project.scan() {
                Ok(true) => self.desk.viewport.forget_models(),
                Ok(false) => {}
                Err(reason) => self.report(Level::Error, reason),
            }
            self.next_scan = now + SCAN_INTERVAL + self.desk.project.listing.len() as f64 / FILES_A_SECOND;
        }
        context.request_repaint_after(Duration::from_secs_f64(self.next_scan - now));
    }

    /// A click ends the wait for typing to pause, since it may edit a model.
    fn follow_texts(&mut self, context: &Context, is_pressed: bool) {
        let typed_at = self.desk.project.editors.values().filter_map(|editor| editor.text.typed_at());
        let wait = typed_at.fold(f64::MIN, f64::max) + TYPING_PAUSE - context.input(|input| input.time);
        if wait > 0.0 && !is_pressed {
            context.request_repaint_after(Duration::from_secs_f64(wait));
        } else {
            self.desk.project.refresh(self.desk.in_hand.as_deref());
        }
    }

    fn follow_game(&mut self, context: &Context) {
        let Some(run) = &mut self.desk.run else { return };
        run.frame(context, &mut self.desk.costs).iter().for_each(|entry| self.desk.console.add(entry));
        if run.is_over() {
            self.desk.requests.push(Request::Stop);
        }
    }
}

/// A game that runs every language.
fn builder() -> GameBuilder {
    Game::builder().language(ophan_lua::language()).language(ophan_js::language())
}
