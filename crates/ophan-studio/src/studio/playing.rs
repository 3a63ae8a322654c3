//! A game that the studio plays, in its Game panel or in a window of its own, and what it learns from that.

use std::cell::{Ref, RefCell};
use std::path::Path;
use std::rc::Rc;

use eframe::egui::{CentralPanel, Context, Ui, ViewportBuilder, ViewportId};
use ophan_game::{Entry, Game, LoadError};

use crate::play::Session;
use crate::studio::graph::Traces;
use crate::studio::panels::Costs;

pub struct Run {
    session: Session,
    traces: Rc<RefCell<Traces>>,
    has_window: bool,
    is_window_closed: bool,
    /// Whether the Game panel has shown it since its last frame, and before that.
    is_shown: bool,
    was_shown: bool,
}

impl Run {
    pub fn start(folder: &Path, has_window: bool) -> Result<Self, LoadError> {
        let traces = Rc::<RefCell<Traces>>::default();
        let tracer = traces.clone();
        let builder = super::builder().engine(|engine| engine.profile(true));
        let builder = builder.trace_graphs(move |path, event| tracer.borrow_mut().record(path, event));
        let session = Session::load(builder, folder)?;
        Ok(Self { session, traces, has_window, is_window_closed: false, is_shown: false, was_shown: false })
    }

    pub fn game(&self) -> &Game {
        self.session.game()
    }

    pub fn game_mut(&mut self) -> &mut Game {
        self.session.game_mut()
    }

    pub fn traces(&self) -> Ref<'_, Traces> {
        self.traces.borrow()
    }

    pub fn has_window(&self) -> bool {
        self.has_window
    }

    /// Whether the keys are the game's rather than the studio's.
    pub fn has_input(&self) -> bool {
        self.was_shown && self.session.has_input()
    }

    pub fn is_over(&self) -> bool {
        self.is_window_closed || self.game().wants_to_quit()
    }

    pub fn is_paused(&self) -> bool {
        self.session.is_paused()
    }

    pub fn toggle_pause(&mut self) {
        self.session.pause(!self.is_paused());
    }

    pub fn step(&mut self) {
        self.session.pause(true);
        self.session.step();
    }

    pub fn command(&mut self, line: &str) {
        self.game_mut().run_command(line);
    }

    /// Plays on, whether or not the game can be seen. Returns what it has said since the last time.
    pub fn frame(&mut self, context: &Context, costs: &mut Costs) -> Vec<Entry> {
        self.was_shown = std::mem::take(&mut self.is_shown);
        if self.has_window {
            let window = ViewportBuilder::default().with_title(self.game().name()).with_inner_size([1280.0, 720.0]);
            context.show_viewport_immediate(ViewportId::from_hash_of("game"), window, |ui, _| {
                self.is_window_closed |= ui.input(|input| input.viewport().close_requested());
                CentralPanel::no_frame().show(ui, |ui| self.session.show(ui));
            });
        }
        self.session.frame(context);
        let frame = self.game().host().clock().frame();
        if std::mem::replace(&mut self.traces.borrow_mut().frame, frame) != frame
            && let Some(profiler) = self.game().engine().profiler()
        {
            costs.add_frame(profiler.take().files());
        }
        self.session.take_entries()
    }

    pub fn show(&mut self, ui: &mut Ui) {
        self.is_shown = true;
        self.session.show(ui);
    }

    /// Ends the game, and returns its last words.
    pub fn finish(self) -> Vec<Entry> {
        self.session.finish().0
    }
}
