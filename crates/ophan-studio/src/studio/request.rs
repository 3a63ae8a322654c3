//! What panels, bars and keys ask for, and how it is done once the frame is drawn.

use eframe::egui::{Context, ViewportCommand};
use ophan_game::{Entry, Id, Level, NO_ENTITY};

use crate::studio::Studio;
use crate::studio::dialog::{Dialog, Question};
use crate::studio::dock::Pane;
use crate::studio::editor::Model;
use crate::studio::files::{Document, Kind, file_name, stem};
use crate::studio::place::Place;
use crate::studio::playing::Run;
use crate::studio::scene::{Change, live};
use crate::studio::templates::{Template, identifier};

pub enum Request {
    Open(Place),
    OpenAsText(Place),
    AskToCreate(&'static Template),
    Create(&'static Template, String),
    AskToRename(String),
    Rename(String, String),
    /// A file, or for none the studio.
    AskToClose(Option<String>),
    Close {
        path: Option<String>,
        saves: bool,
    },
    /// The dialog.
    Dismiss,
    Save,
    Settle(String, Settlement),
    Undo,
    Redo,
    Change(Id, Change),
    Play {
        in_window: bool,
    },
    Pause,
    Step,
    Stop,
    Command(String),
    ResetLayout,
}

/// A way out when a document and its file have parted ways.
#[derive(Clone, Copy)]
pub enum Settlement {
    TakeTheirs,
    KeepMine,
    SaveCopy,
    Forget,
}

impl Studio {
    /// The reason for a failure goes to the dialog that asked, or else to the status bar.
    pub(super) fn serve(&mut self, context: &Context, request: Request) {
        let is_answer =
            matches!(request, Request::Create(..) | Request::Rename(..) | Request::Close { .. } | Request::Dismiss);
        let is_small = matches!(request, Request::Change(..));
        match (self.perform(context, request), &mut self.dialog) {
            (Ok(()), dialog) => drop(dialog.take_if(|_| is_answer)),
            (Err(reason), Some(dialog)) if is_answer => dialog.error = Some(reason),
            (Err(reason), _) if is_small => self.status = Some(Entry::new(Level::Error, reason)),
            (Err(reason), _) => self.report(Level::Error, reason),
        }
        context.request_repaint();
    }

    fn perform(&mut self, context: &Context, request: Request) -> Result<(), String> {
        match request {
            Request::Open(place) => self.open_file(&place, false)?,
            Request::OpenAsText(place) => self.open_file(&place, true)?,
            Request::AskToCreate(template) => self.dialog = Some(Dialog::new(Question::Create(template))),
            Request::Create(template, name) => self.create(template, &name)?,
            Request::AskToRename(path) => self.dialog = Some(Dialog::new(Question::Rename(path))),
            Request::Rename(from, to) => self.rename(&from, &to)?,
            Request::AskToClose(path) => self.ask_to_close(context, path),
            Request::Close { path, saves } => {
                self.desk.project.save(|document| saves && path.as_ref().is_none_or(|path| path == document.path()))?;
                self.close(context, path);
            }
            Request::Dismiss => {}
            Request::Save => {
                self.desk.project.save(|_| true)?;
                self.status = Some(Entry::new(Level::Notice, "All files are saved"));
            }
            Request::Settle(path, settlement) => self.settle(context, path, settlement)?,
            Request::Undo => self.travel(Document::undo),
            Request::Redo => self.travel(Document::redo),
            Request::Change(id, change) => self.change(id, change)?,
            Request::Play { in_window } => self.play(in_window)?,
            Request::Pause => self.desk.run.iter_mut().for_each(Run::toggle_pause),
            Request::Step => self.desk.run.iter_mut().for_each(Run::step),
            Request::Stop => self.stop(),
            Request::Command(line) => self.desk.run.iter_mut().for_each(|run| run.command(&line)),
            Request::ResetLayout => self.dock.reset(),
        }
        Ok(())
    }

    pub(super) fn report(&mut self, level: Level, text: String) {
        self.desk.console.add(self.status.insert(Entry::new(level, text)));
    }

    fn reveal(&mut self, pane: Pane) {
        self.dock.reveal(&pane);
        self.desk.activate(&pane);
    }

    /// A scene opens in the viewport, unless a line of it is meant.
    pub(super) fn open_file(&mut self, place: &Place, as_text: bool) -> Result<(), String> {
        let editor = self.desk.project.editor(&place.path)?;
        editor.shows_text = as_text || matches!(editor.model, Model::Broken(_));
        editor.go_to(place);
        self.desk.explorer.selected = place.path.clone();
        if Kind::of(&place.path) != Kind::Scene || as_text || place.line > 0 {
            self.reveal(Pane::Document(place.path.clone()));
            return Ok(());
        }
        if let Some(left) = self.desk.scene.replace(place.path.clone()).filter(|left| *left != place.path) {
            self.desk.selected = NO_ENTITY;
            if !self.dock.has(&left) && self.desk.project.unsaved().all(|path| path != left) {
                self.desk.project.close(&left);
            }
        }
        self.reveal(Pane::Viewport);
        Ok(())
    }

    fn create(&mut self, template: &Template, name: &str) -> Result<(), String> {
        if name.is_empty() {
            return Err("The file needs a name".into());
        }
        let path = template.path(name);
        self.desk.project.folder.create(&path, (template.text)(&identifier(stem(&path))))?;
        self.desk.project.scan()?;
        self.desk.project.refresh(None);
        self.open_file(&Place::file(&path), false)
    }

    fn rename(&mut self, from: &str, to: &str) -> Result<(), String> {
        let extension = &file_name(from)[stem(from).len()..];
        let to = if Kind::of(to) == Kind::Other && !to.ends_with(extension) {
            format!("{to}{extension}")
        } else {
            to.into()
        };
        if from == to {
            return Ok(());
        } else if Kind::of(from) != Kind::of(&to) {
            return Err(format!("That would make it another kind of file; its name must end in `{extension}`"));
        }
        let failures = self.desk.project.rename(from, &to)?;
        self.dock.rename(from, &to);
        let active = if let Pane::Document(path) = &mut self.desk.active { Some(path) } else { None };
        let held =
            [self.desk.scene.as_mut(), self.desk.in_hand.as_mut(), Some(&mut self.desk.explorer.selected), active];
        held.into_iter().flatten().filter(|path| *path == from).for_each(|path| path.clone_from(&to));
        for reason in failures {
            self.report(Level::Warning, format!("{reason}; it may still refer to `{from}`"));
        }
        Ok(())
    }

    /// The scene in the viewport stays open when the tab of its text closes.
    pub(super) fn ask_to_close(&mut self, context: &Context, closing: Option<String>) {
        let is_closing = |path: &&str| closing.as_ref().is_none_or(|it| it == path && closing != self.desk.scene);
        let paths = Vec::from_iter(self.desk.project.unsaved().filter(is_closing).map(String::from));
        if paths.is_empty() {
            self.close(context, closing);
        } else {
            self.dialog = Some(Dialog::new(Question::Unsaved { paths, closing }));
        }
    }

    /// Closes the window without a question, and leaves unsaved work beside its files. If it cannot, it asks after all.
    pub fn leave(&mut self, context: &Context) {
        self.desk.project.commit();
        if self.desk.project.leave_copies() { self.close(context, None) } else { self.ask_to_close(context, None) }
    }

    fn close(&mut self, context: &Context, path: Option<String>) {
        let Some(path) = path else {
            self.stop();
            self.is_closing = true;
            return context.send_viewport_cmd(ViewportCommand::Close);
        };
        self.dock.close(&path);
        if self.desk.scene.as_ref() != Some(&path) {
            self.desk.project.close(&path);
        }
    }

    fn settle(&mut self, context: &Context, path: String, settlement: Settlement) -> Result<(), String> {
        let project = &mut self.desk.project;
        project.commit();
        match settlement {
            Settlement::TakeTheirs => project.editor(&path)?.document.take_theirs(),
            Settlement::KeepMine => {
                project.editor(&path)?.document.keep_mine();
                project.save(|document| document.path() == path)?;
            }
            Settlement::SaveCopy => {
                let copy = project.editors.get(&path).map(|editor| project.save_copy(&editor.document)).transpose()?;
                project.scan()?;
                self.settle(context, path, Settlement::Forget)?;
                copy.map_or(Ok(()), |copy| self.open_file(&Place::file(&copy), false))?;
            }
            Settlement::Forget => {
                self.desk.scene.take_if(|scene| *scene == path);
                self.close(context, Some(path));
            }
        }
        Ok(())
    }

    /// Goes a step back or forth in the history of the file in hand.
    fn travel(&mut self, step: fn(&mut Document) -> Option<usize>) {
        self.desk.project.commit();
        let Some(editor) = self.desk.in_hand.as_ref().and_then(|it| self.desk.project.editors.get_mut(it)) else {
            return;
        };
        let is_text = editor.shows_text || !matches!(editor.model, Model::Graph(_) | Model::Scene(_));
        if let Some(byte) = step(&mut editor.document).filter(|_| is_text) {
            editor.text.go_to_byte(byte);
        }
    }

    fn change(&mut self, id: Id, change: Change) -> Result<(), String> {
        let selected = match (&mut self.desk.run, &self.desk.scene) {
            (Some(run), _) => live::apply(run.game_mut(), id, change)?,
            (None, Some(path)) => match &mut self.desk.project.editor(path)?.model {
                Model::Scene(draft) => draft.apply(id, change)?,
                _ => return Ok(()),
            },
            (None, None) => return Ok(()),
        };
        // A field that is left by a click on another entity changes the first, and the click still counts.
        if selected != id {
            self.desk.selected = selected;
        }
        Ok(())
    }

    /// The game reads the folder, so all is saved first. A file that was deleted there stays deleted.
    fn play(&mut self, in_window: bool) -> Result<(), String> {
        self.stop();
        self.desk.project.save(Document::is_on_disk)?;
        self.desk.console.clear();
        self.desk.costs = Default::default();
        match Run::start(self.desk.project.folder.root(), in_window) {
            Ok(run) => {
                (self.desk.run, self.selected_before_play) = (Some(run), self.desk.selected);
                if !in_window {
                    self.reveal(Pane::Game);
                }
            }
            Err(error) => {
                error.entries().iter().for_each(|entry| self.desk.console.add(entry));
                self.dock.reveal(&Pane::Console);
                self.status = Some(Entry::new(Level::Error, "The game cannot start. Click an error to go to it."));
            }
        }
        Ok(())
    }

    fn stop(&mut self) {
        let Some(run) = self.desk.run.take() else { return };
        run.finish().iter().for_each(|entry| self.desk.console.add(entry));
        self.desk.selected = self.selected_before_play;
        if self.desk.active == Pane::Game {
            let document = self.desk.in_hand.clone().filter(|path| self.dock.has(path));
            self.reveal(document.map_or(Pane::Viewport, Pane::Document));
        }
    }
}
