//! Input files: replaying one, and recording one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ophan::{DiskLoader, Loader};

use super::InputEvent;
use crate::LoadError;
use crate::project::Document;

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
            [word, ref rest @ ..] if word.eq_ignore_ascii_case("seed") => {
                let seed = rest.join(" ").parse().map_err(|_| malformed(words))?;
                if let Some(earlier) = self.seed.replace(seed).filter(|&earlier| earlier != seed) {
                    return Err(format!("an earlier line has `seed {earlier}`"));
                }
            }
            [frame, action, ref operands @ ..] => {
                let not_a_frame =
                    || format!("`{frame:.40}` is not a frame: frames are whole numbers that count from 1");
                let frame = frame.parse().ok().filter(|&frame| frame > 0).ok_or_else(not_a_frame)?;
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

fn malformed(words: &[&str]) -> String {
    let forms = "`FRAME press KEY`, `FRAME release KEY`, `FRAME axis NAME VALUE`, `FRAME mouse X Y DX DY` or `seed N`";
    format!("cannot read `{:.60}`; a line is {forms}", words.join(" ").escape_debug().to_string())
}

/// An input file that is being written. Nothing is held back, so it is whole even if the game is killed.
pub(super) struct Recorder {
    path: PathBuf,
    file: File,
}

impl Recorder {
    pub fn create(path: &Path, seed: u64, replayed: Option<&Path>) -> Result<Self, String> {
        let real = |path: &Path| fs::canonicalize(path).ok();
        if real(path).is_some_and(|recorded| Some(recorded) == replayed.and_then(real)) {
            return Err(cannot_record(path, io::Error::other("it is the file that is being replayed")));
        }
        let begun = File::create(path).and_then(|mut file| writeln!(file, "seed {seed}").map(|()| file));
        Ok(Self { path: path.to_owned(), file: begun.map_err(|error| cannot_record(path, error))? })
    }

    pub fn write(&mut self, frame: u64, events: &[InputEvent]) -> Result<(), String> {
        let lines: String = events.iter().map(|event| format!("{frame} {event}\n")).collect();
        self.file.write_all(lines.as_bytes()).map_err(|error| cannot_record(&self.path, error))
    }
}

fn cannot_record(path: &Path, error: io::Error) -> String {
    format!("{}: cannot record to it: {error}", path.display())
}
