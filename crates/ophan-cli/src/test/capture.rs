//! Keeps what a test prints, to be shown if it fails.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

/// How much of what one test prints is kept.
const LONGEST_OUTPUT: usize = 1 << 20;

/// What one test prints. Clones share it.
#[derive(Clone, Default)]
pub struct Capture(Rc<RefCell<Vec<u8>>>);

impl Capture {
    pub fn put(&self, bytes: &[u8]) {
        let mut kept = self.0.borrow_mut();
        let room = (LONGEST_OUTPUT + 1).saturating_sub(kept.len());
        kept.extend(&bytes[..bytes.len().min(room)]);
    }

    pub fn text(&self) -> String {
        let kept = self.0.borrow();
        let rest = if kept.len() > LONGEST_OUTPUT { "\n(the rest of the output is left out)\n" } else { "" };
        format!("{}{rest}", String::from_utf8_lossy(&kept))
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.put(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
