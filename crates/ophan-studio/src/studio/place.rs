//! The places in files that messages point at.

use crate::studio::files::Kind;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub path: String,
    /// Counted from one, as is the column. Zero means the file as a whole.
    pub line: u32,
    pub column: u32,
}

impl Place {
    pub fn file(path: &str) -> Self {
        Self { path: path.into(), line: 0, column: 0 }
    }

    /// Reads the `FILE:LINE:COL` that a message starts with, or that a line of a stack ends with.
    pub fn of(message: &str) -> Option<Self> {
        let line = message.lines().next()?.trim();
        let of_mod = line.strip_prefix("mod ").and_then(|rest| rest.split_once(": ")).map(|(_, cause)| cause);
        let line = of_mod.unwrap_or(line);
        let in_stack = line.strip_prefix("in ").and_then(|frame| frame.split_once(" at "));
        let mut parts = in_stack.map_or(line, |(_, place)| place).split(':');
        let path = parts.next().filter(|path| Kind::of(path).is_source())?;
        let mut numbers = parts.map_while(|part| part.parse().ok()).fuse();
        Some(Self { path: path.into(), line: numbers.next().unwrap_or(0), column: numbers.next().unwrap_or(0) })
    }

    /// Without a column, it is where the line's text starts.
    pub fn byte_in(&self, text: &str) -> usize {
        let start: usize = text.split_inclusive('\n').take(self.line.saturating_sub(1) as usize).map(str::len).sum();
        let line = text[start..].lines().next().unwrap_or_default();
        start
            + match self.column.checked_sub(1) {
                Some(column) => line.char_indices().nth(column as usize).map_or(line.len(), |(byte, _)| byte),
                None => line.len() - line.trim_start().len(),
            }
    }
}
