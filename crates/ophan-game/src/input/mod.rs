//! The state of the keyboard, and input files, which replay it.

mod keys;

pub(crate) use keys::Key;

use crate::LoadError;
use crate::project::Document;

const KEY_COUNT: usize = u8::MAX as usize + 1;

pub(crate) struct Keyboard {
    held: [bool; KEY_COUNT],
    /// The keys that went down in this frame, even if they are up again.
    pressed: [bool; KEY_COUNT],
}

impl Default for Keyboard {
    fn default() -> Self {
        Self { held: [false; _], pressed: [false; _] }
    }
}

impl Keyboard {
    pub fn is_held(&self, key: Key) -> bool {
        self.held[usize::from(key.0)]
    }

    pub fn was_pressed(&self, key: Key) -> bool {
        self.pressed[usize::from(key.0)]
    }

    fn apply(&mut self, event: &Event) {
        let index = usize::from(event.key.0);
        self.pressed[index] |= event.is_press && !self.held[index];
        self.held[index] = event.is_press;
    }
}

struct Event {
    frame: u64,
    key: Key,
    is_press: bool,
}

/// The events of an input file that are still to come.
#[derive(Default)]
pub(crate) struct Replay {
    /// The next one is last.
    events: Vec<Event>,
}

impl Replay {
    pub fn read(document: &Document) -> Result<Self, LoadError> {
        let (mut events, mut offset) = (Vec::new(), 0);
        for line in document.text().split_inclusive('\n') {
            let words: Vec<_> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
            match Line::parse(&words).map_err(|message| document.error(offset, message))? {
                Line::Blank => {}
                Line::Key(event) => events.push(event),
                Line::Unread(what) => document.pass_over(what, offset),
            }
            offset += line.len();
        }
        events.sort_by_key(|event| event.frame);
        events.reverse();
        Ok(Self { events })
    }

    /// Brings `keyboard` to the start of `frame`.
    pub fn advance(&mut self, frame: u64, keyboard: &mut Keyboard) {
        keyboard.pressed.fill(false);
        while let Some(event) = self.events.pop_if(|event| event.frame <= frame) {
            keyboard.apply(&event);
        }
    }
}

enum Line {
    Blank,
    Key(Event),
    /// It belongs to the format, but nothing in this build can see it.
    Unread(&'static str),
}

impl Line {
    fn parse(words: &[&str]) -> Result<Self, String> {
        let is = |word: &str, wanted: &str| word.eq_ignore_ascii_case(wanted);
        let are_numbers = |words: &[&str]| words.iter().all(|word| word.parse().is_ok_and(f32::is_finite));
        let (frame, action, operands) = match *words {
            [] => return Ok(Line::Blank),
            [word, seed] if is(word, "seed") && seed.parse::<u64>().is_ok() => return Ok(Line::Unread("`seed`")),
            [frame, action, ref operands @ ..] if !is(frame, "seed") => (frame, action, operands),
            _ => return Err(malformed(words)),
        };
        let not_a_frame = || format!("`{frame}` is not a frame: frames are whole numbers that count from 1");
        let frame = frame.parse().ok().filter(|&frame| frame > 0).ok_or_else(not_a_frame)?;
        match *operands {
            [name] if is(action, "press") || is(action, "release") => {
                let names_device = |device: &str| name.get(..device.len()).is_some_and(|start| is(start, device));
                if names_device("Mouse") || names_device("Gamepad") {
                    return Ok(Line::Unread("a mouse or gamepad button"));
                }
                Ok(Line::Key(Event { frame, key: Key::named(name)?, is_press: is(action, "press") }))
            }
            [_, value] if is(action, "axis") && are_numbers(&[value]) => Ok(Line::Unread("`axis`")),
            [_, _, _, _] if is(action, "mouse") && are_numbers(operands) => Ok(Line::Unread("`mouse`")),
            _ => Err(malformed(words)),
        }
    }
}

fn malformed(words: &[&str]) -> String {
    let forms = "`FRAME press KEY`, `FRAME release KEY`, `FRAME axis NAME VALUE`, `FRAME mouse X Y DX DY` or `seed N`";
    format!("cannot read `{:.60}`; a line is {forms}", words.join(" ").escape_debug().to_string())
}
