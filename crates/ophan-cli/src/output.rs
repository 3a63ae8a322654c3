//! Standard output and standard error, neither of which may make the command panic.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::rc::Rc;

use crate::exit;

const BUFFER_BYTES: usize = 64 << 10;

/// Standard output, buffered unless it is a terminal. Clones share the buffer.
#[derive(Clone)]
pub struct Output(Rc<Shared>);

struct Shared {
    /// Or the exit code that its failure calls for.
    writer: RefCell<Result<BufWriter<io::Stdout>, u8>>,
    is_failure_fatal: bool,
}

impl Output {
    /// If it cannot be written the process ends, since a script could catch any error and go on printing for ever.
    pub fn new() -> Self {
        Self::open(true)
    }

    /// For a command that has something to save. It watches [`Self::failure`], and ends itself.
    pub fn watched() -> Self {
        Self::open(false)
    }

    fn open(is_failure_fatal: bool) -> Self {
        // With no buffer of ours, the standard library's passes on each line.
        let capacity = if io::stdout().is_terminal() { 0 } else { BUFFER_BYTES };
        let writer = RefCell::new(Ok(BufWriter::with_capacity(capacity, io::stdout())));
        Self(Rc::new(Shared { writer, is_failure_fatal }))
    }

    /// The exit code to end with, once it can no longer be written.
    pub fn failure(&self) -> Option<u8> {
        self.0.writer.borrow().as_ref().err().copied()
    }

    pub fn put(&self, bytes: &[u8]) {
        self.attempt(|writer| writer.write_all(bytes));
    }

    /// Passes on all that has been put.
    pub fn send(&self) {
        self.attempt(Write::flush);
    }

    fn attempt(&self, act: impl FnOnce(&mut BufWriter<io::Stdout>) -> io::Result<()>) {
        let mut writer = self.0.writer.borrow_mut();
        if let Ok(Err(error)) = writer.as_mut().map(act) {
            let code = report(&error);
            if self.0.is_failure_fatal {
                std::process::exit(code.into());
            }
            *writer = Err(code);
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.put(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.send();
        Ok(())
    }
}

/// Says what is wrong with the output, and gives the exit code for that.
fn report(error: &io::Error) -> u8 {
    // A reader such as `head` has had all that it wants.
    if error.kind() == ErrorKind::BrokenPipe {
        return exit::SUCCESS;
    }
    complain(format_args!("error: cannot write the output: {error}"));
    exit::CANNOT_WRITE
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn complain(message: impl Display) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}
