//! Breakpoints. They are kept by file and line, and are placed again whenever their file is compiled.

use std::cell::Cell;
use std::rc::Rc;

use ophan::Position;
use ophan::debug::Frame;
use ophan::erased::read;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::files::{FileKey, Files};
use crate::stop::evaluate;
use crate::wire::{Answer, Wire};

/// What the editor asks for. It may send an empty text for one that it leaves out.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Wish {
    line: u32,
    condition: Option<String>,
    hit_condition: Option<String>,
    log_message: Option<String>,
}

/// The line that a breakpoint is on, or why it is on none.
type Placement = Result<u32, &'static str>;

pub(crate) struct Breakpoint {
    pub id: u32,
    file: FileKey,
    wish: Wish,
    placement: Cell<Placement>,
    hits: Cell<u64>,
}

#[derive(Default)]
pub(crate) struct Breakpoints {
    all: Vec<Rc<Breakpoint>>,
    last_id: u32,
    /// The program is still loading, so a file that has not been compiled is expected to be.
    pub is_loading: bool,
}

impl Breakpoints {
    /// Replaces those of a file, and describes the new ones.
    pub fn set(&mut self, file: &FileKey, wishes: Vec<Wish>, files: &Files) -> Vec<Value> {
        self.all.retain(|breakpoint| breakpoint.file != *file);
        let start = self.all.len();
        for mut wish in wishes {
            wish.line = wish.line.saturating_add(files.line_shift);
            for text in [&mut wish.condition, &mut wish.hit_condition, &mut wish.log_message] {
                text.take_if(|text| text.trim().is_empty());
            }
            self.last_id += 1;
            let placement = Cell::new(self.place(file, &wish, files));
            self.all.push(Rc::new(Breakpoint {
                id: self.last_id,
                file: file.clone(),
                wish,
                placement,
                hits: 0.into(),
            }));
        }
        self.all[start..].iter().map(|breakpoint| breakpoint.describe(files)).collect()
    }

    /// Places them all again, and tells the editor of those that have moved.
    pub fn update(&self, files: &Files, wire: &Wire) {
        for breakpoint in &self.all {
            let placement = self.place(&breakpoint.file, &breakpoint.wish, files);
            if breakpoint.placement.replace(placement) != placement {
                wire.event("breakpoint", json!({ "reason": "changed", "breakpoint": breakpoint.describe(files) }));
            }
        }
    }

    pub fn at(&self, position: &Position, files: &Files) -> Vec<Rc<Breakpoint>> {
        let on_line = self.all.iter().filter(|breakpoint| breakpoint.placement.get() == Ok(position.line));
        on_line.filter(|breakpoint| files.key(&position.file) == Some(&breakpoint.file)).cloned().collect()
    }

    /// One on a line without code moves down to the next that has some.
    fn place(&self, file: &FileKey, wish: &Wish, files: &Files) -> Placement {
        if wish.hit_condition.as_ref().is_some_and(|test| passes(test, 0).is_none()) {
            return Err("A hit count is a number, perhaps after >, >=, <, <= or %");
        }
        match files.lines(file) {
            Some(lines) => {
                let next = lines.get(lines.partition_point(|&line| line < wish.line));
                next.copied().ok_or("There is no code on this line or after it")
            }
            None if self.is_loading && file.exists() => Ok(wish.line),
            None => Err("The program has not compiled this file as AngelScript"),
        }
    }
}

impl Breakpoint {
    fn describe(&self, files: &Files) -> Value {
        let placement = self.placement.get();
        let line = placement.unwrap_or(self.wish.line) - files.line_shift;
        let mut description = json!({ "id": self.id, "verified": placement.is_ok(), "line": line });
        if let Err(reason) = placement {
            description["message"] = reason.into();
        }
        description
    }

    /// Its line has been reached. A condition that fails stops there, where it can be mended.
    pub fn should_stop(&self, frame: &Frame, wire: &Wire) -> bool {
        match self.wish.condition.as_ref().map_or(Ok(true), |condition| holds(condition, frame)) {
            Ok(true) => self.hits.set(self.hits.get() + 1),
            Ok(false) => return false,
            Err(problem) => {
                wire.say("stderr", &format!("{}: the breakpoint's condition failed: {problem}", frame.position()));
                return true;
            }
        }
        let is_due = self.wish.hit_condition.as_ref().is_none_or(|test| passes(test, self.hits.get()) == Some(true));
        if let Some(message) = self.wish.log_message.as_ref().filter(|_| is_due) {
            wire.say("console", &interpolate(message, frame));
        }
        is_due && self.wish.log_message.is_none()
    }
}

fn holds(condition: &str, frame: &Frame) -> Answer<bool> {
    let result = evaluate(frame, condition)?;
    read(result.value().view()).map_err(|_| format!("expected `bool`, found `{}`", result.type_name()))
}

/// `None` if `test` is not a test of a count.
fn passes(test: &str, hits: u64) -> Option<bool> {
    let (operator, count) = test.split_at(test.find(|letter: char| letter.is_ascii_digit())?);
    let count: u64 = count.trim().parse().ok()?;
    match operator.trim() {
        "" | "=" | "==" => Some(hits == count),
        ">" => Some(hits > count),
        ">=" => Some(hits >= count),
        "<" => Some(hits < count),
        "<=" => Some(hits <= count),
        "%" => Some(hits.checked_rem(count)? == 0),
        _ => None,
    }
}

/// Puts its value in the place of each `{expression}`.
fn interpolate(mut message: &str, frame: &Frame) -> String {
    let mut text = String::new();
    while let Some((before, (expression, after))) =
        message.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    {
        text += before;
        text += &match evaluate(frame, expression) {
            Ok(result) => read(result.value().view()).unwrap_or_else(|_| result.to_string()),
            Err(problem) => format!("<{problem}>"),
        };
        message = after;
    }
    text + message
}
