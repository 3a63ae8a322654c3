//! Standard output and standard error, neither of which may make the command panic.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::rc::Rc;

use crate::exit;

const BUFFER_BYTES: usize = 64 << 10;

/// Standard output, buffered unless it is a terminal. Clones share the buffer.
///
/// If it cannot be written the process ends, since a script could catch any error and go on printing for ever.
#[derive(Clone)]
pub struct Output(Rc<RefCell<BufWriter<io::Stdout>>>);

impl Output {
    pub fn new() -> Self {
        // With no buffer of ours, the standard library's passes on each line.
        let capacity = if io::stdout().is_terminal() { 0 } else { BUFFER_BYTES };
        Self(Rc::new(RefCell::new(BufWriter::with_capacity(capacity, io::stdout()))))
    }

    pub fn put(&self, bytes: &[u8]) {
        self.0.borrow_mut().write_all(bytes).unwrap_or_else(|error| give_up(&error));
    }

    /// Passes on all that has been put.
    pub fn send(&self) {
        self.0.borrow_mut().flush().unwrap_or_else(|error| give_up(&error));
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

fn give_up(error: &io::Error) -> ! {
    // A reader such as `head` has had all that it wants.
    if error.kind() == ErrorKind::BrokenPipe {
        std::process::exit(exit::SUCCESS.into());
    }
    complain(format_args!("error: cannot write the output: {error}"));
    std::process::exit(exit::CANNOT_WRITE.into())
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn complain(message: impl Display) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}
