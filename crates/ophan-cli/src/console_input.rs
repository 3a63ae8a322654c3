//! The lines that are typed at a headless game's console.

use std::io::{self, BufRead, IsTerminal};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;
use std::time::Duration;

/// How long the first frame's end waits for piped input, which a short game would otherwise outrun.
const FIRST_WAIT: Duration = Duration::from_millis(250);
/// How long it then waits for the line after one that has come.
const NEXT_WAIT: Duration = Duration::from_millis(20);
const QUEUED_LINES: usize = 1024;

pub struct ConsoleInput {
    lines: Receiver<String>,
    patience: Duration,
}

impl ConsoleInput {
    /// Reads standard input on a thread of its own, so that the game never waits for a line.
    pub fn start() -> Self {
        let (sender, lines) = sync_channel(QUEUED_LINES);
        thread::spawn(move || {
            let mut lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Self { lines, patience: if io::stdin().is_terminal() { Duration::ZERO } else { FIRST_WAIT } }
    }

    /// The lines that have come since the last time.
    pub fn take(&mut self) -> Vec<String> {
        let mut patience = std::mem::take(&mut self.patience);
        let next = || {
            let line = self.lines.recv_timeout(patience).ok();
            patience = patience.min(NEXT_WAIT);
            line
        };
        std::iter::from_fn(next).take(QUEUED_LINES).collect()
    }
}
