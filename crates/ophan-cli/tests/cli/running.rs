//! A game that goes on playing while a test talks to it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Instant;
use std::{io, thread};

use crate::{TIME_LIMIT, command};

pub struct Running {
    child: Child,
    /// Those of standard output and standard error, in the order of writing.
    lines: Receiver<String>,
}

impl Running {
    /// Plays the project in `folder` headless, with its console open.
    pub fn play(folder: &Path, flags: &[&str]) -> Self {
        let (reader, writer) = io::pipe().unwrap();
        let mut play = command(folder, &[&["play", ".", "--headless", "--console"], flags].concat());
        let child = play.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = sync_channel(0);
        thread::spawn(move || BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|it| sender.send(it)));
        Self { child, lines }
    }

    #[cfg(unix)]
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn type_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// The next line that contains `text`.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let start = Instant::now();
        let next = || self.lines.recv_timeout(TIME_LIMIT.checked_sub(start.elapsed())?).ok();
        let found = std::iter::from_fn(next).find(|line| line.contains(text));
        found.unwrap_or_else(|| panic!("the game has not said {text:?}"))
    }

    /// Waits for its end, and gives its exit code.
    pub fn end(mut self) -> Option<i32> {
        self.lines.iter().for_each(drop);
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
