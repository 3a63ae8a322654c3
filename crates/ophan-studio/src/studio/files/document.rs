//! An open file. Graphs and scenes are edited through their text too, so there is one way to undo and one to save.

use super::disk::Contents;
use super::history::History;
use super::{Folder, Kind};

pub struct Document {
    path: String,
    text: String,
    /// What the file held when it was last read or written.
    saved: Contents,
    is_on_disk: bool,
    conflict: Option<Conflict>,
    history: History,
    revision: u64,
}

/// Why a document cannot be saved until its author has made a choice.
pub enum Conflict {
    /// Both it and its file have changed.
    Changed(Contents),
    /// Its file has become something that cannot be read, for this reason.
    Unreadable(String),
}

impl Document {
    pub fn open(folder: &Folder, path: &str) -> Result<Self, String> {
        let saved = folder.read(path)?.ok_or_else(|| format!("{path}: there is no such file"))?;
        let (text, history) = (saved.text.clone(), History::default());
        Ok(Self { path: path.into(), text, saved, is_on_disk: true, conflict: None, history, revision: 1 })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn kind(&self) -> Kind {
        Kind::of(&self.path)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Grows with each change to the text.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn is_on_disk(&self) -> bool {
        self.is_on_disk
    }

    /// Whether closing it would lose anything.
    pub fn is_unsaved(&self) -> bool {
        !self.is_on_disk || self.conflict.is_some() || self.text != self.saved.text
    }

    pub fn conflict(&self) -> Option<&Conflict> {
        self.conflict.as_ref()
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    /// Replaces the text, as a step to undo or as more of the last one.
    pub fn edit(&mut self, text: String, continues_last: bool) {
        if text != self.text {
            let before = std::mem::replace(&mut self.text, text);
            self.history.record(before, &self.text, continues_last);
            self.revision += 1;
        }
    }

    /// Returns where in the text the change ends.
    pub fn undo(&mut self) -> Option<usize> {
        self.history.undo(&mut self.text).inspect(|_| self.revision += 1)
    }

    pub fn redo(&mut self) -> Option<usize> {
        self.history.redo(&mut self.text).inspect(|_| self.revision += 1)
    }

    /// Looks at the file again. What changed there is taken over, as a step to undo, unless there is unsaved work.
    pub fn compare_with_disk(&mut self, folder: &Folder) {
        let found = folder.read(&self.path);
        self.is_on_disk = !matches!(found, Ok(None));
        self.conflict = match found {
            Err(reason) => Some(Conflict::Unreadable(reason)),
            Ok(Some(theirs)) if self.text == self.saved.text || self.text == theirs.text => {
                self.edit(theirs.text.clone(), false);
                self.saved = theirs;
                None
            }
            Ok(theirs) => theirs.filter(|theirs| theirs.text != self.saved.text).map(Conflict::Changed),
        };
    }

    /// Settles a conflict for the file's text. Undo brings the other back.
    pub fn take_theirs(&mut self) {
        self.keep_mine();
        self.edit(self.saved.text.clone(), false);
    }

    /// Settles a conflict for this text, so that the next save replaces the file.
    pub fn keep_mine(&mut self) {
        if let Some(Conflict::Changed(theirs)) = self.conflict.take_if(|it| matches!(it, Conflict::Changed(_))) {
            self.saved = theirs;
        }
    }

    pub fn save(&mut self, folder: &Folder) -> Result<(), String> {
        self.compare_with_disk(folder);
        match &self.conflict {
            Some(Conflict::Changed(_)) => Err(format!("{}: not saved, as it has changed on disk", self.path)),
            Some(Conflict::Unreadable(reason)) => Err(format!("{reason}, so it is not overwritten")),
            None if self.is_unsaved() => {
                let contents = self.saved.with_text(self.text.clone());
                folder.write(&self.path, &contents)?;
                (self.saved, self.is_on_disk) = (contents, true);
                Ok(())
            }
            None => Ok(()),
        }
    }

    /// Follows a change that the studio has made to the file, and makes it to any unsaved work too.
    pub fn follow(&mut self, path: String, rewrite: impl Fn(&str) -> String) {
        self.saved.text = rewrite(&self.saved.text);
        self.edit(rewrite(&self.text), false);
        self.path = path;
        self.revision += 1;
    }
}
