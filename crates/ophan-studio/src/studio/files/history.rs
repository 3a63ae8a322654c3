//! Undo and redo for a text. Each step keeps only the stretch that it changed.

use std::collections::VecDeque;

/// The oldest steps are forgotten once all of them hold more text than this.
const MAX_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct History {
    done: VecDeque<Splice>,
    undone: Vec<Splice>,
}

/// Puts `text` in the place of `length` bytes.
struct Splice {
    start: usize,
    length: usize,
    text: String,
}

impl Splice {
    /// The shortest one that turns `from` into `to`.
    fn between(from: &str, to: &str) -> Self {
        let start = from.floor_char_boundary(from.bytes().zip(to.bytes()).take_while(|(a, b)| a == b).count());
        let (from, to) = (&from[start..], &to[start..]);
        let shared_end = from.bytes().rev().zip(to.bytes().rev()).take_while(|(a, b)| a == b).count();
        let length = from.ceil_char_boundary(from.len() - shared_end);
        Self { start, length, text: to[..to.len() - (from.len() - length)].into() }
    }

    /// Returns the splice that takes it back.
    fn apply(self, text: &mut String) -> Self {
        let range = self.start..self.start + self.length;
        let inverse = Self { start: self.start, length: self.text.len(), text: text[range.clone()].into() };
        text.replace_range(range, &self.text);
        inverse
    }
}

impl History {
    /// Notes that `before` became `after`, as a step of its own or as more of the last one.
    pub fn record(&mut self, mut before: String, after: &str, continues_last: bool) {
        if continues_last && let Some(last) = self.done.pop_back() {
            last.apply(&mut before);
        }
        self.undone.clear();
        self.done.push_back(Splice::between(after, &before));
        let mut bytes: usize = self.done.iter().map(|step| step.text.len()).sum();
        while bytes > MAX_BYTES {
            bytes -= self.done.pop_front().map_or(bytes, |step| step.text.len());
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Returns where in the text the change ends, if there was a step to take back.
    pub fn undo(&mut self, text: &mut String) -> Option<usize> {
        let inverse = self.undone.push_mut(self.done.pop_back()?.apply(text));
        Some(inverse.start + inverse.length)
    }

    pub fn redo(&mut self, text: &mut String) -> Option<usize> {
        let inverse = self.done.push_back_mut(self.undone.pop()?.apply(text));
        Some(inverse.start + inverse.length)
    }
}
