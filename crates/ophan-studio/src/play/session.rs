//! Joins a game to the devices, and keeps it in step with the wall clock.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use eframe::egui::{Context, Ui};
use ophan_game::{Ending, Entry, Game, GameBuilder, LoadError};

use super::console::Console;
use super::controls::Controls;
use super::gamepads::Gamepads;
use super::hud;
use super::speaker::Speaker;
use crate::render::Viewport;

/// The most frames of one fixed step that one picture makes up for.
const MAX_STEPS_BEHIND: f64 = 4.0;
/// A frame that is this close to a fixed step counts as one, or a screen's jitter would make for none and two in turn.
const SNAP: f64 = 0.15;

/// A game that is being played, with its console, its input and its sound.
pub struct Session {
    game: Game,
    said: Rc<RefCell<Vec<Entry>>>,
    untaken: Vec<Entry>,
    viewport: Viewport,
    console: Console,
    controls: Controls,
    gamepads: Gamepads,
    speaker: Speaker,
    is_paused: bool,
    /// Each frame is exactly one fixed step.
    is_repeatable: bool,
    is_replaying: bool,
    last_frame: u64,
    /// The time on the wall that has been played up to.
    played_until: Option<f64>,
}

impl Session {
    /// Loads the project in `folder`, which is reloaded as it is saved.
    pub fn load(builder: GameBuilder, folder: &Path) -> Result<Self, LoadError> {
        let said = Rc::<RefCell<Vec<Entry>>>::default();
        let console = said.clone();
        Ok(Self {
            game: builder.watch(true).console(move |entry| console.borrow_mut().push(entry.clone())).load(folder)?,
            said,
            untaken: Vec::new(),
            viewport: Viewport::default(),
            console: Console::default(),
            controls: Controls::default(),
            gamepads: Gamepads::default(),
            speaker: Speaker::default(),
            is_paused: false,
            is_repeatable: false,
            is_replaying: false,
            last_frame: u64::MAX,
            played_until: None,
        })
    }

    /// Makes each frame exactly one fixed step, as a recording needs. A game that `is_replaying` takes no other input.
    pub fn keep_repeatable(&mut self, is_replaying: bool) {
        (self.is_repeatable, self.is_replaying) = (true, is_replaying);
    }

    /// Plays no frame after this one.
    pub fn stop_after(&mut self, frame: u64) {
        self.last_frame = frame;
    }

    /// Whether that frame has been played.
    pub fn is_at_end(&self) -> bool {
        self.game.host().clock().frame() >= self.last_frame || self.game.wants_to_quit()
    }

    pub(super) fn take_all_input(&mut self) {
        self.controls.is_alone = true;
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn game_mut(&mut self) -> &mut Game {
        &mut self.game
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn pause(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Whether the keys were the game's when it was last shown.
    pub fn has_input(&self) -> bool {
        self.controls.has_input
    }

    /// Plays one frame of one fixed step.
    pub fn step(&mut self) {
        self.play(None);
    }

    /// Plays the time that has passed since the last call, unless it is paused.
    pub fn frame(&mut self, context: &Context) {
        let (now, step) = (context.input(|input| input.time), self.game.host().clock().fixed_delta_time());
        let Some(since) = self.played_until.replace(now).filter(|_| !self.is_paused).map(|then| now - then) else {
            return if !self.is_paused {
                context.request_repaint()
            };
        };
        context.request_repaint();
        if !self.is_replaying {
            self.gamepads.poll().into_iter().for_each(|event| self.game.feed(event));
        }
        if self.is_repeatable {
            let behind = (since / step).min(MAX_STEPS_BEHIND);
            let due = (behind + SNAP).floor();
            (0..due as u32).for_each(|_| self.play(None));
            self.played_until = Some(now - (behind - due) * step);
        } else if since > 0.0 {
            self.play(((since / step - 1.0).abs() > SNAP).then(|| Duration::from_secs_f64(since)));
        }
    }

    fn play(&mut self, elapsed: Option<Duration>) {
        if self.is_at_end() {
            return;
        }
        let reloads = self.game.watcher().recompile_count();
        match elapsed {
            Some(elapsed) => self.game.advance(elapsed),
            None => self.game.step(),
        }
        if self.game.watcher().recompile_count() != reloads {
            self.console.clear_errors();
        }
        self.speaker.play(&self.game.audio_samples());
        self.hear();
    }

    fn hear(&mut self) {
        let said = self.said.take();
        said.iter().for_each(|entry| self.console.add(entry));
        self.untaken.extend(said);
    }

    /// Draws the game in the whole of `ui`, where it gets all input while it is hovered or has the focus.
    pub fn show(&mut self, ui: &mut Ui) {
        self.listen(ui);
        self.draw(ui);
    }

    pub(super) fn listen(&mut self, ui: &mut Ui) {
        let locks_cursor = self.game.is_cursor_locked() && !self.is_paused && !self.is_replaying;
        let events = self.controls.read(ui, &mut self.console.is_open, locks_cursor);
        events.into_iter().filter(|_| !self.is_replaying).for_each(|event| self.game.feed(event));
    }

    pub(super) fn draw(&mut self, ui: &mut Ui) {
        self.viewport.show(ui, &self.game, None);
        hud::paint(ui, &self.game.drawings());
        self.hear();
        if let Some(line) = self.console.show(ui) {
            self.game.run_command(&line);
        }
    }

    /// What the game has said since the last time.
    pub fn take_entries(&mut self) -> Vec<Entry> {
        self.hear();
        std::mem::take(&mut self.untaken)
    }

    /// Ends the game, and returns its last words too.
    pub fn finish(self) -> (Vec<Entry>, Ending) {
        let ending = self.game.finish();
        ([self.untaken, self.said.take()].concat(), ending)
    }
}
