//! Input files: replaying one, and recording one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ophan::{DiskLoader, Loader};

use super::InputEvent;
use crate::LoadError;
use crate::project::{Document, check_format_version};

/// The events of an input file that are still to come.
#[derive(Default)]
pub(super) struct Replay {
    pub seed: Option<u64>,
    /// Each with its frame. The next one is last.
    events: Vec<(u64, InputEvent)>,
}

impl Replay {
    pub fn open(path: &Path) -> Result<Self, LoadError> {
        let name = path.to_string_lossy();
        let bytes = DiskLoader::default().read(&name);
        let bytes = bytes.map_err(|reason| LoadError::new(format!("{name}: cannot read it: {reason}")))?;
        let document = Document::new(&name, bytes);

        let (mut replay, mut offset) = (Self::default(), 0);
        for line in document.text().split_inclusive('\n') {
            let words: Vec<_> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
            replay.add_line(&words).map_err(|message| document.error(offset, message))?;
            offset += line.len();
        }
        replay.events.sort_by_key(|&(frame, _)| frame);
        replay.events.reverse();
        Ok(replay)
    }

    fn add_line(&mut self, words: &[&str]) -> Result<(), String> {
        match *words {
            [] => {}
            [word, version] if word.eq_ignore_ascii_case("version") => {
                check_format_version(whole(version).filter(|&version| version > 0).ok_or_else(|| malformed(words))?)?;
            }
            [word, ref rest @ ..] if word.eq_ignore_ascii_case("seed") => {
                let seed = whole(&rest.join(" ")).ok_or_else(|| malformed(words))?;
                if let Some(earlier) = self.seed.replace(seed).filter(|&earlier| earlier != seed) {
                    return Err(format!("an earlier line has `seed {earlier}`"));
                }
            }
            [frame, action, ref operands @ ..] => {
                let not_a_frame =
                    || format!("`{frame:.40}` is not a frame: frames are whole numbers that count from 1");
                let frame = whole(frame).filter(|&frame| frame > 0).ok_or_else(not_a_frame)?;
                self.events.push((frame, InputEvent::parse(action, operands)?.ok_or_else(|| malformed(words))?));
            }
            [_] => return Err(malformed(words)),
        }
        Ok(())
    }

    /// Takes the events up to and including those of `frame`.
    pub fn take(&mut self, frame: u64) -> impl Iterator<Item = InputEvent> {
        std::iter::from_fn(move || self.events.pop_if(|(due, _)| *due <= frame)).map(|(_, event)| event)
    }
}

/// A whole number, which may be written `60.0`.
fn whole(word: &str) -> Option<u64> {
    let (digits, fraction) = word.split_once('.').unwrap_or((word, ""));
    digits.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
}

fn malformed(words: &[&str]) -> String {
    let forms = "`FRAME press KEY`, `FRAME release KEY`, `FRAME axis NAME VALUE`, `FRAME mouse X Y DX DY` or `seed N`";
    format!("cannot read `{:.60}`; a line is {forms}", words.join(" ").escape_debug().to_string())
}

/// An input file that is being written. Nothing is held back, so it is whole even if the game is killed.
pub(super) struct Recorder {
    path: PathBuf,
    file: File,
    /// Up to the end of the last frame that was written.
    length: u64,
}

impl Recorder {
    pub fn create(path: &Path, seed: u64, replayed: Option<&Path>) -> Result<Self, String> {
        let real = |path: &Path| fs::canonicalize(path).ok();
        if real(path).is_some_and(|recorded| Some(recorded) == replayed.and_then(real)) {
            return Err(cannot_record(path, io::Error::other("it is the file that is being replayed")));
        }
        let file = File::create(path).map_err(|error| cannot_record(path, error))?;
        let mut recorder = Self { path: path.to_owned(), file, length: 0 };
        recorder.append(&format!("seed {seed}\n")).map(|()| recorder)
    }

    pub fn write(&mut self, frame: u64, events: &[InputEvent]) -> Result<(), String> {
        self.append(&events.iter().map(|event| format!("{frame} {event}\n")).collect::<String>())
    }

    fn append(&mut self, lines: &str) -> Result<(), String> {
        if let Err(error) = self.file.write_all(lines.as_bytes()) {
            // A line that was cut short would replay as something else: `F1` for `F12`.
            let _ = self.file.set_len(self.length);
            return Err(cannot_record(&self.path, error));
        }
        self.length += lines.len() as u64;
        Ok(())
    }
}

fn cannot_record(path: &Path, error: io::Error) -> String {
    format!("{}: cannot record to it: {error}", path.display())
}
